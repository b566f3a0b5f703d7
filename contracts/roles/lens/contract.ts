import * as z from "zod";
import { when, type Role } from "../../role.ts";
import { checkConcernsCite } from "../../spec/citations.ts";
import { concern, reviewerTask } from "../reviewer/contract.ts";
import prompt from "./prompt.md";

export const lensTask = reviewerTask
  .omit({ discovery: true, findings: true, gaps: true, second_opinion: true, fixes: true })
  .extend({ lens: z.string().default("").describe("The name of your lens.") });
export type LensTask = z.infer<typeof lensTask>;

const result = z.object({
  findings: z.array(concern).default([]).describe("What your lens shows to be wrong."),
});

export const lens: Role<LensTask, z.infer<typeof result>> = {
  name: "lens",
  prompt,
  writes: false,
  mayAsk: false,
  task: lensTask,
  result,
  check: ({ findings }, given) => [
    ...checkConcernsCite(findings, "findings", given),
    ...findings.flatMap(({ repo }, at) =>
      when(
        repo !== undefined && given?.repos.includes(repo) === false,
        `findings[${at}].repo`,
        `is not one of: ${given?.repos.join(", ")}.`,
      ),
    ),
  ],
};

/** The role, with the prompt of one lens. */
export function lensWith(brief: string): typeof lens {
  return { ...lens, prompt: `${prompt}\n# Your lens\n\n${brief}` };
}
