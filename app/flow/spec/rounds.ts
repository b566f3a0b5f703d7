import { queueJob } from "../jobs/lifecycle.ts";
import { repoOf, required } from "../lookup.ts";
import type { Order, Plan, Planning } from "../plan.ts";
import { isSpecFirst } from "../planning/modes.ts";
import type { Reports, Turn } from "../turn.ts";
import { settle } from "./binding.ts";
import { isUndecided, openFindings } from "./findings.ts";
import { boundSpecs, defectIn, draftOf, roundOf, versionOf, type SpecRound } from "./state.ts";

/** Whatever a person asks of a spec-first plan goes into its spec before it is planned. */
export function needsSpec(plan: Plan, order: Order): boolean {
  if (!isSpecFirst(plan) || order.spec?.settled) return false;
  if (order.kind === "add") return order.directions.some(({ source }) => source === "person");
  return order.kind !== "amend" || defectIn(order) !== undefined;
}

/** Takes an order's spec one step along: draft, solve, revise, approve. */
export function advanceSpec(turn: Turn, order: Order): void {
  const { plan } = turn;
  const { planning } = plan;
  const round = (order.spec ??= { revisions: 0 });
  if (planning.job || (planning.stop && planning.stop.cause !== "spec-approval")) return;
  if (!round.drafted) return queueJob(turn, planning, "spec");
  const draft = required(draftOf(plan, round), "the spec");
  const { version, spec } = draft;
  if (!draft.solved)
    return turn.askOnce(planning, "solve-spec", { version, spec, bound: boundSpecs(plan) });
  if (!round.shown && openFindings(draft).length > 0 && mayRevise(plan, round))
    return queueJob(turn, planning, "spec");
  settle(turn, order, round, draft);
}

function mayRevise(plan: Plan, { revisions, stalled }: SpecRound): boolean {
  const { limits } = repoOf(plan, plan.request).settings;
  return !stalled && revisions < limits.spec_revisions;
}

/** For a person's new directions: the drafter goes on from the version that they have read. */
export function reopenRound(order: Order): void {
  if (order.spec) order.spec = { draft: order.spec.draft, revisions: 0 };
}

/** For `/retry`: a new budget of revisions, and another try at whichever check gave no answer. */
export function renewRound(plan: Plan): void {
  const round = roundOf(plan);
  const draft = round && draftOf(plan, round);
  if (!round || !draft) return;
  Object.assign(round, { revisions: 0, stalled: false, shown: undefined });
  round.drafted = draft.reviewed !== undefined;
  draft.suppressions = draft.suppressions.filter(({ finding }) => finding.kind !== "conflict");
  if (isUndecided(draft)) draft.solved = undefined;
}

export const solverReports: Reports<Planning> = {
  "solve-spec"({ plan }, _planning, { version, findings, ungenerated }) {
    const solved = versionOf(plan, version);
    if (!solved) return;
    solved.solved = findings;
    // Work may already rest on the first answer.
    solved.ungenerated ??= ungenerated;
  },
};
