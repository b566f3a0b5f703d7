import type { FactOf } from "../fact.ts";
import { workAt, worksOf } from "../lookup.ts";
import { digest } from "../show.ts";
import { type Reports, Turn } from "../turn.ts";
import type { Remark, Work } from "../work-state.ts";
import type { Discussion } from "./discussion.ts";
import { commentsIn } from "./heard.ts";
import { idOf, nextBatch, takerOf, waitingRemarks, wake } from "./remarks.ts";

export function noteDiscussionChanged(
  { plan }: Turn,
  { at }: Pick<FactOf<"discussion-changed">, "at">,
): void {
  const pull = workAt(plan, at)?.pull;
  if (pull) pull.discussionStale = true;
}

/** Webhooks only say where to look, so their order and their number make no difference. */
export function listen(turn: Turn): void {
  // A thread that we are resolving would read as one that a person has reopened.
  if (turn.anyAwaits("answer-thread")) return;
  for (const work of worksOf(turn.plan)) {
    const { pull } = work;
    // On their own pull request people talk to each other, until one of them calls an agent.
    if (work.kind === "plan-pull" && work.guest && !work.guest.wantsFix && pull)
      pull.discussionStale = false;
    if (!pull?.discussionStale || turn.awaits(work, "read-discussion")) continue;
    pull.discussionStale = false;
    turn.ask(work, "read-discussion", { number: pull.number });
  }
}

/** Whether comments for this work may be on their way. */
export function isListening(turn: Turn, work: Work): boolean {
  return worksOf(turn.plan).some(
    (one) =>
      takerOf(turn.plan, one) === work &&
      (one.pull?.discussionStale || turn.awaits(one, "read-discussion")),
  );
}

/** Empty when people have said nothing, as on most pull requests. */
export function digestOfPeople({
  reviews,
  threads,
  changesRequestedBy,
}: Discussion): string | undefined {
  const comments = threads.flatMap(({ resolved, comments: all }) =>
    all.flatMap(({ id, ours, body }) => (ours ? [] : [[id, body, resolved]])),
  );
  return reviews.length + comments.length > 0
    ? digest([reviews, comments, changesRequestedBy])
    : undefined;
}

/** Brings the record of a pull request's comments in line with what GitHub has now. */
export function takeIn({ plan }: Turn, work: Work, discussion: Discussion): void {
  const { pull, repo } = work;
  if (!pull) return;
  const { approvedBy, changesRequestedBy: heldBy } = discussion;
  Object.assign(pull, {
    heard: digestOfPeople(discussion),
    approvals: approvedBy.length,
    heldBy: heldBy.length > 0 ? heldBy : undefined,
    refusal: undefined,
  });
  const taker = takerOf(plan, work);
  const before = waitingRemarks(taker).map(idOf);
  const known = worksOf(plan)
    .flatMap(({ remarks }) => remarks)
    .filter(({ at, url }) => url && at.repo === repo && at.number === pull.number);
  const wasResolved = new Map([
    ...(pull.resolvedThreads ?? []).map((id) => [id, true] as const),
    ...known.flatMap(({ thread }) => (thread ? [[thread.id, thread.resolved] as const] : [])),
  ]);
  pull.resolvedThreads = discussion.threads.flatMap(({ id, resolved }) => (resolved ? [id] : []));
  const batches = new Map<number, number>();
  const batchOf = (reviewId: number): number =>
    batches.getOrInsertComputed(reviewId, () => nextBatch(plan));

  const heard = commentsIn(discussion, {
    onGuest: plan.guest === true,
    bareCommands: plan.repos[repo]?.settings.bare_commands !== false,
  });
  for (const { reviewId, ...now } of heard) {
    const remark = known.find(({ key }) => key === now.key);
    // Whoever resolves a thread that was open has settled it. A reply in one that was resolved has not.
    const isSettled = now.thread?.resolved === true && !wasResolved.get(now.thread.id);
    if (!remark) {
      const quiet = now.quiet || isSettled;
      taker.remarks.push({
        ...now,
        quiet,
        at: { repo, number: pull.number },
        said: { ...now.said, batch: quiet ? undefined : batchOf(reviewId) },
        version: 1,
        delivered: 0,
      });
      continue;
    }
    const edited = remark.said.comment !== now.said.comment;
    Object.assign(remark, { thread: now.thread, said: { ...now.said, batch: remark.said.batch } });
    if (edited) renew(remark, "revised", now.quiet && remark.delivered === 0, () => batchOf(0));
    else if (isSettled) remark.quiet = true;
  }
  for (const remark of known) {
    if (remark.change === "withdrawn" || heard.some(({ key }) => key === remark.key)) continue;
    renew(remark, "withdrawn", remark.quiet, () => batchOf(0));
    remark.thread = undefined;
  }
  for (const { id, resolved } of discussion.threads) {
    const inThread = (remark: Remark): boolean => remark.thread?.id === id;
    const last = known.findLast(inThread);
    if (last && !resolved && wasResolved.get(id) && !waitingRemarks(taker).some(inThread))
      renew(last, "reopened", false, () => batchOf(0));
  }
  if (waitingRemarks(taker).some((remark) => !before.includes(idOf(remark)))) wake(plan, taker);
}

/** A comment that is still waiting keeps its place in its batch. */
function renew(
  remark: Remark,
  change: Remark["change"],
  quiet: boolean | undefined,
  batch: () => number,
): void {
  const isSpent = remark.delivered === remark.version || remark.said.batch === undefined;
  if (isSpent && !quiet) remark.said.batch = batch();
  Object.assign(remark, {
    version: remark.version + 1,
    change,
    quiet,
    listed: false,
    answer: undefined,
  });
}

export const listeningReports: Reports<Work> = { "read-discussion": takeIn };
