import { requirementIdIn } from "../../../contracts/spec/spec.ts";
import { isApproved } from "../../views/states.ts";
import { restart } from "../conversation/resuming.ts";
import { dropJob } from "../jobs/dropped.ts";
import { liveChildren, worksOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import { advancePlanning } from "../planning/planning.ts";
import type { Stop } from "../stop.ts";
import type { Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";
import { changedBetween, meaningsOf } from "./meaning.ts";
import { ownersOf, requirementsToJudge } from "./requirements.ts";
import { bindingSpec } from "./state.ts";

/** The stops that rest on a verdict, and so go with it. */
const AFTER_VERDICT: readonly Stop["cause"][] = ["escalated", "review-gap", "refer-backs"];

/** Keeps the plan in step with its spec, however that has come to change. */
export function followSpec(turn: Turn): void {
  const { plan } = turn;
  if (!bindingSpec(plan) || plan.merged || plan.children.length === 0) return;
  for (const work of worksOf(plan)) {
    if (!work.end) holdToSpec(turn, work);
    else if (work.end === "landed") takeBackChanges(plan, work);
  }
  assignRequirements(turn);
}

/** A verdict belongs to the requirements that it saw, and so does a review or a build under way. */
function holdToSpec(turn: Turn, work: Work): void {
  const { plan } = turn;
  const { heldTo = {}, findings = [], pull, stop } = work;
  work.heldTo = meaningsOf(plan, requirementsToJudge(plan, work));
  const changed = changedBetween(heldTo, work.heldTo);
  if (changed.length === 0) {
    if (isApproved(work)) work.builtFor = undefined;
    return;
  }

  if (work.kind === "child" && work.revision) work.builtFor ??= heldTo;
  if (work.job?.kind === "review" || work.job?.kind === "implement") dropJob(turn, work);
  if (work.review && stop && AFTER_VERDICT.includes(stop.cause)) restart(plan, work);
  Object.assign(work, { review: undefined, announced: undefined });
  for (const finding of findings)
    finding.fixed ||= changed.includes(finding.concern.requirement ?? "");
  if (!pull?.queued) return;
  pull.queued = undefined;
  turn.send(work.repo, "dequeue", { nodeId: pull.nodeId });
}

/** A person can merge a child before it has followed an amendment, which then counts as coming after. */
function takeBackChanges({ assigned }: Plan, work: Work): void {
  const { builtFor, heldTo = {} } = work;
  if (!builtFor || !assigned) return;
  for (const id of changedBetween(builtFor, heldTo)) assigned[id] = builtFor[id] ?? "";
  Object.assign(work, { heldTo: builtFor, builtFor: undefined });
}

/** Asks the planner once for each change, so that a child whom a person cancels stays cancelled. */
function assignRequirements(turn: Turn): void {
  const { plan } = turn;
  const requirements = bindingSpec(plan)?.requirements ?? [];
  const meanings = meaningsOf(plan, requirements);
  const changed = changedBetween(plan.assigned ?? {}, meanings);
  if (plan.assigned) releaseMerged(plan, changed);
  if (plan.planning.orders.length > 0 || plan.paused) return;

  plan.assigned = meanings;
  const unowned = changed.filter((id) => id in meanings && ownersOf(plan, id).length === 0);
  if (unowned.length === 0) return;
  const comment = `The amended spec needs a child for ${unowned.join(", ")}.`;
  plan.planning.orders.push({
    kind: "add",
    directions: [{ source: "plan", author: "Planloom", comment }],
    // The spec is as it should be, so the drafter has no part in this.
    spec: { revisions: 0, settled: true },
  });
  advancePlanning(turn);
}

/** With no plan PR to judge it again, merged code no longer answers for a changed requirement. */
function releaseMerged(plan: Plan, changed: readonly string[]): void {
  if (plan.planPulls.some(({ end }) => !end)) return;
  for (const { planned } of liveChildren(plan).filter(({ end }) => end))
    planned.verifies = planned.verifies?.filter((one) => !changed.includes(requirementIdIn(one)));
}
