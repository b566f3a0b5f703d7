import * as z from "zod";
import { text } from "../../fields.ts";
import { when, type Role } from "../../role.ts";
import { baseTask } from "../../task.ts";
import prompt from "./prompt.md";

export const MOST_TESTS = 10;

const task = baseTask.extend({
  url: z.string().default("").describe("Where each tester finds the app."),
  diff: z.string().default("").describe("The change to test. The checkout has it applied."),
});

export const qaTest = z.object({
  id: text("A short name, such as `empty-cart`.").max(60, "must be at most 60 characters"),
  steps: z
    .array(text("One thing to do in the browser."))
    .min(1, "must have a step")
    .describe("What to do, in order, starting from a new browser."),
  expected: text("What a user then sees, exactly enough to tell right from wrong."),
});

const result = z.object({
  tests: z
    .array(qaTest)
    .max(MOST_TESTS, `must have at most ${MOST_TESTS} tests`)
    .describe("Most important first. Empty only if nothing of the change shows in a browser."),
});

export const qaPlanner: Role<z.infer<typeof task>, z.infer<typeof result>> = {
  name: "qa_planner",
  prompt,
  writes: false,
  mayAsk: true,
  task,
  result,
  check: ({ tests }) =>
    tests.flatMap(({ id }, at) =>
      when(
        tests.findIndex((other) => other.id === id) < at,
        `tests[${at}].id`,
        "is used by an earlier test. Give each test its own.",
      ),
    ),
};
