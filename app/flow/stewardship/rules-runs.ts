import { nameOf } from "../../views/links.ts";
import { queuedMessage } from "../../views/overdue.ts";
import type { FactOf } from "../fact.ts";
import { finishJob, type JobRules } from "../jobs/lifecycle.ts";
import { itemsOf } from "../lookup.ts";
import type { Item } from "../plan.ts";
import type { Failure } from "../stop.ts";
import type { Turn } from "../turn.ts";
import { recordRule } from "./rules.ts";

/** Returns whether a job is to be run again because its run was lost. A second loss in a row is no chance. */
export function rerunsLost(turn: Turn, item: Item, failure: Failure | undefined): boolean {
  const { plan } = turn;
  const isAgain = item.lostRun;
  item.lostRun = undefined;
  if (!failure?.lost || plan.upkeep) return false;
  const name = nameOf(plan, item);
  if (isAgain) {
    recordRule(turn, `gave up on a second lost run of ${name}`, failure.detail);
    failure.detail += "\nThe run before it was lost too.";
    return false;
  }
  recordRule(turn, `ran the job of ${name} again, since its run was lost`, failure.detail);
  item.lostRun = true;
  return true;
}

export function noteRunLate(turn: Turn, fact: FactOf<"run-late">, rules: JobRules): void {
  const { plan } = turn;
  const { runId, lateness, minutes } = fact;
  const item = itemsOf(plan).find(({ job }) => job?.runId === runId);
  // Its end may have been heard of since the sweep looked.
  if (!item?.job || item.job.endedRuns.length > 0 || turn.awaits(item, "collect")) return;
  const { job, repo, lastRunUrl: runUrl = "" } = item;
  const isSilent = lateness === "silent";
  const detail = isSilent
    ? `The run had not ended after ${minutes} minutes, well past its time limit.`
    : `No runner had taken the run after ${minutes} minutes.`;

  if (lateness === "queued") {
    if (job.toldOfQueue || plan.upkeep) return;
    job.toldOfQueue = true;
    recordRule(turn, `said that ${nameOf(plan, item)} waits for a runner`, detail);
    const body = queuedMessage(plan, item, minutes);
    return turn.send(plan.request.repo, "comment", { number: plan.request.number, body });
  }
  recordRule(turn, `cancelled the run of ${nameOf(plan, item)}`, detail);
  turn.send(repo, "cancel-run", { job: job.id, runId });
  // A silent run may never answer the cancellation, so it is charged in full now and not waited for.
  const usage = isSilent ? {} : { usd: 0, minutes: 0 };
  const failure: Failure = { cause: "run-failed", detail, lost: true };
  finishJob(turn, item, job, { ...usage, runUrl, failure }, rules);
}
