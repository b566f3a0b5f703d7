import * as z from "zod";
import { text } from "../../fields.ts";
import type { Role } from "../../role.ts";
import { baseTask, historyField, relatedChangesField } from "../../task.ts";
import prompt from "./prompt.md";

const task = baseTask.extend({
  diff: z.string().default("").describe("The change under review. The checkout has it applied."),
  related_changes: relatedChangesField,
  history: historyField,
});

export const reviewBriefing = z.object({
  diff_summary: text("What the change does, file by file."),
  criteria_map: text("For each acceptance criterion, the code and the test that bear on it."),
  first_thoughts: text("How the change fits the code around it."),
  concerns: text("What the reviewer should check most closely, and why."),
  lean: text("The decision that you expect, and what would change your mind."),
});

export const reviewerDiscovery: Role<z.infer<typeof task>, z.infer<typeof reviewBriefing>> = {
  name: "reviewer_discovery",
  prompt,
  writes: false,
  mayAsk: false,
  task,
  result: reviewBriefing,
  check: () => [],
};
