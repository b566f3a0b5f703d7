import { isDeepStrictEqual } from "node:util";
import type { CommandFailure } from "../../../contracts/artifact.ts";
import {
  approves,
  failedFixes,
  unverifiedCriteria,
} from "../../../contracts/roles/reviewer/checks.ts";
import type { Concern, Verdict } from "../../../contracts/roles/reviewer/contract.ts";
import { gateFeedback, type Feedback } from "../../../contracts/task.ts";
import { waitingFeedback } from "../conversation/remarks.ts";
import { currentReview, isFinal } from "../lookup.ts";
import { checksOf, kindOf } from "../review/checks.ts";
import type { Review, Work } from "../work-state.ts";

/** The concerns that outlive a revision. */
export function queuedConcerns(work: Work): Feedback[] {
  return [...work.feedback, ...waitingFeedback(work)];
}

/**
 * Everything that stands against the current revision. Nothing here is consumed by being sent,
 * so a job that dies loses none of it.
 */
export function openConcerns(work: Work): Feedback[] {
  const { gateFailure, tests } = work.revision ?? {};
  const review = currentReview(work);
  return [
    ...queuedConcerns(work),
    ...(review?.verdict.decision === "refer-back" && !approves(review.verdict)
      ? reviewerFeedback(review)
      : []),
    ...(gateFailure ? [gateFeedback(gateFailure)] : []),
    ...(tests?.unmet ?? []),
    ...checksOf(work)
      .filter((check) => kindOf(check) === "failed")
      .map(({ name, evidence }): Feedback => ({
        source: "ci",
        comment: `The check "${name}" failed.`,
        evidence,
      })),
  ];
}

export function concernsFor(verdict: Verdict, repo: string): Feedback[] {
  return verdict.concerns.filter((concern) => concern.repo === repo).map(asFeedback);
}

function asFeedback({ comment, severity, file, line, requirement }: Concern): Feedback {
  return { source: "reviewer", comment, severity, file, line, requirement };
}

function reviewerFeedback({ verdict, passedOn = [], fixes, rechecks = [] }: Review): Feedback[] {
  const own = verdict.concerns.filter(({ repo = "" }) => !passedOn.includes(repo));
  // With every concern in another repository, so are the causes of what could not be verified.
  if (own.length === 0 && passedOn.length > 0) return [];
  return [
    ...own.map((concern) => ({
      ...asFeedback(concern),
      evidence: rechecks.find((one) => isDeepStrictEqual(one.concern, concern))?.evidence,
    })),
    ...failedFixes(verdict).map(({ fix, evidence }): Feedback => {
      const { comment, author, file, line } = fixes[fix - 1] ?? {};
      return {
        source: "reviewer",
        severity: "major",
        comment: `What ${author} asked for is not fixed: ${comment}`,
        file,
        line,
        evidence,
      };
    }),
    ...unverifiedCriteria(verdict).map(({ criterion, evidence }): Feedback => ({
      source: "reviewer",
      severity: "major",
      comment: `This criterion could not be verified: ${criterion}`,
      evidence,
    })),
  ];
}

/** A gate that fails without a child's change is not that child's to mend. The plan PR must pass it. */
export function heldAgainst(
  work: Work,
  failure: CommandFailure | undefined,
): CommandFailure | undefined {
  return failure?.on_base && !isFinal(work) ? undefined : failure;
}
