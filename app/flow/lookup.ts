import type { Graph } from "../../contracts/graph.ts";
import type { Settings } from "../../contracts/settings.ts";
import { specPath } from "../../contracts/spec/file.ts";
import type { Place } from "./fact.ts";
import type { Item, Plan, Repo } from "./plan.ts";
import { isSpecFirst } from "./planning/modes.ts";
import type { Rules } from "./review/rules-type.ts";
import type { Child, PlanPull, Review, Work } from "./work-state.ts";

export function worksOf(plan: Plan): Work[] {
  return [...plan.children, ...plan.planPulls];
}

export function itemsOf(plan: Plan): Item[] {
  return [
    plan.planning,
    ...plan.neighbours,
    ...worksOf(plan),
    ...plan.probes,
    ...(plan.triage ? [plan.triage] : []),
    ...(plan.upkeep ? [plan.upkeep] : []),
  ];
}

export function isWork(item: Item): item is Work {
  return item.kind === "child" || item.kind === "plan-pull";
}

export function isPaused(plan: Plan, item: Item): boolean {
  return plan.paused === true || (isWork(item) && item.paused === true);
}

export function liveChildren(plan: Plan): Child[] {
  return plan.children.filter(({ end }) => end !== "cancelled");
}

export function workById(plan: Plan, id: string): Work {
  return required(
    worksOf(plan).find((work) => work.id === id),
    `the work ${id}`,
  );
}

export function repoOf(plan: Plan, item: Pick<Item, "repo">): Repo {
  return required(plan.repos[item.repo], `the repository ${item.repo}`);
}

/** A repository's plan PR, while it is still to be merged. */
export function planPullIn(plan: Plan, repo: string): PlanPull | undefined {
  return plan.planPulls.find((pull) => pull.repo === repo && !pull.end);
}

export function dependenciesOf(plan: Plan, child: Child): Child[] {
  return plan.children.filter(({ id }) => child.dependsOn.includes(id));
}

export function graphOf(children: readonly Child[]): Graph {
  return new Map(children.map((child) => [child.id, child.dependsOn]));
}

export function isRequest(plan: Plan, at: Place): boolean {
  return at.repo === plan.request.repo && at.number === plan.request.number;
}

/** The work whose issue or pull request this is. */
export function workAt(plan: Plan, at: Place): Work | undefined {
  return worksOf(plan).find((work) => work.repo === at.repo && numbersOf(work).includes(at.number));
}

export function numbersOf(work: Work): number[] {
  const issue = work.kind === "child" ? work.issue : undefined;
  return [issue?.number, work.pull?.number].filter((number) => number !== undefined);
}

/** Work with no issue of its own goes by the request's, in the request's repository. */
export function issueNumberOf({ request }: Plan, work: Work): number | undefined {
  if (work.kind === "child" && !work.inline) return work.issue?.number;
  return work.repo === request.repo ? request.number : undefined;
}

export function planBranch({ request }: Plan, repo: string): string {
  const branch = `planloom/plan-${request.number}`;
  return repo === request.repo ? branch : `${branch}-${request.repo.split("/")[1]}`;
}

/** A repository with all that the plan has landed there. */
export function planSource(plan: Plan, repo: string): { refs: string[] } {
  return { refs: [planBranch(plan, repo), repoOf(plan, { repo }).defaultBranch].map(branchRef) };
}

/** Unknown for a child until its issue has been filed. */
export function branchOf(plan: Plan, work: Work): string | undefined {
  if (work.kind === "plan-pull" && work.guest) return work.guest.source?.branch;
  if (work.kind === "plan-pull" || work.inline) return planBranch(plan, work.repo);
  return work.issue && childBranch(work.issue.number);
}

export function childBranch(issue: number): string {
  return `planloom/child-${issue}`;
}

/** The branch that a piece of work is merged into. */
export function targetOf(plan: Plan, work: Work): string {
  if (work.kind === "plan-pull" && work.guest?.source) return work.guest.source.base;
  return isFinal(work) ? repoOf(plan, work).defaultBranch : planBranch(plan, work.repo);
}

/** Whether its PR goes to the default branch. */
export function isFinal(work: Work): boolean {
  return work.kind === "plan-pull" || work.direct === true;
}

/** The settings' protected paths, the plan's spec, and as `!path` those that a writer has allowed. */
export function protectedIn(plan: Plan, repo: string): string[] {
  return [
    ...(plan.repos[repo]?.settings.protected_paths ?? []),
    ...(isSpecFirst(plan) ? [`/${specPath(plan.request.number)}`] : []),
    ...(plan.allowed[repo] ?? []).map((path) => `!${path}`),
  ];
}

export function rulesFor(plan: Plan, work: Work): Rules {
  return repoOf(plan, work).rules[isFinal(work) ? "default" : "plan"];
}

/** The request's repository chooses for the whole plan. */
export function branchModel(plan: Plan): Settings["branch_model"] {
  return repoOf(plan, plan.request).settings.branch_model;
}

export function branchRef(branch: string): string {
  return `refs/heads/${branch}`;
}

/** A verdict counts only for the change that it saw. */
export function currentReview(work: Work): Review | undefined {
  return work.review?.version === work.revision?.version ? work.review : undefined;
}

export function required<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new Error(`The plan has no record of ${what}.`);
  return value;
}
