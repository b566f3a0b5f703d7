import * as z from "zod";
import { list, pullWording, text } from "../../fields.ts";
import { when, type Checkout, type Finding, type Role } from "../../role.ts";
import {
  baseTask,
  conventionFields,
  diagnosis,
  historyField,
  protectedPathsField,
  relatedChangesField,
  reply,
} from "../../task.ts";
import { discovery } from "../implementer_discovery/contract.ts";
import prompt from "./prompt.md";
import { checkSpecDefect, checkTrace, specDefect, trace } from "./spec.ts";

const task = baseTask.extend({
  ...conventionFields,
  protected_paths: protectedPathsField,
  request: z
    .object({ title: z.string(), body: z.string() })
    .optional()
    .describe("The larger request that this work is part of. Other agents build the rest of it."),
  whole_plan: z
    .literal(true)
    .optional()
    .describe(
      "You work on the assembled plan. Give `trace` only for requirements whose code you change.",
    ),
  issue: z.int().optional().describe("The issue of this work."),
  siblings: list(
    z.object({ issue: z.int(), title: z.string() }),
    "The plan's other unfinished children in this repository.",
  ),
  footprint: list(z.string(), "The paths that this work is expected to change."),
  gate: list(z.string(), "Commands that must pass. They run after you submit."),
  related_changes: relatedChangesField,
  discovery: discovery.optional().describe("Notes from an agent that read the code for you."),
  resumed: z
    .literal(true)
    .optional()
    .describe("The checkout already holds earlier work on this task. Go on from it."),
  history: historyField,
});
export type ImplementerTask = z.infer<typeof task>;

const report = z.object({
  summary: text("What changed and why, for the reviewer and the commit message."),
  replies: list(reply.meta({ naturalKey: "concern" }), "An answer to each concern in the task."),
  trace,
  diagnosis: diagnosis.optional().describe("If something kept failing: your best account of why."),
  observations: list(
    z.union(
      [
        text("The problem."),
        z.object({ category: text("A word or two."), text: text("The problem.") }),
      ],
      "must be a text, or an object with category and text.",
    ),
    "Problems with this workflow itself, such as a slow gate or a misleading task, for people to read.",
  ),
  ...pullWording,
});

export const planDefect = z.object({
  defect: z.enum([
    "forward-reference",
    "duplicate-gate",
    "unsatisfiable-environment",
    "false-premise",
  ]),
  criteria: z
    .array(
      z.union(
        [
          text("A criterion's text.").transform((one) => (/^\d+$/.test(one) ? Number(one) : one)),
          z.int().min(1),
        ],
        "must be a criterion's text or its number.",
      ),
    )
    .min(1)
    .describe("For plan_defect: the criteria at fault, by text or number."),
  evidence: specDefect.shape.evidence,
  correction: text("For plan_defect: how the plan should read."),
});
export type PlanDefect = z.infer<typeof planDefect>;

const result = z.discriminatedUnion("outcome", [
  report.extend({ outcome: z.literal("done") }),
  report.extend({ outcome: z.literal("noop") }),
  report.extend({
    outcome: z.literal("prerequisite"),
    existing_issue: z
      .int()
      .positive()
      .optional()
      .describe("For prerequisite: an issue that must be done first."),
    description: text("For prerequisite: work that has no issue yet.").optional(),
    kind: z
      .enum(["blocking", "followup"])
      .optional()
      .describe(
        "With a description: `blocking` if you cannot finish without it. By default `followup`.",
      ),
  }),
  report.extend({ outcome: z.literal("plan_defect"), ...planDefect.shape }),
  report.extend({ outcome: z.literal("spec_defect"), ...specDefect.shape }),
]);
export type Implementation = z.infer<typeof result>;

export const implementer: Role<ImplementerTask, Implementation> = {
  name: "implementer",
  prompt,
  writes: true,
  mayAsk: true,
  task,
  result,
  check: (work, given, checkout) => [
    ...checkOutcome(work, given),
    ...checkReplies(work, given),
    ...checkChanged(work, given, checkout),
    ...checkTrace(work, given, checkout),
  ],
};

/** Whether the checkout holds the task's finished work, to be gated and reviewed. */
export function isFinished(work: Implementation): boolean {
  if (work.outcome !== "prerequisite") return work.outcome === "done" || work.outcome === "noop";
  return work.existing_issue === undefined && work.kind !== "blocking";
}

function checkOutcome(work: Implementation, given?: ImplementerTask): Finding[] {
  if (work.outcome === "spec_defect") return checkSpecDefect(work, given);
  if (work.outcome === "plan_defect") {
    const known = given?.acceptance_criteria;
    return work.criteria.flatMap((one, at) =>
      when(
        known !== undefined &&
          known.length > 0 &&
          (typeof one === "number" ? one > known.length : !known.includes(one)),
        `criteria[${at}]`,
        "is not a criterion of the task. Copy its text, or give its number.",
      ),
    );
  }
  if (work.outcome !== "prerequisite") return [];
  const { existing_issue: issue, description, kind } = work;
  return [
    ...when(
      (issue === undefined) === (description === undefined),
      "outcome",
      'is "prerequisite", which needs exactly one of existing_issue and description.',
    ),
    ...when(
      issue !== undefined && issue === given?.issue,
      "existing_issue",
      "is this work's own issue.",
    ),
    ...when(
      issue !== undefined && kind === "followup",
      "kind",
      'cannot be "followup" for an issue that exists. If you need not wait for it, use the outcome "done".',
    ),
  ];
}

function checkReplies({ replies }: Implementation, given?: ImplementerTask): Finding[] {
  return replies.flatMap(({ concern }, at) =>
    when(
      given !== undefined && concern > given.concerns.length,
      `replies[${at}].concern`,
      `is ${concern}, but the task has ${given?.concerns.length} concerns.`,
    ),
  );
}

function checkChanged(
  work: Implementation,
  given?: ImplementerTask,
  checkout?: Checkout,
): Finding[] {
  if (!checkout) return [];
  const changed = checkout.change.length > 0;
  if (work.outcome === "noop")
    return when(
      changed && !given?.resumed,
      "outcome",
      'is "noop", but files have changed. Undo that, or use "done".',
    );
  return when(
    isFinished(work) && !changed && !given?.resumed,
    "outcome",
    `is "${work.outcome}", but no file has changed. Make the change first, or use "noop" if none is needed.`,
  );
}
