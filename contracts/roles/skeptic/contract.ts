import * as z from "zod";
import { text } from "../../fields.ts";
import type { Role } from "../../role.ts";
import { baseTask, relatedChangesField } from "../../task.ts";
import { concern } from "../reviewer/contract.ts";
import prompt from "./prompt.md";

const task = baseTask.extend({
  finding: concern.optional().describe("The claim to test."),
  diff: z.string().default("").describe("The change under review. The checkout has it applied."),
  related_changes: relatedChangesField,
});

const result = z.object({
  real: z.boolean().describe("False only if you can show that the finding is wrong."),
  confidence: z.enum(["low", "medium", "high"]),
  evidence: text("The lines or the output that settle it."),
});
export type Vote = z.infer<typeof result>;

export const skeptic: Role<z.infer<typeof task>, Vote> = {
  name: "skeptic",
  prompt,
  writes: false,
  mayAsk: false,
  task,
  result,
  check: () => [],
};
