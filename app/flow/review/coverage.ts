import { approves } from "../../../contracts/roles/reviewer/checks.ts";
import { gapQuestion } from "../../views/coverage.ts";
import type { Said } from "../conversation/commands.ts";
import { restart, STOPPED_SINCE, stoppedAfter } from "../conversation/resuming.ts";
import { currentReview, isFinal, isRequest, workAt, worksOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import type { Review, Work } from "../work-state.ts";

/** Whether an agent gave no report, or a file was shown to none. */
export function hasGap({ panel }: Review): boolean {
  return (
    panel !== undefined &&
    (panel.unread.length > 0 || panel.reports.some(({ gap }) => gap !== undefined))
  );
}

/** Whether the work may go on. What nobody looked at is approved only by a person. */
export function passes(review: Review): boolean {
  return approves(review.verdict) && (!hasGap(review) || review.acceptedBy !== undefined);
}

/** The work that waits at a gap, and that a command given here is about. */
export function stoppedAtGap(plan: Plan, { at }: Said): Work[] {
  return worksOf(plan).filter(
    (work) =>
      work.stop?.cause === "review-gap" && (isRequest(plan, at) || work === workAt(plan, at)),
  );
}

/** A writer's `/approve`, which holds for the reviewed version alone. */
export function acceptGaps(plan: Plan, works: readonly Work[], said: Said): string | undefined {
  if (works.some((work) => stoppedAfter(work, said))) return STOPPED_SINCE;
  for (const work of works) {
    const review = currentReview(work);
    if (review) {
      review.acceptedBy = said.by;
      // A rule on the plan branch may want the second App's approval, which the gap held back.
      review.posted &&= isFinal(work);
      plan.questions.push({
        number: plan.questions.length + 1,
        text: gapQuestion(work, review),
        options: [],
        answer: { text: `Yes. ${said.command.text}`.trim(), author: said.by },
      });
    }
    restart(plan, work);
  }
  return undefined;
}
