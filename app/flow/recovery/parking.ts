import { forgottenMessage } from "../../views/messages.ts";
import { STATE_LABELS } from "../../views/states.ts";
import { park } from "../conversation/park.ts";
import type { FactOf } from "../fact.ts";
import { itemsOf, worksOf } from "../lookup.ts";
import type { Plan, Request } from "../plan.ts";
import { readAgain } from "../planning/reading.ts";
import type { Turn } from "../turn.ts";

/** More ids than a plan uses between two that show on GitHub. */
const SERIAL_GAP = 1000;
const NEEDS_YOU = "planloom:needs-you";

/** Whether a request shows a plan under way of which the store knows nothing. */
export function isForgotten(
  before: Plan | undefined,
  { labels }: Pick<Request, "labels">,
): boolean {
  return (
    (!before || before.end === "unstarted") && labels.some((name) => STATE_LABELS.includes(name))
  );
}

export function noteForgotten(turn: Turn): void {
  const { plan } = turn;
  if (!plan.end || plan.forgotten) return;
  Object.assign(plan, { end: "unstarted", forgotten: true });
  showNeedsYou(turn);
  turn.send(plan.request.repo, "comment", {
    number: plan.request.number,
    body: forgottenMessage(plan),
  });
}

/** Gives up all that the plan was about to do, since it may have been done. */
export function noteOvertaken(turn: Turn, { time, serial, statusId }: FactOf<"overtaken">): void {
  const { plan, now } = turn;
  if (plan.end || (serial <= plan.serial && time <= plan.hearing.from)) return;
  const parked = plan.recovery?.parked ?? { stop: plan.planning.stop };
  plan.serial = Math.max(plan.serial, serial) + SERIAL_GAP;
  plan.pending = {};
  plan.wakeAt = undefined;
  plan.hearing.from = now;
  plan.recovery = { parked, found: [] };
  plan.shown.commentId = statusId ?? plan.shown.commentId;
  for (const item of itemsOf(plan)) if (!item.job?.runId) item.job = undefined;
  if (!plan.guest) showNeedsYou(turn);
  park(turn, plan.planning, { cause: "restored" });
}

function showNeedsYou(turn: Turn): void {
  const { planning, request, shown } = turn.plan;
  shown.label = NEEDS_YOU;
  const remove = STATE_LABELS.filter((name) => name !== NEEDS_YOU);
  turn.ask(planning, "show-label", { number: request.number, add: NEEDS_YOU, remove });
}

/** Lets a parked plan go on, and has it look again at all that it had read or shown. */
export function unpark(plan: Plan): void {
  const { recovery, planning, shown } = plan;
  if (!recovery?.parked) return;
  planning.stop = recovery.parked.stop;
  recovery.parked = undefined;
  shown.status = undefined;
  readAgain(plan);
  for (const { job } of itemsOf(plan)) if (job?.runId) job.endedRuns.push(job.runId);
  for (const probe of plan.probes) probe.stale ||= probe.state === "pending" && !probe.job;
  for (const { pull, waitsFor, end } of worksOf(plan)) {
    for (const prerequisite of waitsFor) prerequisite.stale = true;
    if (pull && !end)
      Object.assign(pull, {
        stale: true,
        ciStale: true,
        discussionStale: true,
        shown: { checks: {} },
      });
  }
}
