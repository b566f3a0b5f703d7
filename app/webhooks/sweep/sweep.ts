import type { Logger } from "probot";
import type { Activity } from "../../effects/activity.ts";
import { itemsOf } from "../../flow/lookup.ts";
import type { Plan } from "../../flow/plan.ts";
import { route } from "../../flow/routes.ts";
import type { GitHub } from "../../github/client.ts";
import { Conditional } from "../../github/conditional.ts";
import type { Inbox } from "../../store/inbox.ts";
import { loadPlansOn } from "../../store/plans.ts";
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
import type { Look } from "./look.ts";
import { sweepRuns } from "./runs.ts";

/** Each sweep overlaps the last by this much, since GitHub's lists lag and its clock is not ours. */
const OVERLAP_MS = 2 * 60_000;

interface Parts {
  db: Db;
  github: GitHub;
  inbox: Inbox;
  activity: Activity;
  log: Logger;
  idleSweepMs: number;
}

/** Finds on GitHub what webhooks should have told, and stores the same facts. */
export class Sweep {
  readonly #parts: Parts;
  readonly #reads = new Conditional();
  readonly #underWay = new Set<number>();
  /** Each repository is swept once after a start, however idle it is. */
  readonly #swept = new Set<number>();

  constructor(parts: Parts) {
    this.#parts = parts;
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
    const { db, github, inbox, idleSweepMs } = this.#parts;
    const at = Date.now();
    const listening = await loadPlansOn(db, route.repo(id));
    const plans = listening.filter(({ recovery }) => !recovery?.parked);
    const isBusy = listening.some(isAtWork);
    const last = await loadSwept(db, id);
    if (!isBusy && this.#swept.has(id) && at < (last?.at ?? 0) + idleSweepMs) return;

    const look: Look = {
      db,
      client: await github.repo(installation, slug),
      reads: this.#reads,
      repository: { id, full_name: slug },
      installation,
      plans,
      // GitHub's times are whole seconds.
      from: Math.floor(Math.max(since, (last?.at ?? 0) - OVERLAP_MS) / 1000) * 1000,
      last,
      seen: {},
      found: [],
    };
    const parts = [
      sweepIssues,
      ...(listening.length > 0 || holdsDefaults(look) ? [sweepDefaultBranch] : []),
      ...(isBusy ? [sweepRuns, sweepPlanBranches, sweepMergeQueue] : []),
    ];
    for (const part of parts) {
      await part(look);
      await Promise.all(look.found.splice(0).map((arrival) => inbox.store(arrival)));
    }
    await saveSwept(db, id, { at, seen: look.seen });
    this.#swept.add(id);
  }
}

/** The record that looks after a repository is always open, and counts only while it has a job. */
function isAtWork(plan: Plan): boolean {
  return plan.request.number > 0 || itemsOf(plan).some(({ job }) => job);
}
