import type { ReadComment } from "../../../contracts/artifact.ts";
import type { Feedback } from "../../../contracts/task.ts";
import { planPullIn } from "../lookup.ts";
import { findingIn } from "../memory/findings.ts";
import type { ActiveJob, Plan } from "../plan.ts";
import type { Fix, Remark, Work } from "../work-state.ts";
import { restart } from "./resuming.ts";

/** Whether an agent has had some version of it: for good, or in the job that is running. */
function isKnown({ job }: Work, { key, delivered }: Remark): boolean {
  return delivered > 0 || sentTo(job).some(({ id }) => id?.startsWith(`${key}.`));
}

export function sentTo(job: ActiveJob | undefined): Feedback[] {
  return job?.kind === "implement" || job?.kind === "docs"
    ? [...(job.concerns ?? []), ...(job.steered ?? [])]
    : [];
}

export function waitingRemarks(work: Work): Remark[] {
  return work.remarks.filter(
    (remark) =>
      remark.delivered < remark.version &&
      !remark.quiet &&
      !remark.listed &&
      (remark.change !== "withdrawn" || isKnown(work, remark)),
  );
}

export function idOf({ key, version }: Remark): string {
  return `${key}.${version}`;
}

/** An agent that never saw the earlier text is simply given the new one. */
export function waitingFeedback(work: Work): Feedback[] {
  return waitingRemarks(work).map((remark) => ({
    ...remark.said,
    id: idOf(remark),
    change: isKnown(work, remark) ? remark.change : undefined,
  }));
}

/** Comments on work that has landed go to the plan PR, while there is one. */
export function takerOf(plan: Plan, work: Work): Work {
  return (work.end === "landed" && planPullIn(plan, work.repo)) || work;
}

export function nextBatch(plan: Plan): number {
  return (plan.batches += 1);
}

/** A person's directions are what most stops wait for. Those about a missing branch or PR are not. */
export function wake(plan: Plan, work: Work): void {
  if (work.stop && !["pull-closed", "branch-deleted", "retargeted"].includes(work.stop.cause))
    restart(plan, work);
}

/** Records what an agent's result says that it has read, once its change is safe on GitHub. */
export function noteRead(
  work: Work,
  read: readonly ReadComment[],
  summary: string,
  commit?: string,
): void {
  for (const { id, reply } of read) {
    const [key, version] = id.split(".");
    const remark = work.remarks.find((one) => one.key === key);
    if (!remark || Number(version) <= remark.delivered) continue;
    remark.delivered = Number(version);
    // A comment that has changed since gets its answer when its new text has been read.
    if (remark.delivered < remark.version || remark.change === "withdrawn") continue;
    remark.answer = { body: reply?.body ?? summary, resolved: reply?.resolved ?? false, commit };
    if (commit) remark.finding = findingIn(remark, reply);
  }
}

/** What people asked for and an agent says it has fixed, which no approving review has covered yet. */
export function uncheckedFixes({ remarks }: Work): Fix[] {
  return remarks.flatMap(({ said: { comment, author = "", file, line }, answer }) =>
    answer?.resolved && answer.commit && !answer.checked
      ? [{ comment, author, file, line, reply: answer.body }]
      : [],
  );
}
