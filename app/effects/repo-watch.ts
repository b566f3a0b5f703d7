import { isTransient } from "../github/errors.ts";
import { addRepo, reposById, type KnownRepo } from "../store/repos.ts";
import type { Activity } from "./activity.ts";
import type { Services } from "./context.ts";
import { markDeleted, syncRepos } from "./sync-repos.ts";

/** How many retry intervals pass before a failed sync is tried again. */
const SETBACK_FACTOR = 30;

interface Parts {
  services: Services;
  activity: Activity;
  retryMs: number;
  wake: (plan: string) => void;
}

/** Runs `syncRepos` when there is reason to, one run at a time. */
export class RepoWatch {
  readonly #parts: Parts;
  /** What webhooks last said of each repository. Most say the same again, and cost no query. */
  readonly #mentioned = new Map<number, string>();
  #last: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;
  #retrying = false;
  /** A repository that was not listed then may have been added, and labelled, at any time since. */
  #syncedAt: number | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Resolves after a run that began after this call. */
  sync(): Promise<void> {
    if (this.#next) return this.#next;
    const next = this.#last.then(async () => {
      this.#next = undefined;
      this.#mentioned.clear();
      const started = Date.now();
      await syncRepos(this.#parts.services, this.#parts.wake, this.#syncedAt ?? started);
      this.#syncedAt = started;
    });
    this.#last = next.catch(() => {});
    return (this.#next = next);
  }

  /** In the background, and until it succeeds. */
  syncSoon(): void {
    const { activity, retryMs } = this.#parts;
    const retry = async (): Promise<void> => {
      this.#retrying = false;
      this.syncSoon();
    };
    activity.start(() =>
      this.sync().catch((error: unknown) => {
        if (!this.#retrying) activity.start(retry, Date.now() + retryMs * SETBACK_FACTOR);
        this.#retrying = true;
        if (!isTransient(error)) throw error;
      }),
    );
  }

  /** A webhook may be old, so it only makes a missing row. Any other difference is looked up. */
  async mention(repo: Omit<KnownRepo, "state">): Promise<void> {
    const { db } = this.#parts.services;
    const said = `${repo.installation} ${repo.slug}`;
    if (this.#mentioned.get(repo.id) === said) return;
    const [row] = await reposById(db, [repo.id]);
    if (!row) await addRepo(db, { ...repo, state: "active" });
    this.#mentioned.set(repo.id, said);
    if (row?.state !== "active" || `${row.installation} ${row.slug}` !== said) this.syncSoon();
  }

  deleted(id: number): Promise<void> {
    return markDeleted(this.#parts.services.db, id, this.#parts.wake);
  }
}
