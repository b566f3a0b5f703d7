import { AsyncLocalStorage } from "node:async_hooks";
import { setMaxListeners } from "node:events";
import { ProbotOctokit, type Probot } from "probot";
import { LATE_GAPS } from "./allowance.ts";
import { addressById } from "./by-id.ts";
import { CONTENT_WRITE, costOf } from "./cost.ts";
import { headersOf, limitWaitMs, queryLimitWaitMs, requireWhole, Withdrawn } from "./errors.ts";
import { type Ledger, Pacer, type Priority } from "./pacer.ts";

const API_VERSION = "2022-11-28";
const REQUEST_TIMEOUT_MS = 120_000;

/** For every request, including those for a token, which would otherwise be kept broken for an hour. */
function wholeAnswers(octokit: Pick<ProbotOctokit, "hook">): void {
  octokit.hook.wrap("request", async (request, options) => {
    // `AbortSignal.timeout` cannot be called off, and would keep each answer in memory until it fires.
    const late = new AbortController();
    const timer = setTimeout(
      () => late.abort(new DOMException("GitHub did not answer.", "TimeoutError")),
      REQUEST_TIMEOUT_MS,
    );
    options.request = { ...options.request, signal: late.signal };
    try {
      const response = await request(options);
      requireWhole(response);
      return response;
    } finally {
      clearTimeout(timer);
    }
  });
}

/** Probot's throttle is shared by all installations, and its retries send a write twice. */
export const PlainOctokit = ProbotOctokit.plugin(wholeAnswers).defaults((options: object) => ({
  ...options,
  throttle: { enabled: false },
  retry: { enabled: false },
}));

export interface RepoClient {
  octokit: ProbotOctokit;
  at: { owner: string; repo: string };
  /** The login under which this client writes. */
  login: string;
}

export interface Sending {
  priority: Priority;
  /** Asked when a write's turn comes, which may be long after it was decided. */
  stillWanted?: () => Promise<boolean>;
  /** A turn that has been waited for already, which one write may use before it lapses. */
  turn?: { until: number };
}

const sending = new AsyncLocalStorage<Sending>();

/** Sets how every request that `work` makes is sent. */
export function sendAs<Result>(how: Sending, work: () => Promise<Result>): Promise<Result> {
  return sending.run(how, work);
}

/** One GitHub App's clients, each paced with the others of its installation. */
export class GitHub {
  readonly #probot: Probot;
  readonly #writeGapMs: number;
  readonly #installations = new Map<number, Promise<ProbotOctokit>>();
  readonly #pacers = new Map<number, Pacer>();
  readonly #ledgerOf: ((installation: number) => Ledger) | undefined;
  readonly #closing = new AbortController();
  #login: string | undefined;

  constructor(probot: Probot, writeGapMs: number, ledgerOf?: (installation: number) => Ledger) {
    this.#probot = probot;
    this.#ledgerOf = ledgerOf;
    setMaxListeners(0, this.#closing.signal);
    this.#writeGapMs = writeGapMs;
  }

  close(): void {
    this.#closing.abort();
  }

  async login(): Promise<string> {
    if (this.#login) return this.#login;
    const { data } = await (await this.#probot.auth()).rest.apps.getAuthenticated();
    return (this.#login = `${data?.slug}[bot]`);
  }

  async installations(): Promise<{ id: number; suspended: boolean; selected: boolean }[]> {
    const octokit = await this.#probot.auth();
    const all = await octokit.paginate(octokit.rest.apps.listInstallations, { per_page: 100 });
    return all.map(({ id, suspended_at, repository_selection }) => ({
      id,
      suspended: Boolean(suspended_at),
      selected: repository_selection === "selected",
    }));
  }

  async installationIn(
    slug: string,
  ): Promise<{ id: number; permissions: Record<string, string | undefined> }> {
    return (await (await this.#probot.auth()).rest.apps.getRepoInstallation(split(slug))).data;
  }

  async repo(installation: number, slug: string): Promise<RepoClient> {
    const octokit =
      this.#installations.get(installation) ??
      this.#probot
        .auth(installation)
        .then((plain) => paced(plain, this.#pacerOf(installation)))
        .then(addressById);
    this.#installations.set(installation, octokit);
    return { octokit: await octokit, at: split(slug), login: await this.login() };
  }

  /**
   * Waits for a cosmetic write's turn and only then starts `work`, so that what it reads and writes
   * is fresh. The rest of its requests go as work, or a change could stay half made for long.
   */
  async inTurn<Result>(installation: number, work: () => Promise<Result>): Promise<Result> {
    await this.#pacerOf(installation).run("cosmetic", CONTENT_WRITE, () => Promise.resolve());
    const turn = { until: Date.now() + this.#writeGapMs * (LATE_GAPS - 1) };
    return sendAs({ ...sending.getStore(), priority: "work", turn }, work);
  }

  #pacerOf(installation: number): Pacer {
    const pacer =
      this.#pacers.get(installation) ??
      new Pacer(this.#writeGapMs, this.#closing.signal, this.#ledgerOf?.(installation));
    this.#pacers.set(installation, pacer);
    return pacer;
  }
}

function split(slug: string): RepoClient["at"] {
  const [owner = "", repo = ""] = slug.split("/");
  return { owner, repo };
}

/** The token is added inside this hook, and so only once a request's wait is over. */
function paced(octokit: ProbotOctokit, pacer: Pacer): ProbotOctokit {
  octokit.hook.wrap("request", async (request, options) => {
    // The request for a new token comes through here too, while those that need it hold their places.
    if (options.url.endsWith("/access_tokens")) return request(options);
    const { priority, stillWanted, turn }: Sending = sending.getStore() ?? { priority: "work" };
    const cost = costOf(options.method, options.url, options["query"]);
    options.headers["x-github-api-version"] = API_VERSION;

    for (let refusals = 0; ; refusals += 1) {
      const send = async (): Promise<Awaited<ReturnType<typeof request>> | void> => {
        if (cost.writes && stillWanted && !(await stillWanted())) throw new Withdrawn();
        try {
          const response = await request(options);
          pacer.hear(cost, response.headers);
          const wait = cost.api === "graphql" ? queryLimitWaitMs(response, refusals) : undefined;
          return wait === undefined ? response : pacer.hold(wait);
        } catch (error) {
          pacer.hear(cost, headersOf(error));
          const wait = limitWaitMs(error, refusals);
          if (wait === undefined) throw error;
          return pacer.hold(wait);
        }
      };
      const hasTurn = cost.writes && turn && Date.now() < turn.until;
      if (hasTurn) turn.until = 0;
      const sent = await (hasTurn ? send() : pacer.run(priority, cost, send));
      if (sent) return sent;
    }
  });
  return octokit;
}
