import type { Notes } from "../../contracts/artifact.ts";
import type { JobOf } from "../../contracts/job.ts";
import { isQuestion } from "../../contracts/role.ts";
import type { DrafterResult } from "../../contracts/roles/spec_drafter/contract.ts";
import { reviewTaskFor } from "../../contracts/roles/spec_drafter/review-task.ts";
import { specReviewer } from "../../contracts/roles/spec_reviewer/contract.ts";
import { rejectionMessage } from "../../contracts/validate.ts";
import { BadArtifact } from "../github/artifacts.ts";

/** A review counts only beside the spec that it fits, and one that is owed but absent is a gap. */
export function checkedSpecNotes(
  { task }: JobOf<"spec">,
  result: unknown,
  { spec_review: review, ...notes }: Notes = {},
): Notes {
  const reviewTask =
    result && !isQuestion(result) ? reviewTaskFor(task, result as DrafterResult) : undefined;
  if (!reviewTask) return notes;
  if (!review) return { ...notes, gaps: [...new Set([...(notes.gaps ?? []), specReviewer.name])] };
  const findings = specReviewer.check(review, reviewTask);
  if (findings.length > 0) throw new BadArtifact(rejectionMessage(findings));
  return { ...notes, spec_review: review };
}
