import { openConcerns } from "../flow/building/concerns.ts";
import { hasFoundations } from "../flow/building/stacking.ts";
import { currentReview, itemsOf, worksOf } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import { isReplanning } from "../flow/planning/planning.ts";
import { dormancyOf } from "../flow/reach/sites.ts";
import { checksOf, hasLateChecks, kindOf } from "../flow/review/checks.ts";
import { passes } from "../flow/review/coverage.ts";
import { awaitsPerson, isInTriage } from "../flow/stewardship/triage-state.ts";
import type { Work } from "../flow/work-state.ts";

const LABELLED_STATES = [
  "planning",
  "building",
  "in-review",
  "needs-you",
  "paused",
  "ready",
] as const;
export const STATE_LABELS: readonly string[] = LABELLED_STATES.map((state) => `planloom:${state}`);

export type PlanState = (typeof LABELLED_STATES)[number] | "verifying" | "merged" | "cancelled";
export type WorkState =
  | "waiting"
  | "building"
  | "in-review"
  | "approved"
  | "ready"
  | "in-triage"
  | "needs-you"
  | "paused"
  | "landed"
  | "cancelled";

export function planState(plan: Plan): PlanState {
  if (plan.end) return plan.end === "merged" ? "merged" : "cancelled";
  if (plan.paused && !plan.recovery?.parked) return "paused";
  if (dormancyOf(plan).length > 0) return "needs-you";
  if (itemsOf(plan).some(awaitsPerson) || worksOf(plan).some(hasLateChecks) || plan.clearance)
    return "needs-you";
  if (plan.merged) return "verifying";
  if (
    plan.children.some(({ paused, end }) => paused && !end) &&
    itemsOf(plan).every(({ job }) => !job)
  )
    return "paused";
  const unbuilt = plan.children.some(({ end }) => !end);
  if (isReplanning(plan) || (!unbuilt && plan.planning.orders.length > 0)) return "planning";
  // Children that go to the default branch one by one can get no further until one is merged.
  const direct = plan.children
    .filter((child) => child.direct && !child.end && (child.job || hasFoundations(plan, child)))
    .map(workState);
  if (direct.includes("ready") && !direct.includes("building") && !direct.includes("in-review"))
    return "ready";
  const states = plan.planPulls.filter(({ end }) => !end).map(workState);
  if (unbuilt || states.includes("building")) return "building";
  return states.every((state) => state === "ready") ? "ready" : "in-review";
}

export function stateLabel(plan: Plan): string | undefined {
  if (plan.forgotten) return "planloom:needs-you";
  const state = planState(plan);
  return plan.end ? undefined : `planloom:${state === "verifying" ? "in-review" : state}`;
}

export function workState(work: Work): WorkState {
  if (work.end) return work.end;
  if (work.stop) return isInTriage(work) ? "in-triage" : "needs-you";
  if (work.paused) return "paused";
  if (["implement", "docs"].includes(work.job?.kind ?? "") || work.delivery || work.conflict)
    return "building";
  if (!work.revision || work.revision.partial) return "waiting";
  if (openConcerns(work).length > 0) return "building";
  if (!isApproved(work)) return "in-review";
  const announced = !work.pull?.heldBy && work.announced === work.revision.version;
  return announced && checksOf(work).every(({ state }) => state === "passed")
    ? "ready"
    : "approved";
}

export function isApproved(work: Work): boolean {
  const review = currentReview(work);
  return review !== undefined && passes(review) && openConcerns(work).length === 0;
}

/** What only a person can give to an approved piece of work: a check's blessing, or their own. */
export function awaitedFromPeople(work: Work): string[] {
  const refusal = work.pull?.refusal ? [`a rule of the repository (${work.pull.refusal})`] : [];
  if (!["approved", "ready"].includes(workState(work))) return [];
  const checks = checksOf(work).filter((check) => kindOf(check) === "person");
  return [
    ...checks.map(
      ({ name, late, missing }) =>
        `the check “${name}”${late ? `, which ${missing ? "is required and has not started" : "has not finished"}` : ""}`,
    ),
    ...refusal,
    ...(work.pull?.heldBy ?? []).map((login) => `approval from ${login}`),
  ];
}
