import { isDeepStrictEqual } from "node:util";
import { pathsOf } from "../../../contracts/footprint.ts";
import { cycles } from "../../../contracts/graph.ts";
import {
  combine,
  repoGraph,
  type Member,
  type Situation,
} from "../../../contracts/roles/planner/combine.ts";
import {
  followUpOf,
  type PlannedChild,
  type ProposedPlan,
} from "../../../contracts/roles/planner/contract.ts";
import { startOver } from "../building/carrying.ts";
import { restart } from "../conversation/resuming.ts";
import { noRepairs } from "../integration/assembly.ts";
import { cancel } from "../integration/ending.ts";
import { dropJob } from "../jobs/dropped.ts";
import { branchModel, dependenciesOf, liveChildren, planPullIn, workById } from "../lookup.ts";
import type { Plan, PlanOrder } from "../plan.ts";
import { whyStopped } from "../stewardship/guards.ts";
import type { Turn } from "../turn.ts";
import type { Child, PlanPull, Work } from "../work-state.ts";
import { isDocsOnly } from "./modes.ts";

/** The plan as it stands, in the planner's own terms. */
export function situationOf(plan: Plan, { kind, prerequisite }: PlanOrder): Situation {
  const { criteria, repo: home } = plan.request;
  const asker = prerequisite && workById(plan, prerequisite.work);
  return {
    repos: [home, ...Object.keys(plan.repos).filter((slug) => slug !== home)],
    mode: kind,
    prerequisite: prerequisite && {
      description: prerequisite.description,
      kind: prerequisite.kind,
      child: asker?.kind === "child" ? asker.planned.id : undefined,
    },
    current_children: liveChildren(plan).map((child) => ({
      ...child.planned,
      repo: child.repo,
      depends_on: dependenciesOf(plan, child).flatMap(({ planned, end }) =>
        end === "cancelled" ? [] : [planned.id],
      ),
      satisfies: child.satisfies.map((text) => criteria.indexOf(text) + 1).filter(Boolean),
      landed: child.end === "landed",
    })),
  };
}

/** The plan went on while the planner worked, and may no longer fit what it proposed. */
export function stillHolds(plan: Plan, order: PlanOrder, proposal: ProposedPlan): boolean {
  const members = combine(proposal, situationOf(plan, order));
  const graph = new Map(members.map(({ id, depends_on }) => [id, depends_on]));
  return (
    [...graph.values()].flat().every((id) => graph.has(id)) &&
    cycles(graph).length === 0 &&
    cycles(repoGraph(members)).length === 0
  );
}

/** Keeps what has landed and what the proposal still wants, cancels the rest, and adds what is new. */
export function adopt(turn: Turn, order: PlanOrder, proposal: ProposedPlan): void {
  const { plan } = turn;
  const members = combine(proposal, situationOf(plan, order));
  const before = liveChildren(plan);
  const isSame = (child: Child, member: Member): boolean =>
    child.planned.id === member.id && child.repo === member.repo && child.title === member.title;
  const children = new Map(
    members.map((member) => [
      member.id,
      before.find((child) => isSame(child, member)) ?? addChild(plan, member),
    ]),
  );
  for (const child of before) if (children.get(child.planned.id) !== child) cancel(turn, child);

  for (const { landed, at: _place, ...member } of members) {
    const child = children.get(member.id);
    if (!child) continue;
    child.satisfies = member.satisfies.flatMap((number) => plan.request.criteria[number - 1] ?? []);
    if (landed) continue;
    child.dependsOn = member.depends_on.flatMap((id) => children.get(id)?.id ?? []);
    if (child.inline && members.length > 1) separate(turn, child);
    const rewritten = restate(turn, child, member);
    if (order.kind === "replan" && !(order.unasked && whyStopped([child])))
      release(plan, child, rewritten);
  }
  const [only, ...others] = children.values();
  if (only && others.length === 0 && !before.includes(only))
    only.inline = only.repo === plan.request.repo;

  for (const child of children.values()) {
    if (!before.includes(child) && !child.inline) child.direct = goesDirect(plan, child.repo);
  }
  if (order.kind !== "add") plan.planning.rationale = proposal.rationale;
  plan.directions.push(
    ...order.directions
      .filter(({ source }) => source !== "agent")
      .map(({ comment, author = "" }) => ({ text: comment, author })),
  );
  descope(plan, proposal);
  arrangePlanPulls(turn, proposal);
}

/** An only child gains a sibling, and so an issue and a branch of its own. What it has committed stays on the plan branch. */
export function separate(turn: Turn, child: Child): void {
  child.inline = false;
  if (!child.published) return;
  dropJob(turn, child);
  Object.assign(child, { published: false, delivery: undefined });
  startOver(child, [
    {
      source: "plan",
      comment: "Your earlier change is in the checkout already. Do what remains of the task.",
    },
  ]);
}

