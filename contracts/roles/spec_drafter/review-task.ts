import { diffSpecs, isUnchanged } from "../../spec/diff.ts";
import { requestTask } from "../../task.ts";
import type { SpecReviewerTask } from "../spec_reviewer/contract.ts";
import type { DrafterResult, DrafterTask } from "./contract.ts";
import { nextSpec } from "./next-spec.ts";

/**
 * What the reviewer is given for a valid result, which is none of the drafter's own reasoning but
 * for its suppressions. A scoped amendment that changes nothing leaves nothing to review.
 */
export function reviewTaskFor(
  task: DrafterTask,
  result: DrafterResult,
): SpecReviewerTask | undefined {
  const next = nextSpec(task, result);
  if (!next.ok) return undefined;
  if (task.mode === "scoped" && task.spec && isUnchanged(diffSpecs(task.spec, next.spec)))
    return undefined;
  const directions = task.directions.map(({ text, author }) => ({
    question: "How should the spec change?",
    answer: text,
    author,
  }));
  return {
    ...requestTask.parse(task),
    answers: [...task.answers, ...directions],
    spec: next.spec,
    suppressed: [...task.suppressed, ...next.suppressed],
  };
}
