import * as z from "zod";
import { list, text } from "../../fields.ts";
import { openWorkField } from "../../open-work.ts";
import type { Role } from "../../role.ts";
import { specFinding } from "../../spec/finding.ts";
import { specPatch } from "../../spec/patch.ts";
import { specSchema } from "../../spec/spec.ts";
import { suppressedField } from "../../spec/suppression.ts";
import { requestTask } from "../../task.ts";
import { checkAlone, nextSpec } from "./next-spec.ts";
import prompt from "./prompt.md";

const task = requestTask.extend({
  mode: z.enum(["draft", "amend", "revise", "scoped"]).default("draft"),
  open_work: openWorkField,
  spec: specSchema.optional().describe("The current version."),
  suppressed: suppressedField,
  directions: list(
    z.object({ text: z.string(), author: z.string() }),
    "What people want changed in the spec. They override the description.",
  ),
  open_findings: list(specFinding, "The faults to resolve, numbered from 1."),
  cited: list(z.string(), "The ids of the requirements that are said to be defective."),
  evidence: z.string().optional().describe("What was found wrong with the cited requirements."),
});
export type DrafterTask = z.infer<typeof task>;

const resolution = z
  .object({
    finding: z.int().min(1).describe("Its number in `open_findings`."),
    patch: specPatch.optional().describe("The fix. Empty if another finding's patch fixes it too."),
    suppress: text("In place of a patch: why the spec is right as it stands.").optional(),
  })
  .meta({ naturalKey: "finding" });

const result = z.object({
  summary: text("For the person who approves: what you assumed or changed, and why.").optional(),
  spec: specSchema.optional().describe("For `draft` and `amend`: the whole spec."),
  resolutions: z.array(resolution).optional().describe("For `revise`: one for each open finding."),
  patch: specPatch.optional().describe("For `scoped`. Empty if the spec is right as it stands."),
});
export type DrafterResult = z.infer<typeof result>;

export const specDrafter: Role<DrafterTask, DrafterResult> = {
  name: "spec_drafter",
  prompt,
  writes: false,
  mayAsk: true,
  task,
  result,
  check(sent, given) {
    if (!given) return checkAlone(sent);
    const next = nextSpec(given, sent);
    return next.ok ? [] : next.findings;
  },
};
