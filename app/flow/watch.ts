import { isFinal, itemsOf, planBranch, targetOf, worksOf } from "./lookup.ts";
import type { Plan } from "./plan.ts";
import { repoIdsOf } from "./reach/sites.ts";
import { checksOf } from "./review/checks.ts";
import { dueAt } from "./stewardship/rules-age.ts";
import type { Work } from "./work-state.ts";

/** What a plan waits on in one repository. It is stored beside the plan, so that the sweep parses no plan. */
export interface Watch {
  /** The record that looks after a repository is always open, and is at work only while it has a job. */
  atWork: boolean;
  defaultBranch?: string;
  /** Each with its time limit. */
  jobs?: { id: string; runId: number; minutes?: number }[];
  /** When the age of the plan for that request next calls for something. */
  due?: { request: number; at: number };
  /** A plan branch with a pull request needs no watching: deleting it closes that. */
  branches?: { branch: string; tip: string }[];
  queued?: { number: number; queued: string }[];
  commits?: WatchedCommit[];
  /** Pull requests that need no second reading while they stay open and as the plan knows them. */
  pulls?: { number: number; title: string; draft: boolean; head: string; base: string }[];
}

interface WatchedCommit {
  head: string;
  triggeredAt: number;
  /** The workflow runs that have not passed. */
  unfinished: number[];
  awaitsOutsideCi: boolean;
}

/** By repository id. */
export function watchesOf(plan: Plan): Record<number, Watch> {
  if (plan.end) return {};
  const atWork = !plan.upkeep || itemsOf(plan).some(({ job }) => job);
  return Object.fromEntries(
    Object.entries(repoIdsOf(plan)).map(([repo, id]) => [
      id,
      { atWork, ...(!plan.recovery?.parked && awaitedIn(plan, repo)) },
    ]),
  );
}

function awaitedIn(plan: Plan, repo: string): Omit<Watch, "atWork"> {
  const collecting = Object.values(plan.pending).flatMap(({ type, item }) =>
    type === "collect" ? [item] : [],
  );
  const works = worksOf(plan).filter((work) => work.repo === repo && !work.end);
  const at = repo === plan.request.repo ? dueAt(plan) : undefined;
  return {
    due: at === undefined ? undefined : { request: plan.request.number, at },
    defaultBranch: plan.repos[repo]?.defaultBranch,
    jobs: itemsOf(plan)
      .filter((item) => item.repo === repo && !collecting.includes(item.id))
      .flatMap(({ job }) =>
        job?.runId && job.endedRuns.length === 0
          ? [{ id: job.id, runId: job.runId, minutes: job.reserved?.minutes }]
          : [],
      ),
    branches: works.flatMap((work) =>
      work.kind === "plan-pull" && work.branchExists && !work.pull
        ? [{ branch: planBranch(plan, repo), tip: work.tip ?? "" }]
        : [],
    ),
    queued: works.flatMap(({ pull }) =>
      pull?.queued ? [{ number: pull.number, queued: pull.queued }] : [],
    ),
    commits: works.flatMap((work) => commitOf(work) ?? []),
    pulls: works.flatMap((work) => {
      const { pull, revision } = work;
      // For these, any change may be the one that lets GitHub merge.
      if (!pull || !revision || isFinal(work) || pull.refusal || work.stop) return [];
      const { number, title, draft } = pull;
      return { number, title, draft, head: revision.head, base: targetOf(plan, work) };
    }),
  };
}

function commitOf(work: Work): WatchedCommit | undefined {
  const { revision, pull } = work;
  if (!revision || !pull?.ci) return undefined;
  const open = checksOf(work).filter(({ state }) => state !== "passed");
  return {
    head: revision.head,
    triggeredAt: pull.triggeredAt ?? 0,
    unfinished: [...new Set(open.flatMap(({ run }) => run?.id ?? []))],
    awaitsOutsideCi: open.some(({ run }) => !run),
  };
}
