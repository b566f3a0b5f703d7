import * as z from "zod";
import { listedPage } from "../../documentation.ts";
import { list, text } from "../../fields.ts";
import { when, type Role } from "../../role.ts";
import { baseTask } from "../../task.ts";
import prompt from "./prompt.md";

const task = baseTask.extend({
  page: listedPage.optional().describe("The page to check, and why it was listed."),
  diff: z.string().default("").describe("What this work had changed before this job."),
});

const result = z.object({
  decision: z.enum(["approve", "revise"]),
  summary: text("What you checked the page against."),
  concerns: list(
    z.union(
      [
        text("What the page says, what the code does, and where."),
        z.object({ comment: text("The same, as a field.") }).transform(({ comment }) => comment),
      ],
      "must be one text: what the page says, what the code does, and where.",
    ),
    "With `revise`: everything that the writer must change.",
  ),
});

export const docsReviewer: Role<z.infer<typeof task>, z.infer<typeof result>> = {
  name: "docs_reviewer",
  prompt,
  writes: false,
  mayAsk: false,
  task,
  result,
  check: ({ decision, concerns }) => [
    ...when(
      decision === "revise" && concerns.length === 0,
      "concerns",
      'is empty. A "revise" must say what to change.',
    ),
    ...when(
      decision === "approve" && concerns.length > 0,
      "decision",
      'is "approve", beside concerns. Use "revise", or leave out those that need no change.',
    ),
  ],
};
