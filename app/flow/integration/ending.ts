import { droppedOrdersMessage, noopMessage } from "../../views/messages.ts";
import { holdsCode } from "../building/clearance.ts";
import { holdPrefix } from "../building/stacking.ts";
import { park } from "../conversation/park.ts";
import type { FactOf } from "../fact.ts";
import { dropJob } from "../jobs/dropped.ts";
import { branchOf, branchRef, isFinal, isRequest, isWork, itemsOf, worksOf } from "../lookup.ts";
import type { Item, Plan } from "../plan.ts";
import { recordRule } from "../stewardship/rules.ts";
import type { Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";
import { advanceProbes, probesOf } from "./probes.ts";

export function noteRequestClosed({ plan }: Turn, { at }: FactOf<"issue-closed">): void {
  if (isRequest(plan, at)) endByHand(plan);
}

export function endByHand(plan: Plan): void {
  plan.closed = true;
  // Merging a plan PR can close the request too, and the two webhooks come in any order.
  for (const { pull, end } of worksOf(plan))
    if (pull && !end) Object.assign(pull, { stale: true, discussionStale: true });
}

export function advanceEnding(turn: Turn): void {
  const { plan } = turn;
  if (!plan.end) conclude(turn);
  for (const work of worksOf(plan)) {
    // An effect still under way may yet make an issue, a branch or a pull request.
    if (work.end && !plan.guest && !work.tidied && !turn.awaits(work)) tidy(turn, work);
  }
  const mayHoldMore =
    plan.holdsIn.length > 0 &&
    !plan.end &&
    worksOf(plan).some((work) => !work.end && holdsCode(plan, work));
  if (!mayHoldMore && plan.children.every((child) => child.tidied)) {
    for (const repo of plan.holdsIn.splice(0))
      turn.send(repo, "release-held", { prefix: holdPrefix(plan) });
  }
}

function conclude(turn: Turn): void {
  const { plan } = turn;
  const { planPulls, planning, request } = plan;
  for (const { repo, end } of planPulls) {
    const isLast = end === "landed" && planPulls.every((other) => other.repo !== repo || other.end);
    if (isLast) for (const child of plan.children) if (child.repo === repo) cancel(turn, child);
  }
  const finals = worksOf(plan).filter(isFinal);
  const isOver =
    finals.length > 0 &&
    finals.every(({ end }) => end) &&
    (planPulls.length > 0 || planning.orders.length === 0);
  if (
    isOver &&
    !plan.closed &&
    planning.orders.length === 0 &&
    finals.every(({ end }) => end === "cancelled")
  )
    park(turn, planning, { cause: "nothing-to-merge", reasons: [] });
  if (!plan.merged && isOver && finals.some(({ end }) => end === "landed")) {
    itemsOf(plan).forEach((item) => cancel(turn, item));
    const dropped = droppedOrdersMessage(plan, planning.orders.splice(0));
    if (dropped) turn.send(request.repo, "comment", { number: request.number, body: dropped });
    plan.merged = true;
    plan.probes = probesOf(plan);
  }

  const looking = worksOf(plan).some(
    (work) => !work.end && (work.pull?.stale || turn.awaits(work, "inspect-pull", "find-work")),
  );
  const proven = plan.merged && plan.probes.every(({ state }) => state === "satisfied");
  if (!proven && (!plan.closed || looking)) return advanceProbes(turn);
  plan.end = plan.merged ? "merged" : "cancelled";
  const open = plan.children.filter(({ end }) => !end).length;
  if (open > 0)
    recordRule(turn, `closed ${open} of the plan's children`, "The plan ended before they did.");
  itemsOf(plan).forEach((item) => cancel(turn, item));
  if (!plan.closed)
    turn.send(request.repo, "close-issue", { number: request.number, reason: "completed" });
}

export function cancel(turn: Turn, item: Item): void {
  dropJob(turn, item);
  item.stop = undefined;
  if (isWork(item)) item.end ??= "cancelled";
}

function tidy(turn: Turn, work: Work): void {
  const { repo, pull, revision } = work;
  const landed = work.end === "landed";
  work.tidied = true;
  if (pull && !landed) turn.send(repo, "close-pull", { number: pull.number });
  if (work.kind === "child" && work.issue && !work.gone) {
    const { number } = work.issue;
    if (landed && revision?.noop)
      turn.send(repo, "comment", { number, body: noopMessage(work, revision.noop) });
    const isDone = landed || work.takenOut?.done;
    turn.send(repo, "close-issue", { number, reason: isDone ? "completed" : "not_planned" });
  }
  // A cancelled plan's branch holds what has landed, and a new plan for the issue goes on from it.
  const disposable =
    work.kind === "child" ? work.published && !work.inline && (landed || !work.shared) : landed;
  const branch = branchOf(turn.plan, work);
  if (disposable && branch && revision)
    turn.send(repo, "delete-ref", { ref: branchRef(branch), head: revision.head });
}
