import * as z from "zod";
import { feedback } from "../../task.ts";
import { reviewBriefing } from "../reviewer_discovery/contract.ts";

/** What the review job adds to the reviewer's task, from the agents that ran before. */
export const panelFields = {
  discovery: reviewBriefing.optional().describe("A scout's notes on this change."),
  findings: z
    .array(
      feedback
        .pick({ severity: true, comment: true, file: true, line: true, evidence: true })
        .extend({ sources: z.array(z.string()), standing: z.string() }),
    )
    .optional()
    .describe("What other agents found and no skeptic refuted."),
  gaps: z
    .array(z.string())
    .optional()
    .describe("Agents that gave no report, so that their part is not covered."),
  second_opinion: z
    .boolean()
    .optional()
    .describe("True when another reviewer has approved, and you look for the reason not to merge."),
};
