import { carry } from "./building/carrying.ts";
import { openConcerns } from "./building/concerns.ts";
import { commitDelivery, publish } from "./building/delivery.ts";
import { startImplementing } from "./building/implement.ts";
import { awaitsPrerequisites } from "./building/prerequisites.ts";
import { dependenciesLanded, hasFoundations } from "./building/stacking.ts";
import { isListening } from "./conversation/listening.ts";
import { tellOfWait } from "./conversation/park.ts";
import { breakageOf, startRepairing } from "./integration/assembly.ts";
import { abandon } from "./integration/by-hand.ts";
import { holdBack, land, noteLanded } from "./integration/landing.ts";
import { inspectPull, openPull } from "./integration/pulls.ts";
import { handOver } from "./integration/ready.ts";
import { rebase, refresh } from "./integration/refresh.ts";
import { currentReview, isFinal, isPaused, planPullIn } from "./lookup.ts";
import { writeLessons } from "./memory/lessons.ts";
import type { Plan } from "./plan.ts";
import { isReplanning } from "./planning/planning.ts";
import { ciState, readChecks } from "./review/ci.ts";
import { passes } from "./review/coverage.ts";
import { awaitsDocs } from "./review/docs.ts";
import { needsQa, startQa } from "./review/qa.ts";
import { fixTitle } from "./review/title.ts";
import { postReview, startReviewing } from "./review/verdict.ts";
import { writeSpec } from "./spec/committing.ts";
import { awaitsTests } from "./spec/tests-seen.ts";
import { Turn } from "./turn.ts";
import type { Work } from "./work-state.ts";

/** Takes a child or a plan PR one step along: implement, commit, review, CI, land. */
export function advanceWork(turn: Turn, work: Work): void {
  if (
    work.end ||
    turn.awaits(
      work,
      "commit",
      "publish",
      "merge-target",
      "empty-commit",
      "write-lessons",
      "lift-lessons",
      "write-spec",
      "inspect-pull",
      "file-fault",
      "land",
    )
  )
    return;
  if (commitDelivery(turn, work) || inspectPull(turn, work)) return;
  if (work.kind === "child" && work.closed) return abandon(turn, work);
  postReview(turn, work);
  holdBack(turn, work);
  if (!mayGoOn(turn, work)) return;
  if (work.kind === "child") {
    carry(turn.plan, work);
    if (publish(turn, work) || refresh(turn, work)) return;
  }
  openPull(turn, work);
  if (!work.job && !isListening(turn, work)) takeNextStep(turn, work);
}

function mayGoOn(turn: Turn, work: Work): boolean {
  const { plan } = turn;
  const hasTarget =
    (work.kind === "child" && work.direct) || planPullIn(plan, work.repo)?.branchExists;
  if (
    work.stop ||
    work.delivery ||
    isPaused(plan, work) ||
    plan.closed ||
    isReplanning(plan) ||
    !hasTarget
  )
    return false;
  if (awaitsPrerequisites(turn, work)) return false;
  if (work.kind === "child") return hasFoundations(plan, work);
  // The plan branch takes in a prerequisite while its children are still at work.
  return !refresh(turn, work) && isAssembled(plan);
}

function isAssembled({ children, planning }: Plan): boolean {
  return planning.orders.length === 0 && children.every(({ end }) => end);
}

function takeNextStep(turn: Turn, work: Work): void {
  const { revision, pull } = work;
  if (work.kind === "plan-pull" && !pull) return;
  if (pull && readChecks(turn, work)) return;
  if (awaitsTests(turn, work)) return;
  if (breakageOf(turn.plan, work)) return startRepairing(turn, work);
  if (!revision || revision.partial || openConcerns(work).length > 0)
    return startImplementing(turn, work);
  if (work.kind === "child" && work.inline && !revision.noop)
    return work.published ? noteLanded(turn, work) : undefined;
  if (writeSpec(turn, work) || awaitsDocs(turn, work)) return;
  if (writeLessons(turn, work)) return;
  if (needsQa(turn.plan, work)) return startQa(turn, work);
  const review = currentReview(work);
  if (review?.verdict.decision === "rebase") return rebase(turn, work, review);
  if (!review || !passes(review)) return startReviewing(turn, work);
  if (work.kind === "child" && revision.noop)
    return dependenciesLanded(turn.plan, work) ? noteLanded(turn, work) : undefined;
  if (!pull || !review.posted) return;
  const ci = ciState(turn, work);
  if (ci === "title") return fixTitle(turn, work);
  if (ci === "running") return;
  tellOfWait(turn, work);
  if (isFinal(work)) return handOver(turn, work, ci);
  if (ci === "green") land(turn, work);
}
