import * as z from "zod";
import { list, pullWording, text, title } from "../../fields.ts";
import { footprint } from "../../footprint.ts";
import { openWorkField } from "../../open-work.ts";
import { NORMAL_PRIORITY, priorityIn } from "../../priority.ts";
import { criterion } from "../../probe.ts";
import type { Role } from "../../role.ts";
import { baseTask, conventionFields, protectedPathsField } from "../../task.ts";
import { discovery } from "../implementer_discovery/contract.ts";
import { checkPlan } from "./checks.ts";
import prompt from "./prompt.md";

const priority = z.preprocess(
  (value) => (typeof value === "string" ? priorityIn(`priority ${value}`) : value),
  z.int().min(0).max(4),
);

const child = z
  .object({
    id: text("A short name, unique in the plan."),
    title: title("The child issue's title."),
    body: text("What to build and why, for someone who has not seen the request."),
    acceptance_criteria: list(criterion, "At least one."),
    depends_on: list(z.string().trim(), "Ids of the children whose code this one needs."),
    footprint: footprint.prefault({}),
    points: z.number().positive().describe("Size: 5 is trivial, 10 is small, 20 is the most."),
    satisfies: list(z.int(), "Numbers of the request's criteria that this child meets."),
    verifies: z
      .array(z.string().trim())
      .optional()
      .describe("With a spec, the ids of the requirements that this child meets."),
    repo: text("One of the task's `repos`. By default the first.").optional(),
    priority_override: z
      .object({
        value: priority.describe("From 0, the most urgent, to 4."),
        reason: z
          .string()
          .trim()
          .default("")
          .describe("Needed when it is less urgent than the request."),
      })
      .optional(),
  })
  .meta({ naturalKey: "id" });
export type PlannedChild = z.infer<typeof child>;

const descoped = z
  .object({
    criterion: z.int().describe("Its number in the request."),
    rationale: text("Why this plan leaves it out."),
    follow_up: z.union(
      [
        text("The title of an issue to file for it, or `#12` for one that exists."),
        z.int().positive(),
        z.object({ title: title("The title of an issue to file."), body: z.string().default("") }),
      ],
      "must be the title of an issue to file, or the number of one that exists.",
    ),
  })
  .meta({ naturalKey: "criterion" });
export type Descoped = z.infer<typeof descoped>;

export const proposedPlan = z.object({
  rationale: text("Why the work is split this way."),
  children: list(child, "The work, as a dependency graph."),
  descoped: list(descoped, "The request's criteria that no child meets."),
  overlap_considered: z
    .string()
    .trim()
    .optional()
    .describe("How the plan relates to the pull requests in `open_work`."),
  ...pullWording,
});
export type ProposedPlan = z.infer<typeof proposedPlan>;

export const plannerTask = baseTask.extend({
  ...conventionFields,
  protected_paths: protectedPathsField,
  max_children: z.int().default(50).describe("The most children that the plan may have."),
  priority: z
    .int()
    .default(NORMAL_PRIORITY)
    .describe("The request's, from 0, the most urgent, to 4."),
  mode: z
    .enum(["new", "replan", "add"])
    .default("new")
    .describe("What is asked of you: see “A plan under way”."),
  other_repos: list(
    z.object({
      repo: z.string(),
      unavailable: z.string().optional(),
      outline: z.array(z.string()).default([]),
      discovery: discovery.optional(),
      protected_paths: z.array(z.string()).default([]),
    }),
    "What is known of the other repositories. You cannot open their files.",
  ),
  open_work: openWorkField,
  current_children: list(child.extend({ landed: z.boolean() }), "The plan as it stands."),
  prerequisite: z
    .object({
      description: z.string(),
      kind: z.enum(["blocking", "followup"]),
      child: z.string().optional(),
    })
    .optional()
    .describe(
      "Work that `child` found it needs. Planloom makes `child` wait for your new children if it is blocking, and makes them wait for `child` if not.",
    ),
  previous_plan: proposedPlan.optional().describe("The proposal that the concerns are about."),
});
export type PlannerTask = z.infer<typeof plannerTask>;

export const planner: Role<PlannerTask, ProposedPlan> = {
  name: "planner",
  prompt,
  writes: false,
  mayAsk: true,
  task: plannerTask,
  result: proposedPlan,
  check: checkPlan,
};

/** The issue that a follow-up links, or the one that it wants filed. */
export function followUpOf({
  follow_up: wanted,
}: Descoped): { number: number } | { title: string; body: string } {
  if (typeof wanted === "object") return wanted;
  const number = /^(?:(?:see|tracked (?:in|by)|existing|issue):? )*#?(\d+)\.?$/i.exec(
    String(wanted),
  )?.[1];
  if (number) return { number: Number(number) };
  const [first = "", ...rest] = String(wanted).split("\n");
  return { title: first, body: rest.join("\n").trim() };
}

const TRIVIAL_POINTS = 5;

/** Such a plan is worth no plan review and no discovery. */
export function isTrivial(children: readonly { points: number }[]): boolean {
  return children.length === 1 && children.every(({ points }) => points <= TRIVIAL_POINTS);
}
