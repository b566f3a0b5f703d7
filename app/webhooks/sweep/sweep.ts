import type { Logger } from "probot";
import type { Activity } from "../../effects/activity.ts";
import { byId } from "../../github/by-id.ts";
import { type GitHub, sendAs } from "../../github/client.ts";
import { Conditional } from "../../github/conditional.ts";
import type { Inbox } from "../../store/inbox.ts";
import { watchesIn } from "../../store/plans.ts";
import { activeRepos, type KnownRepo } from "../../store/repos.ts";
import type { Db } from "../../store/schema.ts";
import { loadSwept, saveSwept } from "../../store/sweeps.ts";
import {
  holdsDefaults,
  sweepDefaultBranch,
  sweepMergeQueue,
  sweepPlanBranches,
} from "./branches.ts";
import { sweepIssues } from "./issues.ts";
import { tellOfAge } from "./lateness.ts";
import type { Look } from "./look.ts";
import { sweepRuns } from "./runs.ts";

export interface SweepTiming {
  /** Between two sweeps of a repository that has open plans and has sent no webhook since the last. */
  sweepMs: number;
  /** Between two sweeps of any other. */
  idleSweepMs: number;
  /** Each sweep overlaps the last by this much, since GitHub's lists lag and its clock is not ours. */
  overlapMs: number;
}

interface Parts {
  db: Db;
  github: GitHub;
  inbox: Inbox;
  activity: Activity;
  log: Logger;
  timing: SweepTiming;
}

/** Finds on GitHub what webhooks should have told, and stores the same facts. */
export class Sweep {
  readonly #parts: Parts;
  readonly #reads = new Conditional();
  readonly #underWay = new Set<number>();
  /** Each repository is swept once after a start, however idle it is. */
  readonly #swept = new Set<number>();
  readonly #heardFrom = new Set<number>();
  readonly #startedAt = Date.now();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** While a repository's webhooks arrive, a sweep would mostly pay to read their news again. */
  heardFrom(repo: number): void {
    this.#heardFrom.add(repo);
  }

  /** Sets each installation going, unless it is still at its last round. None waits for another. */
  async round(): Promise<void> {
    const { db, activity } = this.#parts;
    const repos = await activeRepos(db);
    for (const installation of new Set(repos.map((repo) => repo.installation))) {
      if (this.#underWay.has(installation)) continue;
      this.#underWay.add(installation);
      const own = repos.filter((repo) => repo.installation === installation);
      activity.start(() => this.#sweepAll(own).finally(() => this.#underWay.delete(installation)));
    }
  }

  async #sweepAll(repos: readonly KnownRepo[]): Promise<void> {
    for (const repo of repos) {
      try {
        await this.#sweep(repo);
      } catch (error) {
        if (error instanceof Error && error.name === "AbortError") return;
        this.#parts.log.warn({ err: error, repo: repo.slug }, "A repository could not be swept");
      }
    }
  }

  async #sweep({ id, slug, installation, since }: KnownRepo): Promise<void> {
    const { db, github, inbox, timing } = this.#parts;
    const at = Date.now();
    const watches = await watchesIn(db, id);
    const isBusy = watches.some(({ atWork }) => atWork);
    const last = await loadSwept(db, id);
    const canWait = this.#swept.has(id) && (!isBusy || this.#heardFrom.has(id));
    if (canWait && at < (last?.at ?? 0) + timing.idleSweepMs) return;
    this.#heardFrom.delete(id);

    // GitHub's times are whole seconds.
    const from = Math.floor(Math.max(since, (last?.at ?? 0) - timing.overlapMs) / 1000) * 1000;
    const look: Look = {
      db,
      client: await github.repo(installation, slug),
      reads: this.#reads,
      repository: { id, full_name: slug },
      installation,
      watches,
      from,
      doubtsStore: !last || from < this.#startedAt,
      last,
      seen: {},
      found: [],
    };
    const parts = [
      sweepIssues,
      ...(watches.length > 0 || holdsDefaults(look) ? [sweepDefaultBranch] : []),
      ...(isBusy ? [sweepRuns, sweepPlanBranches, sweepMergeQueue] : []),
    ];
    tellOfAge(look);
    // Another repository may have taken its name since the last listing.
    const ids = new Map([[slug, id]]);
    const failures: unknown[] = [];
    for (const part of parts) {
      // One refused read must not hide what the other parts can find.
      await sendAs({ priority: "cosmetic" }, () => byId({ ids }, () => part(look))).catch(
        (error: unknown) => failures.push(error),
      );
      await Promise.all(look.found.splice(0).map((arrival) => inbox.store(arrival)));
    }
    if (failures.length > 0) throw failures[0];
    await saveSwept(db, id, { at, seen: look.seen });
    this.#swept.add(id);
  }
}
