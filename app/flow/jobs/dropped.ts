import type { Usage } from "../effect.ts";
import { repoOf } from "../lookup.ts";
import type { DroppedJob, Item, Plan } from "../plan.ts";
import { recordRule } from "../stewardship/rules.ts";
import { type Reports, Turn } from "../turn.ts";
import { charge } from "./budget.ts";

/** A cancelled run whose end we have not heard of is looked at this often. */
const LOOK_MS = 10 * 60_000;

/** A run that cannot be read, as when the App has lost its repository, must not keep its slot. */
const MAX_FAILED_LOOKS = 3;

/** The workflow's own steps come on top of a job's time limit. After this much more, its run is given up. */
export const SILENT_GRACE_MINUTES = 30;

/** Cancels a job whose result is no longer wanted. What it has spent still has to be counted. */
export function dropJob(turn: Turn, item: Item): void {
  const { job, repo } = item;
  item.job = undefined;
  if (!job || !(job.runId ?? turn.awaits(item, "dispatch"))) return;
  const { id, runId, reserved, endedRuns } = job;
  const dropped = { id, repo, repoId: repoOf(turn.plan, item).id, runId, reserved, lookAt: 0 };
  turn.plan.dropped.push(dropped);
  if (runId && endedRuns.length === 0) cancelRun(turn, dropped, runId);
}

export function cancelRun(turn: Turn, job: DroppedJob, runId: number): void {
  Object.assign(job, { runId, lookAt: turn.now + LOOK_MS });
  turn.send(job.repo, "cancel-run", { job: job.id, runId });
}

export function settleDropped(turn: Turn): void {
  const { plan } = turn;
  // Without a run by now, its dispatch was never sent.
  if (!turn.anyAwaits("dispatch")) plan.dropped = plan.dropped.filter(({ runId }) => runId);
  for (const job of plan.dropped) {
    if (!job.runId || !turn.reached(job.lookAt)) continue;
    const { unanswered = 0 } = job;
    job.cancelledAt ??= turn.now;
    const limit = (job.reserved?.minutes ?? 0) + SILENT_GRACE_MINUTES;
    // It is looked at at least once more, in case it was the App that was away.
    const isSilent = job.lookAt > job.cancelledAt + limit * 60_000 && job.unanswered === 0;
    if ((isSilent || unanswered >= MAX_FAILED_LOOKS) && !turn.anyAwaits("read-usage")) {
      recordRule(
        turn,
        `gave up on run ${job.runId}`,
        "It was cancelled, and was never seen to end.",
      );
      release(plan, job, {});
      continue;
    }
    Object.assign(job, { lookAt: turn.now + LOOK_MS, unanswered: unanswered + 1 });
    turn.ask({ ...plan.planning, repo: job.repo }, "read-usage", { job: job.id, runId: job.runId });
  }
}

export const droppedReports: Reports = {
  "read-usage"({ plan }, _item, { job: id, usage }) {
    const job = plan.dropped.find((one) => one.id === id);
    if (job && usage) release(plan, job, usage);
    else if (job) job.unanswered = 0;
  },
};

function release(plan: Plan, job: DroppedJob, usage: Usage): void {
  charge(plan, job.reserved, usage);
  plan.dropped = plan.dropped.filter((one) => one !== job);
}
