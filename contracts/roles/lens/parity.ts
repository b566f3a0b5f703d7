import * as z from "zod";
import { list, repoPath } from "../../fields.ts";
import type { Role } from "../../role.ts";
import { proposedPlan } from "../planner/contract.ts";
import { concern, type Concern } from "../reviewer/contract.ts";
import brief from "./briefs/parity.md";
import { lensTask, lensWith } from "./contract.ts";

const task = lensTask.extend({
  reference: z.string().default("").describe("The folder of the reference implementation."),
  plan: proposedPlan.optional().describe("The plan to compare, when there is no code yet."),
});
export type ParityTask = z.infer<typeof task>;

const difference = concern.extend({
  reference: z
    .object({ file: repoPath.describe("From the repository's root."), line: z.int().min(1) })
    .describe("Where the reference implementation shows the behaviour."),
});
export type Difference = z.infer<typeof difference>;

const result = z.object({ findings: list(difference, "Where the behaviour differs.") });

/** The lens whose findings must each cite a line of the reference implementation. */
export const parityLens: Role<ParityTask, z.infer<typeof result>> = {
  ...lensWith(brief),
  task,
  result,
};

/** The citation goes into the text, so that it reaches every agent and person that the finding does. */
export function withCitation({ reference, ...found }: Difference): Concern {
  return {
    ...found,
    comment: `${found.comment} Reference: \`${reference.file}:${reference.line}\`.`,
  };
}
