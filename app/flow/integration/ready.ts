import { readyMessage } from "../../views/messages.ts";
import { repoOf, required, rulesFor } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import type { CiState } from "../review/ci.ts";
import { isUnproved } from "../review/qa-state.ts";
import { checksAreShown } from "../show.ts";
import { type Reports, Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";
import { noRepairs } from "./assembly.ts";
import { land } from "./landing.ts";
import { inMergeOrder, mergesAfter } from "./merge-order.ts";
import { refreshOnce } from "./refresh.ts";

/** Hands an approved PR into the default branch to people or, under `merge: auto`, to GitHub. */
export function handOver(turn: Turn, work: Work, ci: CiState): void {
  const { plan } = turn;
  const pull = required(work.pull, "the pull request");
  if (pull.poll || !checksAreShown(turn, work)) return;
  // Some checks start only outside a draft, and nobody looks at one to satisfy a check that waits.
  if (pull.draft)
    return work.announced === work.revision?.version
      ? undefined
      : turn.askOnce(work, "mark-ready", { nodeId: pull.nodeId });
  if (ci !== "green" || pull.heldBy) return;
  // A new commit may dismiss approvals, so once people have it, it is left as it is.
  const isUnseen = !work.announced && pull.approvals === 0;
  if (pull.outdated && isUnseen && !rulesFor(plan, work).queue && refreshOnce(turn, work)) return;
  announce(turn, work);
  const isNext =
    work.kind === "child" ||
    (plan.planPulls.every(isHandedOver) && mergesAfter(plan, work).length === 0);
  if (mergesItself(plan, work) && isNext && approvalsNeeded(plan, work) === 0) land(turn, work);
}

/** What QA could not prove, only a person merges. A plan's PRs wait for that together. */
export function mergesItself(plan: Plan, work: Work): boolean {
  const together = work.kind === "child" ? [work] : plan.planPulls;
  return repoOf(plan, work).settings.merge === "auto" && !together.some(isUnproved);
}

export function approvalsNeeded(plan: Plan, work: Work): number {
  return Math.max(0, rulesFor(plan, work).approvals - (work.pull?.approvals ?? 0));
}

function isHandedOver({ end, announced, revision }: Work): boolean {
  return end !== undefined || (announced !== undefined && announced === revision?.version);
}

function announce(turn: Turn, work: Work): void {
  const { plan } = turn;
  if (isHandedOver(work)) return;
  Object.assign(work, { announced: work.revision?.version, repairs: noRepairs() });
  const together = work.kind === "child" ? [work] : inMergeOrder(plan).filter(({ end }) => !end);
  const needsPeople = together.some(
    (one) => !mergesItself(plan, one) || approvalsNeeded(plan, one) > 0,
  );
  if (!needsPeople || !together.every(isHandedOver)) return;
  const { repo, number } = plan.request;
  turn.send(repo, "comment", { number, body: readyMessage(plan, together) });
}

export const readyReports: Reports<Work> = {
  "mark-ready"(turn, { pull }) {
    // Many projects run their CI only once a pull request has left draft.
    if (pull) Object.assign(pull, { draft: false, triggeredAt: turn.now });
  },
};
