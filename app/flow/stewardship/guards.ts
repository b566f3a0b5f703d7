import { priorityIn } from "../../../contracts/priority.ts";
import { isApproved } from "../../views/states.ts";
import { amendedAt } from "../conversation/child-commands.ts";
import { childAt } from "../conversation/control.ts";
import { itemsOf, worksOf } from "../lookup.ts";
import type { Item, Plan } from "../plan.ts";
import { neighboursOf } from "../planning/amendment.ts";
import { isSpecFirst } from "../planning/modes.ts";
import type { Stop } from "../stop.ts";
import type { Child, Work } from "../work-state.ts";
import type { Act } from "./act.ts";
import { personDecided } from "./oversight.ts";
import { awaitedIssues } from "./seen.ts";

/** Each act may cost jobs, and agents that keep acting on one plan are not helping it. */
const MAX_ACTS = 10;

const APPROVAL = "it waits for a person's approval or answer";
const BUDGET = "that would renew a budget, which only a person can";
const BY_HAND = "a person stopped it";

/** What an agent would override by ending each stop. Every new cause has to be placed here. */
const HELD: Record<Stop["cause"], string | false> = {
  approval: APPROVAL,
  "spec-approval": APPROVAL,
  "spec-conflict": APPROVAL,
  "spec-defect": APPROVAL,
  "duplicate-request": APPROVAL,
  "empty-request": APPROVAL,
  question: APPROVAL,
  "review-gap": APPROVAL,
  escalated: APPROVAL,
  onboarding: APPROVAL,
  restored: APPROVAL,
  unprobed: APPROVAL,

  "plan-budget": BUDGET,
  "spend-limit": BUDGET,
  "time-limit": BUDGET,
  "refer-backs": BUDGET,
  detours: BUDGET,
  qa: BUDGET,
  conflict: BUDGET,
  assembly: BUDGET,
  "capability-gap": BUDGET,
  "default-branch": BUDGET,
  overdue: BUDGET,

  "pull-closed": BY_HAND,
  "run-cancelled": BY_HAND,
  "branch-deleted": BY_HAND,
  retargeted: BY_HAND,
  "workflow-disabled": BY_HAND,

  refused: false,
  version: false,
  duplicate: false,
  "model-key": false,
  setup: false,
  reference: false,
  "no-result": false,
  blocked: false,
  unmergeable: false,
  sandbox: false,
  "qa-start": false,
  provider: false,
  crash: false,
  "run-failed": false,
  "bad-artifact": false,
  settings: false,
  permissions: false,
  "no-workflow": false,
  github: false,
  "no-change": false,
  "plan-defect": false,
  probe: false,
  gate: false,
  orphaned: false,
  "merge-refused": false,
  "nothing-to-merge": false,
  title: false,
};

/** Why an act needs a writer's word, if it does. No role and no confidence gets past this. */
export function whyHeld(
  plan: Plan,
  { issue, operation }: Pick<Act, "issue" | "operation">,
): string | undefined {
  const at = { repo: plan.request.repo, number: issue };
  const child = childAt(plan, at);
  const items = child ? [child] : itemsOf(plan);
  const works = (child ? [child] : worksOf(plan)).filter(({ end }) => !end);
  if (plan.recovery) return "the plan was restored, and may have lost what people decided";
  if (plan.paused || works.some(({ paused }) => paused)) return "it is paused";
  if ((plan.oversight?.unasked ?? 0) >= MAX_ACTS)
    return `agents have acted on this plan ${MAX_ACTS} times already`;

  switch (operation.verb) {
    case "retry":
      return whyStopped(items);
    case "amend": {
      // The planner may rewrite a child's neighbours with it.
      const amended = amendedAt(plan, at);
      if (!amended) return undefined;
      return whyStopped([amended]) ?? whyTheirs(plan, [amended, ...neighboursOf(plan, amended)]);
    }
    case "replan":
      if (plan.clearance || isSpecFirst(plan)) return APPROVAL;
      return whyStopped(itemsOf(plan)) ?? whyTheirs(plan, worksOf(plan)) ?? whyArranged(plan);
    case "cancel":
      if (plan.merged) return "the plan is merged, and its probes have yet to pass";
      if (works.some(({ announced }) => announced)) return "it is with a person, to be merged";
      return whyTheirs(plan, works) ?? (child && whyAwaited(plan, child));
    case "close":
      return child?.revision?.noop && isApproved(child)
        ? undefined
        : "no review has found its work to be done already";
    case "priority":
      return hasPersonsPriority(plan, child) ? "a person set its priority" : undefined;
    case "link":
      return first(works, (work) => whyLinked(plan, work, operation.other));
    case "unlink":
      return first(works, (work) => whyKept(plan, work, operation.other));
    case "move":
      return first(works, (work) => {
        const now = awaitedIssues(plan, work);
        const added = operation.after.filter((other) => !now.includes(other));
        const removed = now.filter((other) => !operation.after.includes(other));
        return (
          first(added, (other) => whyLinked(plan, work, other)) ??
          first(removed, (other) => whyKept(plan, work, other))
        );
      });
  }
}