/** A replan answers what was wrong with the old plan, and new text what was wrong with the old text. */
function release(plan: Plan, child: Child, rewritten: boolean): void {
  const answered = [
    "plan-defect",
    "spec-defect",
    "detours",
    "blocked",
    "escalated",
    "orphaned",
    ...(rewritten ? ["refer-backs", "no-change", "question"] : []),
  ];
  if (answered.includes(child.stop?.cause ?? "")) restart(plan, child);
  if (rewritten) child.waitsFor = child.waitsFor.filter(({ merged }) => merged);
}

/** Gives a child its text, and returns whether that is new. A verdict or a job with the old text goes. */
export function restate(turn: Turn, child: Child, planned: PlannedChild): boolean {
  const criteria = planned.acceptance_criteria.filter((one) => typeof one === "string");
  const rewritten = child.body !== planned.body || !isDeepStrictEqual(child.criteria, criteria);
  if (rewritten) {
    dropJob(turn, child);
    child.review = undefined;
  }
  if (!isDeepStrictEqual(child.planned.footprint, planned.footprint))
    child.footprint = pathsOf(planned.footprint);
  Object.assign(child, { planned, body: planned.body, criteria });
  return rewritten;
}

export function notStarted(): Pick<
  Work,
  | "wording"
  | "feedback"
  | "remarks"
  | "history"
  | "cycle"
  | "referBacks"
  | "detours"
  | "waitsFor"
  | "repairs"
> {
  return {
    wording: {},
    feedback: [],
    remarks: [],
    history: [],
    cycle: 0,
    referBacks: 0,
    detours: 0,
    waitsFor: [],
    repairs: noRepairs(),
  };
}

/** A plan PR that is open already, as after a plan of one child, takes what is added to it. */
export function goesDirect(plan: Plan, repo: string): boolean {
  return branchModel(plan) === "per-child" && !planPullIn(plan, repo);
}

export function addChild(plan: Plan, planned: PlannedChild & { repo: string }): Child {
  const { repo, title, body, footprint } = planned;
  const child: Child = {
    ...notStarted(),
    kind: "child",
    id: `c${plan.children.length + 1}`,
    repo,
    planned,
    title,
    body,
    criteria: planned.acceptance_criteria.filter((one) => typeof one === "string"),
    satisfies: [],
    dependsOn: [],
    footprint: pathsOf(footprint),
    inline: false,
    published: false,
    linked: [],
    rebases: 0,
  };
  plan.children.push(child);
  return child;
}

function descope(plan: Plan, proposal: ProposedPlan): void {
  for (const row of proposal.descoped) {
    const criterion = plan.request.criteria[row.criterion - 1];
    if (criterion && plan.descoped.every((other) => other.criterion !== criterion)) {
      plan.descoped.push({ criterion, rationale: row.rationale, wanted: followUpOf(row) });
    }
  }
  const satisfied = liveChildren(plan).flatMap(({ satisfies }) => satisfies);
  plan.descoped = plan.descoped.filter(({ criterion }) => !satisfied.includes(criterion));
}

export function arrangePlanPulls(
  turn: Turn,
  proposal: Pick<ProposedPlan, "pr_title" | "pr_body"> = {},
): void {
  const { plan } = turn;
  const { title, body } = plan.request;
  const children = liveChildren(plan);
  for (const pull of plan.planPulls)
    if (children.every(({ repo }) => repo !== pull.repo)) cancel(turn, pull);

  const criteria = finalCriteria(plan);
  for (const repo of new Set(
    children.filter(({ end, direct }) => !end && !direct).map((child) => child.repo),
  )) {
    if (planPullIn(plan, repo)) continue;
    const wording =
      repo === plan.request.repo ? { title: proposal.pr_title, body: proposal.pr_body } : {};
    const pull: PlanPull = {
      ...notStarted(),
      kind: "plan-pull",
      id: `p${plan.planPulls.length + 1}`,
      repo,
      title,
      body,
      criteria,
      wording,
      published: true,
    };
    plan.planPulls.push(pull);
  }
  for (const pull of plan.planPulls.filter(({ end }) => !end)) {
    if (pull.job?.kind === "review") dropJob(turn, pull);
    // More code is to come, for which the pages are listed and the browser tests planned anew.
    if (!isDocsOnly(plan) && children.some(({ repo, end }) => repo === pull.repo && !end)) {
      if (pull.job?.kind === "docs" || pull.job?.kind === "qa") dropJob(turn, pull);
      Object.assign(pull, { docs: undefined, qa: undefined, qaRound: undefined });
    }
    Object.assign(pull, { title, body, criteria, review: undefined, announced: undefined });
    if (!["pull-closed", "branch-deleted"].includes(pull.stop?.cause ?? "")) pull.stop = undefined;
  }
}

/** The request's criteria, less those that are descoped or that only the merged system can prove. */
function finalCriteria(plan: Plan): string[] {
  const children = liveChildren(plan);
  if (plan.request.criteria.length === 0)
    return children.flatMap((child) => (child.inline ? child.criteria : []));
  const probed = children.flatMap(({ planned }) =>
    planned.acceptance_criteria.flatMap((one) => (typeof one === "string" ? [] : [one.text])),
  );
  const excused = [...plan.descoped.map(({ criterion }) => criterion), ...probed];
  return plan.request.criteria.filter((criterion) => !excused.includes(criterion));
}
