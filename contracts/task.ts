import * as z from "zod";
import type { CommandFailure } from "./artifact.ts";
import { list, text } from "./fields.ts";
import { findingFields, lessonsField } from "./lessons.ts";
import { specFields } from "./spec/spec.ts";

export const severity = z.enum(["blocker", "major", "minor"]);

/** The one shape in which every source of feedback reaches an agent. */
export const feedback = z.object({
  source: z
    .enum(["reviewer", "person", "ci", "gate", "conflict", "assembly", "plan", "qa", "agent"])
    .default("reviewer"),
  comment: z.string(),
  severity: severity.optional(),
  file: z.string().optional(),
  line: z.int().optional(),
  requirement: z.string().optional().describe("The id of the requirement that it is about."),
  author: z.string().optional(),
  evidence: z.string().optional().describe("A log, or the code around a person's comment."),
  id: z
    .string()
    .optional()
    .describe("Only a person's comment has one. It changes with each revision of the comment."),
  batch: z.int().optional().describe("The number of the review that the comment came in."),
  side: z.enum(["old", "new"]).optional().describe("The version of `file` that `line` is in."),
  start_line: z.int().optional().describe("The first line, when the comment spans several."),
  thread: z
    .array(z.object({ author: z.string(), text: z.string() }))
    .optional()
    .describe("The earlier comments of its thread, oldest first."),
  suggestion: z.string().optional().describe("The text proposed for `start_line` to `line`."),
  change: z
    .enum(["revised", "withdrawn", "reopened"])
    .optional()
    .describe("What became of a comment that an agent was given before."),
  approving: z
    .boolean()
    .optional()
    .describe("True when it is part of an approving review. Change code only if it asks for that."),
});
export type Feedback = z.infer<typeof feedback>;

export const baseTask = z.object({
  role: z.string().default(""),
  repos: list(z.string(), "Repositories, your own first."),
  title: z.string().default("").describe("What is asked for."),
  body: z.string().default("").describe("The full description."),
  acceptance_criteria: list(z.string(), "What must be true at the end, numbered from 1."),
  answers: list(
    z.object({ question: z.string(), answer: z.string(), author: z.string() }),
    "Decisions that people made for this plan. They override the description.",
  ),
  ...specFields,
  lessons: lessonsField,
  cycle: z.int().default(0).describe("Refer-backs so far."),
  concerns: list(feedback, "Feedback to act on, numbered from 1."),
});
export type Task = z.infer<typeof baseTask>;

/** For the roles that work on the spec itself, whom an earlier version's parts would only mislead. */
export const requestTask = baseTask.omit({
  requirements: true,
  glossary: true,
  inputs: true,
  outputs: true,
});

export const conventionFields = {
  recent_subjects: list(z.string(), "Recent commit subjects, which show the style for titles."),
  pull_template: z.string().optional().describe("The repository's pull request template."),
};

export const protectedPathsField = list(
  z.string(),
  "Patterns of paths that may not change, besides workflows, CODEOWNERS and agents' own files. One that starts with `!` may change all the same.",
);

export const relatedChangesField = list(
  z.object({ repo: z.string(), title: z.string(), diff: z.string() }),
  "What this plan changed in other repositories, which you cannot open.",
);
export type RelatedChange = z.infer<typeof relatedChangesField>[number];

const DIAGNOSIS_KINDS = [
  "flaky-test",
  "environment",
  "missing-dependency",
  "unclear-criteria",
  "unknown",
] as const;

export const diagnosis = z.object({
  kind: z.enum(DIAGNOSIS_KINDS).catch("unknown"),
  evidence: text("What you saw."),
  suggested_action: text("What would get past it."),
});
export type Diagnosis = z.infer<typeof diagnosis>;

export const reply = z.object({
  concern: z.int().min(1).describe("The concern's number in the task."),
  body: z.string().trim().min(1, "must not be empty").describe("What you did, or why not."),
  resolved: z.boolean().describe("Whether the concern is now fixed."),
  ...findingFields,
});

export const historyField = list(
  z.object({
    concerns: z.array(feedback.omit({ evidence: true })),
    summary: z.string(),
    replies: z.array(reply),
    diagnosis: diagnosis.optional(),
  }),
  "Earlier cycles, oldest first: the concerns raised, and what the implementer did about them.",
);
export type Attempt = z.infer<typeof historyField>[number];

export function attemptOf(
  concerns: readonly Feedback[],
  { summary, replies, diagnosis: why }: Omit<Attempt, "concerns">,
): Attempt {
  return {
    concerns: concerns.map(({ evidence: _log, ...concern }) => concern),
    summary,
    replies,
    diagnosis: why,
  };
}

export function gateFeedback({ command, log }: CommandFailure): Feedback {
  return { source: "gate", comment: `\`${command}\` fails.`, evidence: log };
}