function first<One>(
  all: readonly One[],
  why: (one: One) => string | undefined,
): string | undefined {
  return all.map(why).find(Boolean);
}

/** Why only a person may set these items going again, if so. */
export function whyStopped(items: readonly Item[]): string | undefined {
  return first(items, ({ stop }) => (stop && HELD[stop.cause]) || undefined);
}

function isSignedOff({ approvals = [] }: Plan): boolean {
  return approvals.some(({ of }) => of !== "duplicate");
}

/** Whether people have had a say in what this work is to do. */
function whyTheirs(plan: Plan, works: readonly Work[]): string | undefined {
  if (isSignedOff(plan)) return "a person approved it as it is";
  if (plan.questions.some(({ answer }) => answer)) return "it rests on a person's answer";
  const isDirected =
    plan.directions.length > 0 ||
    plan.planning.orders.some(
      (order) =>
        order.kind !== "amend" && order.directions.some(({ source }) => source === "person"),
    ) ||
    works.some(
      (work) => personDecided(plan, work, "task") || work.remarks.some(({ quiet }) => !quiet),
    );
  return isDirected ? "a person has said what it should do" : undefined;
}

/** A new plan may bring back what people took out, and sets all dependencies anew. */
function whyArranged(plan: Plan): string | undefined {
  const isArranged =
    plan.children.some(({ closed, takenOut }) => closed && !takenOut?.by) ||
    Object.values(plan.oversight?.deciders ?? {}).some(Boolean);
  return isArranged ? "a new plan could undo what a person changed in this one" : undefined;
}

/** Taking a child out ends the waits for it, and puts a new stop in place of those of its dependants. */
function whyAwaited(plan: Plan, { id, issue }: Child): string | undefined {
  const waiting = plan.children.filter(({ end, dependsOn }) => !end && dependsOn.includes(id));
  return (
    whyStopped(waiting) ?? first(waiting, (other) => whyLinked(plan, other, issue?.number ?? 0))
  );
}

function whyLinked(plan: Plan, work: Work, other: number): string | undefined {
  const isSet = work.waitsFor.some(({ number, linkedAt }) => number === other && linkedAt);
  return personDecided(plan, work, `link ${other}`, isSet)
    ? `a person decided whether work waits for #${other}`
    : undefined;
}

/** Why a wait must stay. Ending one also restarts work that stopped at a broken default branch. */
function whyKept(plan: Plan, work: Work, other: number): string | undefined {
  if (work.stop?.cause === "default-branch") return BUDGET;
  const isPlanned = work.waitsFor.every(({ number }) => number !== other);
  if (isPlanned && isSignedOff(plan)) return "a person approved the plan in this order";
  return whyLinked(plan, work, other);
}

function hasPersonsPriority(plan: Plan, child: Child | undefined): boolean {
  return (
    plan.request.labels.some((label) => priorityIn(label) !== undefined) ||
    [plan, child].some(
      (one) => one && personDecided(plan, one, "priority", one.priority !== undefined),
    )
  );
}
