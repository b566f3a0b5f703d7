import { randomBytes } from "node:crypto";
import type {
  Account,
  Actor,
  Authored,
  Comment,
  GitHubApp,
  Installation,
  Permissions,
  Repo,
} from "./model.ts";

export interface HubEvent {
  name: string;
  repo: Repo;
  sender: Account;
  payload: Record<string, unknown>;
  /** The one App that is told. Without it, all that subscribe are. */
  to?: GitHubApp;
}

/** The playground's GitHub: its accounts, tokens and repositories, and the events among them. */
export class Hub {
  /** Set once the server is listening. */
  url = "";
  readonly folder: string;
  readonly startedAt = timestamp();
  readonly repos = new Map<string, Repo>();
  /** By names that they once had, for as long as no other repository takes the name. */
  readonly redirects = new Map<string, Repo>();
  readonly apps: GitHubApp[] = [];
  readonly installations: Installation[] = [];
  /** Sends an App a webhook about one of its installations. */
  notify: (installation: Installation, name: string, payload: Record<string, unknown>) => void =
    () => {};
  /** The App behind workflow runs and their tokens. */
  readonly actionsApp: GitHubApp;
  readonly #accounts = new Map<string, Account>();
  readonly #tokens = new Map<string, Actor>();
  readonly #listeners: ((event: HubEvent) => Promise<void> | void)[] = [];
  readonly #locks = new Map<Repo, Promise<unknown>>();
  readonly #background = new Set<Promise<void>>();
  #lastId = 1000;

  constructor(folder: string) {
    this.folder = folder;
    this.actionsApp = this.addApp("github-actions", { permissions: {}, events: [] });
  }

  nextId(): number {
    return (this.#lastId += 1);
  }

  repo(owner = "", name = ""): Repo | undefined {
    const slug = `${owner}/${name}`.toLowerCase();
    return this.repos.get(slug) ?? this.redirects.get(slug);
  }

  renameAccount(account: Account, login: string): void {
    this.#accounts.delete(account.login);
    this.#accounts.set(login, Object.assign(account, { login }));
  }

  account(login: string, type: Account["type"] = "User"): Account {
    const account = this.#accounts.get(login) ?? { id: this.nextId(), login, type };
    this.#accounts.set(login, account);
    return account;
  }

  addApp(
    slug: string,
    fields: { permissions: Permissions; events: string[] } & Partial<GitHubApp>,
  ): GitHubApp {
    const app = {
      id: this.nextId(),
      slug,
      bot: this.account(`${slug}[bot]`, "Bot"),
      installationId: this.nextId(),
      everywhere: true,
      ...fields,
    };
    this.apps.push(app);
    return app;
  }

  issueToken(actor: Actor): string {
    const token = `${actor.app ? "ghs" : "ghp"}_${randomBytes(18).toString("hex")}`;
    this.#tokens.set(token, actor);
    return token;
  }

  actorFor(token: string): Actor | undefined {
    const actor = this.#tokens.get(token);
    return actor && (actor.expiresAt ?? Infinity) > Date.now() ? actor : undefined;
  }

  authored(user: Account, body: string): Authored {
    return { id: this.nextId(), user, body, createdAt: timestamp(), updatedAt: timestamp() };
  }

  comment(user: Account, body: string): Comment {
    return { ...this.authored(user, body), reactions: [], reactionIds: new Map() };
  }

  listen(listener: (event: HubEvent) => Promise<void> | void): void {
    this.#listeners.push(listener);
  }

  /** Resolves once the workflows that the event starts are queued. */
  async emit(
    name: string,
    repo: Repo,
    sender: Account,
    payload: Record<string, unknown>,
    to?: GitHubApp,
  ): Promise<void> {
    // No App is installed on a fork, and its workflows are switched off.
    if (repo.parent) return;
    for (const listener of this.#listeners) await listener({ name, repo, sender, payload, to });
  }

  /** Runs one change to a repository's refs at a time. */
  exclusively<Result>(repo: Repo, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#locks.get(repo) ?? Promise.resolve()).then(work);
    this.#locks.set(
      repo,
      result.catch(() => {}),
    );
    return result;
  }

  /** A change that GitHub makes in its own time, with no request waiting for it. */
  later(repo: Repo, work: () => Promise<void>): void {
    const done = this.exclusively(repo, work).finally(() => this.#background.delete(done));
    this.#background.add(done);
  }

  get busy(): boolean {
    return this.#background.size > 0;
  }

  async idle(): Promise<void> {
    while (this.busy) await Promise.all(this.#background);
  }
}

export function timestamp(time = Date.now()): string {
  return new Date(time).toISOString().replace(/\.\d+/, "");
}
