import * as z from "zod";
import { list, text } from "../../fields.ts";
import { when, type Role } from "../../role.ts";
import { baseTask } from "../../task.ts";
import { qaTest } from "../qa_planner/contract.ts";
import prompt from "./prompt.md";

const task = baseTask.extend({
  url: z.string().default("").describe("Where the app is running."),
  test: qaTest.optional().describe("The one test that you carry out."),
});
export type TesterTask = z.infer<typeof task>;

export const testResult = z.object({
  status: z
    .enum(["passed", "failed", "blocked"])
    .describe("`blocked` when something other than the change kept you from finding out."),
  observed: text("What you saw, with the page's own words and numbers."),
  findings: list(
    text("One defect: what you did, what happened, and what should have."),
    "Only for a test that failed.",
  ),
});

export const qaTester: Role<TesterTask, z.infer<typeof testResult>> = {
  name: "qa_tester",
  prompt,
  writes: false,
  mayAsk: false,
  task,
  result: testResult,
  check: ({ status, findings }) => [
    ...when(
      status === "failed" && findings.length === 0,
      "findings",
      "must name the defect, because the test failed.",
    ),
    ...when(
      status === "passed" && findings.length > 0,
      "status",
      "cannot be `passed` beside findings. Fail the test, or move a mere remark to `observed`.",
    ),
  ],
};
