import { commitText } from "../../views/conventions.ts";
import { isDeferred } from "../building/stacking.ts";
import { isListening } from "../conversation/listening.ts";
import { park } from "../conversation/park.ts";
import { waitingRemarks } from "../conversation/remarks.ts";
import type { FactOf } from "../fact.ts";
import { dropJob } from "../jobs/dropped.ts";
import {
  dependenciesOf,
  isFinal,
  isPaused,
  planPullIn,
  required,
  rulesFor,
  targetOf,
  workAt,
  worksOf,
} from "../lookup.ts";
import { checksAreShown } from "../show.ts";
import { type Reports, Turn } from "../turn.ts";
import type { Pull, Work } from "../work-state.ts";
import { noteConflict } from "./conflicts.ts";

export function land(turn: Turn, work: Work): void {
  const { plan } = turn;
  const pull = required(work.pull, "the pull request");
  const { head } = required(work.revision, "the revision");
  const oneIsLanding = worksOf(plan).some(
    (other) => other.repo === work.repo && turn.awaits(other, "land"),
  );
  const planPull = planPullIn(plan, work.repo);
  const isMerging = planPull?.behind || planPull?.conflict || planPull?.delivery?.ours;
  if (isMerging || (work.kind === "child" && isDeferred(plan, work))) return;
  // A branch rule may require our own check, so it has to be there first.
  if (
    oneIsLanding ||
    isListening(turn, work) ||
    pull.heldBy ||
    pull.refusal ||
    pull.queued === head ||
    !checksAreShown(turn, work)
  )
    return;
  turn.ask(work, "land", {
    number: pull.number,
    head,
    base: targetOf(plan, work),
    heard: pull.heard,
    title: `${pull.title} (#${pull.number})`,
    message: commitText(work.summary ?? plan.planning.rationale ?? ""),
  });
}

export function noteLanded(turn: Turn, work: Work, landedAs?: string): void {
  dropJob(turn, work);
  Object.assign(work, {
    end: "landed",
    landedAs,
    stop: undefined,
    delivery: undefined,
    conflict: undefined,
    waitsFor: [],
  });
  if (work.kind === "plan-pull") return;
  // A person may have merged it while it still waited for others.
  work.dependsOn = dependenciesOf(turn.plan, work).flatMap(({ id, end }) =>
    end === "landed" ? [id] : [],
  );
  const planPull = planPullIn(turn.plan, work.repo);
  if (!planPull) return;
  planPull.tip = landedAs ?? (work.inline ? work.revision?.head : planPull.tip);
  planPull.feedback.push(...work.feedback.splice(0));
  planPull.remarks.push(...work.remarks.splice(0));
  if (planPull.pull) planPull.pull.stale = true;
  if (work.inline) {
    planPull.history.push(...work.history);
    planPull.summary = work.summary;
    planPull.discovery = work.discovery;
    planPull.wording.title ??= work.wording.title;
    planPull.wording.body = work.wording.body ?? planPull.wording.body;
  }
}

/** The queue would otherwise merge it past a pause or a comment. If it has left already, nothing is lost. */
export function holdBack(turn: Turn, work: Work): void {
  const { pull } = work;
  if (!pull?.queued || !(isPaused(turn.plan, work) || waitingRemarks(work).length > 0)) return;
  pull.queued = undefined;
  turn.send(work.repo, "dequeue", { nodeId: pull.nodeId });
}

export function noteDequeued(turn: Turn, { at, reason }: FactOf<"dequeued">): void {
  const work = workAt(turn.plan, at);
  if (work?.pull) leaveQueue(turn, work, work.pull, reason);
}

function leaveQueue(turn: Turn, work: Work, pull: Pull, reason: string): void {
  pull.stale = true;
  // The queue may be quicker than GitHub's answer that it has been joined.
  pull.leftEarly = turn.awaits(work, "land") ? reason : undefined;
  if (!pull.queued || /^(MERGE|ALREADY_MERGED)$/.test(reason)) return;
  const isCurrentHead = pull.queued === work.revision?.head;
  pull.queued = undefined;
  if (!isCurrentHead) return;
  // With the default branch in it, the pull request's own CI shows what failed in the queue.
  if (!pull.dequeued && /^(CI_FAILURE|MERGE_CONFLICT)$/.test(reason))
    pull.dequeued = work.behind = true;
  else
    park(turn, work, {
      cause: "merge-refused",
      detail: `It was taken out of the merge queue: ${reason}`,
    });
}

export const landingReports: Reports<Work> = {
  land(turn, work, landing) {
    const pull = required(work.pull, "the pull request");
    if (landing.landed) {
      // The plan may end with this, before the webhook of a comment from the last moment.
      pull.discussionStale ||= isFinal(work);
      return noteLanded(turn, work, landing.as);
    }
    switch (landing.because) {
      case "moved":
        pull.stale = true;
        return;
      case "queued":
        pull.queued = work.revision?.head;
        if (pull.leftEarly) leaveQueue(turn, work, pull, pull.leftEarly);
        return;
      case "discussion":
        pull.discussionStale = true;
        return;
      case "behind":
        work.behind = true;
        return;
      case "conflict":
        return noteConflict(work);
      case "refused": {
        const { approvals, codeOwners } = rulesFor(turn.plan, work);
        // An approval is heard of when it comes. Nothing tells us that some other rule has been met.
        if (approvals > 0 || codeOwners) pull.refusal = landing.detail;
        else park(turn, work, { cause: "merge-refused", detail: landing.detail });
      }
    }
  },
};
