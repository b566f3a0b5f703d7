import { isDeepStrictEqual } from "node:util";
import { diffSpecs, isConfinedTo, touched } from "../../../contracts/spec/diff.ts";
import { requirementIdIn } from "../../../contracts/spec/spec.ts";
import { amendedMessage, draftView, unchangedMessage } from "../../views/spec-rounds.ts";
import { stopMessage } from "../../views/stops.ts";
import { park } from "../conversation/park.ts";
import { liveChildren, required, workById } from "../lookup.ts";
import type { Order, Plan } from "../plan.ts";
import { hasApproval } from "../planning/approval.ts";
import { finishOrder } from "../planning/planning.ts";
import type { Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";
import { acceptFindings, hasConflict, isClean, isUndecided } from "./findings.ts";
import { changedBetween, meaningsOf } from "./meaning.ts";
import { bindingSpec, defectIn, isSameSpec, type SpecRound, type SpecVersion } from "./state.ts";

/** Decides on a draft that will be revised no further: it binds, or waits for a person. */
export function settle(turn: Turn, order: Order, round: SpecRound, draft: SpecVersion): void {
  const { plan } = turn;
  const { repo, number } = plan.request;
  const binding = bindingSpec(plan);
  const defect = defectIn(order);
  const reporter = order.kind === "amend" ? workById(plan, order.work) : undefined;
  const isAsBound = binding !== undefined && isSameSpec(binding, draft.spec);

  if (isAsBound && reporter && defect) {
    park(turn, reporter, { cause: "spec-defect", ...defect });
  } else if (round.shown && hasApproval(round.shown)) {
    bind(plan, draft, "approved", reporter);
  } else if (isAsBound && isClean(draft)) {
    turn.send(repo, "comment", { number, body: unchangedMessage(plan) });
  } else if (reporter && defect && isWithinScope(plan, draft, defect.requirements)) {
    turn.send(repo, "comment", { number, body: amendedMessage(plan, reporter, defect, draft) });
    bind(plan, draft, "in-scope", reporter);
  } else return putBeforePerson(turn, round, draft);

  round.settled = true;
  plan.planning.stop = undefined;
  if (defect) finishOrder(plan.planning);
}

/** To drop a requirement, or to ask less proof of it, is for a person to decide. */
function isWithinScope(plan: Plan, draft: SpecVersion, cited: readonly string[]): boolean {
  const before = required(bindingSpec(plan), "the binding spec");
  const proofs = new Map(
    draft.spec.requirements.map(({ id, verify, probe }) => [id, { verify, probe }]),
  );
  return (
    isClean(draft) &&
    isConfinedTo(cited, before, draft.spec) &&
    before.requirements.every(({ id, verify, probe }) =>
      isDeepStrictEqual(proofs.get(id), { verify, probe }),
    )
  );
}

function putBeforePerson(turn: Turn, round: SpecRound, draft: SpecVersion): void {
  const { plan } = turn;
  const { planning } = plan;
  if (planning.stop) return;
  const { version } = draft;
  const view = draftView(plan, draft);
  draft.shown = true;
  if (hasConflict(draft)) return park(turn, planning, { cause: "spec-conflict", version, view });
  const unchecked = !draft.reviewed || isUndecided(draft);
  planning.stop = { cause: "spec-approval", version, view, unchecked };
  planning.stoppedAt = turn.now;
  round.shown = { job: turn.nextId() };
  turn.ask(planning, "post-proposal", {
    job: round.shown.job,
    number: plan.request.number,
    body: stopMessage(plan, planning, planning.stop),
    specVersion: version,
  });
}

function bind(
  plan: Plan,
  draft: SpecVersion,
  how: SpecVersion["bound"],
  reporter: Work | undefined,
): void {
  const { version, spec } = draft;
  const before = bindingSpec(plan);
  const meant = meaningsOf(plan, before?.requirements ?? []);
  required(plan.spec, "the spec").binding = { version, spec };
  draft.bound ??= how;
  acceptFindings(draft);
  if (!before) return;
  const changes = diffSpecs(before, spec).requirements;
  for (const { planned } of liveChildren(plan))
    planned.verifies &&= planned.verifies.filter(
      (id) => !changes.removed.includes(requirementIdIn(id)),
    );
  const others = takeAnswered(plan, changedBetween(meant, meaningsOf(plan, spec.requirements)));
  for (const work of reporter ? [reporter, ...others] : others)
    work.feedback.push({
      source: "plan",
      comment: `The spec was amended after your report (${touched(changes).join(", ") || "no requirement changed"}). Go on from the requirements as they now read.`,
    });
}

/** Drops the waiting reports about text that has now changed, and returns who made them. */
function takeAnswered(plan: Plan, changed: readonly string[]): Work[] {
  const { planning } = plan;
  const answered = planning.orders
    .slice(1)
    .filter((order) => defectIn(order)?.requirements.some((id) => changed.includes(id)));
  planning.orders = planning.orders.filter((order) => !answered.includes(order));
  return answered.flatMap((order) => (order.kind === "amend" ? workById(plan, order.work) : []));
}
