import { jobIdOf } from "../../contracts/job.ts";
import { route } from "../flow/routes.ts";
import { about, type Repository, type Routed } from "./routing.ts";

export const PLAN_BRANCHES = "planloom/plan-";

interface Run {
  id: number | bigint;
  event: string;
  head_branch: string | null;
  run_attempt: number;
  display_title?: string;
}

export function issueClosed(repository: Repository, number: number, gone?: boolean): Routed {
  return {
    ...about(repository, number, (at) => ({ type: "issue-closed", at, gone })),
    also: [route.closing(Number(repository.id), number)],
  };
}

export function pullChanged(
  repository: Repository,
  { number, state }: { number: number; state: string },
): Routed {
  return {
    ...about(repository, number, (at) => ({ type: "pull-changed", at })),
    also: state === "closed" ? [route.closing(Number(repository.id), number)] : [],
  };
}

export function dequeued(repository: Repository, number: number, reason: string): Routed {
  return about(repository, number, (at) => ({ type: "dequeued", at, reason }));
}

export function checksOn(repository: Repository, head: string): Routed {
  return {
    route: route.commit(Number(repository.id), head),
    fact: { type: "checks-changed", head },
  };
}

/** By title in case the dispatch has not answered yet, and by id in case the title was changed. */
export function runEnded(repository: Repository, run: Pick<Run, "id" | "display_title">): Routed {
  const [repoId, runId] = [Number(repository.id), Number(run.id)];
  const job = jobIdOf(run.display_title ?? "");
  return {
    route: route.job(repoId, job ?? ""),
    also: [route.run(repoId, runId)],
    fact: { type: "run-ended", job, runId },
  };
}

export function endedOnDefault(
  repository: Repository,
  branch: string | undefined,
  run: Run,
): Routed | false {
  if (run.head_branch !== branch || run.event.startsWith("pull_request")) return false;
  return { ...onDefault(repository, false, false), delivery: `run ${run.id} ${run.run_attempt}` };
}

export function pushedToDefault(
  repository: Repository,
  before: string,
  after: string,
  settings: boolean,
): Routed {
  return {
    ...onDefault(repository, true, settings),
    delivery: `push ${repository.id} ${before} ${after} ${settings}`,
  };
}

export function organisationSettingsChanged(installation: number): Routed {
  return {
    route: route.installation(installation),
    fact: { type: "organisation-settings-changed" },
  };
}

export function branchDeleted(
  { id, full_name: repo }: Repository,
  branch: string,
  head: string,
): Routed {
  return { route: route.repo(Number(id)), fact: { type: "branch-deleted", repo, branch, head } };
}

function onDefault(
  { id, full_name: repo }: Repository,
  pushed: boolean,
  settings: boolean,
): Routed {
  return {
    route: route.repo(Number(id)),
    fact: { type: "default-changed", repo, pushed, settings },
  };
}

export function pullPushed(
  { id, full_name: repo }: Repository,
  installation: number,
  { number, head }: { number: number; head: { ref: string; sha: string } },
): Routed | false {
  // A child's settings are checked in its plan PR.
  if (head.ref.startsWith("planloom/child-")) return false;
  const repoId = Number(id);
  return {
    route: route.upkeep(repoId),
    mayStart: true,
    delivery: `pushed ${repoId} ${number} ${head.sha}`,
    fact: { type: "pull-pushed", installation, repoId, repo, number, head: head.sha },
  };
}
