import type { Feedback } from "../../../contracts/task.ts";
import { roleName } from "../../views/acts.ts";
import { explain, stopReason } from "../../views/stops.ts";
import { dropJob } from "../jobs/dropped.ts";
import { isRequest, itemsOf } from "../lookup.ts";
import type { PlanOrder } from "../plan.ts";
import { proposalOf } from "../planning/approval.ts";
import { acceptGaps, stoppedAtGap } from "../review/coverage.ts";
import { reopenRound } from "../spec/rounds.ts";
import { defectIn, roundOf } from "../spec/state.ts";
import { isUnasked } from "../stewardship/oversight.ts";
import { approveProposal } from "../stewardship/triage-commands.ts";
import type { Stop } from "../stop.ts";
import type { Turn } from "../turn.ts";
import type { Obey, Said } from "./commands.ts";
import { rereadRequest, restart } from "./resuming.ts";

export const approve: Obey = (turn, said) => {
  const { plan } = turn;
  const rival =
    plan.clearance !== undefined ||
    itemsOf(plan).some(({ stop }) => stop && AWAIT_APPROVAL.includes(stop.cause));
  const proposal = approveProposal(turn, said, rival);
  return proposal ? proposal.hint : approveWork(turn, said);
};

const AWAIT_APPROVAL = ["approval", "spec-approval", "duplicate-request", "review-gap"];

const approveWork: Obey = ({ plan }, said) => {
  const { at, by: author, commentId } = said;
  const { planning } = plan;
  if (planning.stop?.cause === "duplicate-request") {
    restart(plan, planning);
    (plan.approvals ??= []).push({ author, of: "duplicate" });
    return undefined;
  }
  const proposal = proposalOf(planning);
  const spec = roundOf(plan)?.shown;
  // With both a plan and code on show, it is about the one that was shown last.
  const asked = [spec, proposal?.reasons.length ? proposal : undefined, plan.clearance]
    .filter((one) => one !== undefined)
    .toSorted((a, b) => (b.shownIn ?? Infinity) - (a.shownIn ?? Infinity))[0];
  const gaps = stoppedAtGap(plan, said);
  if (gaps.length > 0 && !(asked && isRequest(plan, at))) return acceptGaps(plan, gaps, said);
  if (!asked && planning.stop?.cause === "spec-conflict")
    return `Nothing was approved: ${stopReason(planning.stop)} Instead, ${explain(planning.stop).next}`;
  if (!asked && roundOf(plan))
    return "The spec is not ready. Read it once it is shown here, and `/approve` then.";
  if (!asked) return "No plan or code is waiting for approval.";
  // Write access to another of the plan's repositories says nothing of the request's.
  if (commentId === 0 || at.repo !== plan.request.repo)
    return "To approve, comment `/approve` on the request.";
  const of = asked === spec ? "spec" : asked === proposal ? "plan" : "code";
  if (commentId < (asked.shownIn ?? 0))
    return `The ${of} has changed since you wrote that. Read the new one, and \`/approve\` again.`;
  asked.approvedIn = Math.max(commentId, asked.approvedIn ?? 0);
  (plan.approvals ??= []).push({ author, of });
  return of === "spec" && planning.stop?.cause === "github" ? comesNext(planning.stop) : undefined;
};

function comesNext(stop: Stop): string {
  return `This comes next, once planning can go on: ${stopReason(stop)}`;
}

export const replan: Obey = (turn, said) => {
  const { plan } = turn;
  const { orders } = plan.planning;
  const before = plan.request;
  rereadRequest(plan, said);
  const edited = plan.request.body !== before.body || plan.request.title !== before.title;
  if (!said.command.text && !edited) return "Say what should be different: `/replan <text>`.";

  // Directions that answer a stopped amendment of the spec take its place, and go on from its draft.
  if (defectIn(orders[0]) && plan.planning.stop)
    orders[0] = { kind: "replan", directions: [], spec: orders[0]?.spec };
  const [first] = orders;
  // An addition that has stopped could otherwise never be taken back.
  if (first?.kind === "add" && !first.prerequisite && plan.planning.stop) first.kind = "replan";
  // What is on show, or on its way there, is what the person means.
  if (first && first.kind !== "amend" && (first.kind !== "add" || plan.planning.stop))
    redirect(turn, first, said);
  else orders.push({ kind: "replan", directions: directionsIn(said), unasked: isUnasked(said) });
  // The replan would otherwise wait behind an amendment that has stopped.
  if (first?.kind === "amend" && plan.planning.stop) {
    orders.unshift(...orders.splice(-1));
    plan.planning.stop = undefined;
  }
  return undefined;
};

export const add: Obey = (turn, said) => {
  const { orders } = turn.plan.planning;
  if (!said.command.text) return "Say what should be added: `/add <text>`.";
  const [first] = orders;
  if (first && first.kind !== "amend" && first.kind !== "add") redirect(turn, first, said);
  else orders.push({ kind: "add", directions: directionsIn(said) });
  const { stop } = turn.plan.planning;
  return stop && comesNext(stop);
};

function redirect(turn: Turn, order: PlanOrder, said: Said): void {
  const { planning, repos } = turn.plan;
  order.directions.push(...directionsIn(said));
  order.unasked &&= isUnasked(said);
  order.previous = order.proposal?.plan ?? order.previous;
  order.proposal = undefined;
  reopenRound(order);
  dropJob(turn, planning);
  planning.stop = undefined;
  planning.unread ||= !(planning.repo in repos);
}

export function directionsIn({
  by,
  command,
  act,
}: Pick<Said, "by" | "command" | "act">): Feedback[] {
  const from = act
    ? ({ source: "agent", author: roleName(act.role) } as const)
    : ({ source: "person", author: by } as const);
  return command.text ? [{ ...from, comment: command.text }] : [];
}
