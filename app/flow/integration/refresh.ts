import { startOver } from "../building/carrying.ts";
import { spendReferBack, startImplementing } from "../building/implement.ts";
import { footingOf, isCurrent } from "../building/stacking.ts";
import { park } from "../conversation/park.ts";
import { branchOf, required, targetOf } from "../lookup.ts";
import { liftLessons } from "../memory/lessons.ts";
import { startReviewing } from "../review/verdict.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Review, Work } from "../work-state.ts";
import { noteConflict, startResolving, takeInTarget } from "./conflicts.ts";

/** Brings a branch up to date with its target, if it needs that. Returns whether the work must wait. */
export function refresh(turn: Turn, work: Work): boolean {
  const { plan } = turn;
  const behind =
    work.published &&
    (work.behind || (work.kind === "child" && !work.inline && !isCurrent(plan, work)));
  if (!behind && !work.conflict) return false;
  if (work.job || (work.conflict && liftLessons(turn, work))) return true;
  if (work.conflict) startResolving(turn, work);
  else
    turn.ask(work, "merge-target", {
      branch: required(branchOf(plan, work), "the branch"),
      target: targetOf(plan, work),
    });
  return true;
}

/** Takes in the target, once for each revision, in case that is all that it needs. Returns whether it began to. */
export function refreshOnce(turn: Turn, work: Work): boolean {
  const { revision } = work;
  if (!revision || revision.refreshed) return false;
  revision.refreshed = true;
  takeInTarget(work);
  return refresh(turn, work);
}

/** Acts on a `rebase` verdict: the work is put on its target as that is now, and reviewed again. */
export function rebase(turn: Turn, work: Work, review: Review): void {
  const { own, head, noop, version } = required(work.revision, "the revision");
  const { rationale } = review.verdict;
  if (!review.rebased) {
    // A person's `/retry` has paid for this one already.
    if (work.referredVersion !== version && !spendReferBack(turn, work, [rationale])) return;
    work.referredVersion = undefined;
    review.rebased = true;
    if (noop && work.kind === "child") {
      startOver(work, []);
      return startImplementing(turn, work);
    }
    takeInTarget(work);
    return void refresh(turn, work);
  }
  work.review = undefined;
  if (own ? own.base !== review.saw.base : head !== review.saw.commit)
    return startReviewing(turn, work);
  park(turn, work, {
    cause: "escalated",
    rationale: `The reviewer asks for a rebase, but the work is up to date.\n\n${rationale}`,
  });
}

export const refreshReports: Reports<Work> = {
  "merge-target"(turn, work, merged) {
    const { revision, pull } = work;
    work.behind = false;
    if ("conflict" in merged) return noteConflict(work);
    if (pull) pull.outdated = false;
    if (revision && work.kind === "child") revision.footing = footingOf(turn.plan, work);
    if (!merged.head || !revision) return;
    // A clean merge leaves the change as it was reviewed, unless somebody pushed just before it.
    const version = merged.parent === revision.head ? revision.version : merged.head;
    if (work.kind === "child" && merged.parent !== revision.head) work.shared = true;
    Object.assign(revision, {
      head: merged.head,
      version,
      own: undefined,
      gateFailure: undefined,
      authored: false,
    });
    if (pull) pull.triggeredAt = turn.now;
  },
};
