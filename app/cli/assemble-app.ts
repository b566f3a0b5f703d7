import type { IncomingMessage, ServerResponse } from "node:http";
import { Hono } from "hono";
import { Probot, type Logger } from "probot";
import type { TestOrder } from "../../contracts/spec/skeletons/order.ts";
import type { Spec } from "../../contracts/spec/spec.ts";
import { Activity } from "../effects/activity.ts";
import type { Services, ShippedAction } from "../effects/context.ts";
import { Decider } from "../effects/decider.ts";
import { periodic, type Every } from "../effects/every.ts";
import { Performer } from "../effects/performer.ts";
import { RepoWatch } from "../effects/repo-watch.ts";
import { Vetting } from "../effects/vetting.ts";
import type { Plan } from "../flow/plan.ts";
import type { Timing } from "../flow/turn.ts";
import { GitHub } from "../github/client.ts";
import { solveSpec } from "../solver/index.ts";
import { writeSkeletons } from "../solver/skeletons.ts";
import { Inbox } from "../store/inbox.ts";
import { ledgerOf } from "../store/pacing.ts";
import { noPeers, type Peers } from "../store/peers.ts";
import { forgetBefore } from "../store/retention.ts";
import type { Db } from "../store/schema.ts";
import { listen } from "../webhooks/handlers.ts";
import { LeanOctokit } from "../webhooks/lean-octokit.ts";
import { listenToRepositories } from "../webhooks/repositories.ts";
import { Sweep, type SweepTiming } from "../webhooks/sweep/sweep.ts";

export interface Intervals extends Timing, SweepTiming {
  /** Between two writes of one installation. The spans of GitHub's secondary limits scale with it. */
  writeGapMs: number;
  /** Before the first retry of a failed effect; later ones double. */
  retryMs: number;
}

/** GitHub asks for a second between writes, and usually starts CI within a few. */
export const GITHUB_INTERVALS: Intervals = {
  writeGapMs: 1000,
  retryMs: 1000,
  sweepMs: 60_000,
  idleSweepMs: 5 * 60_000,
  overlapMs: 2 * 60_000,
  ciStartMs: 20_000,
  ciLateMs: 15 * 60_000,
  pollMs: 3000,
  outageMs: 60_000,
  statusMs: 10_000,
};

const DAY_MS = 86_400_000;
/** How often one of several replicas looks for work that a dead one has left. */
const RESCUE_MS = 5000;

export interface Credentials {
  appId: number;
  privateKey: string;
}

export interface AppSettings extends Credentials {
  secret: string;
  reviewer?: Credentials;
  baseUrl?: string;
  /** Carries every request to GitHub. */
  fetch?: typeof fetch;
  /** In place of Z3. */
  solve?: Services["solve"];
  action: ShippedAction;
  intervals: Intervals;
  log: Logger;
  /** How long an ended plan keeps its jobs and facts. Without it, for ever. */
  retentionDays?: number;
  onPlan?: (plan: Plan) => void;
}

export interface AssembledApp {
  /** Takes a webhook whose signature needs no check. Resolves once its facts are stored. */
  receive: Probot["receive"];
  webhookPath: string;
  /** Answers a signed webhook, and leaves any other request to `next`. */
  webhooks(request: IncomingMessage, response: ServerResponse, next: () => void): unknown;
  /** Every route but the webhooks'. */
  pages: Hono;
  github: GitHub;
  every: Every;
  isBusy(): boolean;
  /** Finishes the requests that are on their way to GitHub. The database stays open. */
  stop(): Promise<void>;
}

/** The one place where the App's parts are put together. It takes up the stored work at once. */
export async function assembleApp(
  options: AppSettings & { db: Db; peers?: Peers },
): Promise<AssembledApp> {
  const { db, peers = noPeers(), intervals, log, secret, baseUrl, action } = options;
  const send: typeof fetch = (url, init) => {
    peers.requireLocks();
    return (options.fetch ?? fetch)(url, init);
  };
  const probotFor = ({ appId, privateKey }: Credentials): Promise<Probot> =>
    new Probot({
      appId,
      privateKey,
      secret,
      baseUrl,
      log,
      Octokit: LeanOctokit,
      request: { fetch: send },
    }).ready();
  const probot = await probotFor(options);
  const githubOf = (app: Probot): GitHub =>
    new GitHub(app, intervals.writeGapMs, (installation) => ledgerOf(db, installation));
  const github = githubOf(probot);
  const reviewer = options.reviewer && githubOf(await probotFor(options.reviewer));

  const activity = new Activity(log);
  const inbox = new Inbox(db, (key) => decider.wake(key));
  const every = periodic(db, peers, activity);
  const stopping = new AbortController();
  const services = {
    db,
    github,
    reviewer,
    action,
    inbox,
    solve: options.solve ?? ((spec: Spec) => solveSpec(spec, { signal: stopping.signal })),
    writeSkeletons: (order: TestOrder, seconds: number) =>
      writeSkeletons(order, seconds, stopping.signal),
    syncRepos: (): Promise<void> => repos.sync(),
  };
  const parts = {
    services,
    vetting: new Vetting(services),
    peers,
    activity,
    log,
    retryMs: intervals.retryMs,
  };
  const performer = new Performer({ ...parts, onReported: (key) => decider.wake(key) });
  const decider: Decider = new Decider({
    ...parts,
    timing: intervals,
    onDecided(plan, effects) {
      effects.forEach(({ effect, due }) => performer.start(effect.id, due));
      options.onPlan?.(plan);
    },
  });
  listen(probot, { store: (arrival) => inbox.store(arrival), ownLogin: () => github.login() });
  const repos: RepoWatch = new RepoWatch({ ...parts, wake: (key) => decider.wake(key) });
  const sweep = new Sweep({ db, github, inbox, activity, log, timing: intervals });
  listenToRepositories(probot, repos, (repo) => sweep.heardFrom(repo));

  const pages = new Hono();

  await performer.resume();
  await decider.resume();
  // Apart from the sweep, so that an installation that is slow to list holds up no other.
  every("repos", intervals.idleSweepMs, async () => repos.syncSoon());
  every("sweep", intervals.sweepMs, () => sweep.round());
  if (peers.queue) {
    await peers.queue.listen(({ task, key }) =>
      task === "decide" ? decider.take(key) : performer.start(key),
    );
    every("rescue", RESCUE_MS, async () => {
      await performer.takeUp(Date.now());
      await decider.resume();
    });
  }
  const { retentionDays } = options;
  if (retentionDays)
    every("retention", DAY_MS, () => forgetBefore(db, Date.now() - retentionDays * DAY_MS));

  return {
    receive: (event) => probot.receive(event),
    webhookPath: probot.webhookPath,
    webhooks: await probot.getNodeMiddleware(),
    pages,
    github,
    every,
    isBusy: () => activity.busy,
    async stop() {
      const stopped = activity.stop();
      stopping.abort();
      github.close();
      reviewer?.close();
      await stopped;
    },
  };
}
