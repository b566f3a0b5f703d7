import * as z from "zod";
import { list, text } from "../../fields.ts";
import { when, type Role } from "../../role.ts";
import { specSchema } from "../../spec/spec.ts";
import { suppressedField } from "../../spec/suppression.ts";
import { requestTask } from "../../task.ts";
import prompt from "./prompt.md";

const task = requestTask.extend({
  spec: specSchema.optional().describe("The spec to review."),
  suppressed: suppressedField,
});
export type SpecReviewerTask = z.infer<typeof task>;

const finding = z.object({
  kind: z.enum(["coherence", "intent_entailment"]),
  requirements: list(z.string().trim(), "The ids of those at fault. None if one is missing."),
  explanation: text("What is wrong, with a concrete case that shows it."),
});

export const specReview = z.object({
  coherent: z.boolean().describe("Whether the formal text says what the prose says."),
  findings: list(finding, "Every fault that you found."),
});
export type SpecReview = z.infer<typeof specReview>;

export const specReviewer: Role<SpecReviewerTask, SpecReview> = {
  name: "spec_reviewer",
  prompt,
  writes: false,
  mayAsk: false,
  task,
  result: specReview,
  check({ coherent, findings }, given) {
    const hasMismatch = findings.some(({ kind }) => kind === "coherence");
    const ids = given?.spec?.requirements.map(({ id }) => id);
    return [
      ...when(
        !coherent && !hasMismatch,
        "findings",
        "needs one of kind coherence, as `coherent` is false.",
      ),
      ...when(
        coherent && hasMismatch,
        "coherent",
        "cannot be true beside a finding of kind coherence.",
      ),
      ...findings.flatMap(({ requirements }, row) =>
        requirements.flatMap((id, at) =>
          when(
            ids?.includes(id) === false,
            `findings[${row}].requirements[${at}]`,
            `is ${id}, which is no requirement of the spec.`,
          ),
        ),
      ),
    ];
  },
};
