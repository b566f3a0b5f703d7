import * as z from "zod";
import { repoPath, text } from "../../fields.ts";
import { when, type Checkout, type Finding } from "../../role.ts";
import { checkAllCited, checkCited, citation, requirementIds } from "../../spec/citations.ts";
import type { Implementation, ImplementerTask } from "./contract.ts";

export const trace = z
  .array(
    z
      .object({
        requirement: citation,
        files: z.array(repoPath).min(1, "must not be empty").describe("The code that meets it."),
      })
      .meta({ naturalKey: "requirement" }),
  )
  .optional()
  .describe("With `done`: one row for each of the task's `requirements`, if it has any.");

export const specDefect = z.object({
  requirements: z
    .array(citation)
    .min(1, "must not be empty")
    .describe("For spec_defect: the ids of the requirements at fault."),
  evidence: text("What you saw that shows the defect."),
});
export type SpecDefect = z.infer<typeof specDefect>;

export function checkSpecDefect({ requirements }: SpecDefect, task?: ImplementerTask): Finding[] {
  if (!task) return [];
  if (requirementIds(task).length > 0)
    return requirements.flatMap((id, at) => checkCited(id, `requirements[${at}]`, task));
  const problem = 'is "spec_defect", but the task has no requirements. Use "plan_defect".';
  return [{ field: "outcome", problem }];
}

export function checkTrace(
  { outcome, trace: rows = [] }: Implementation,
  task?: ImplementerTask,
  checkout?: Checkout,
): Finding[] {
  if (!task?.requirements?.length) return [];
  const traced = rows.map(({ requirement }) => requirement);
  // The job hands in a `noop` on top of changed files as `done`.
  const isDone = outcome === "done" || (outcome === "noop" && Boolean(checkout?.change.length));
  return [
    ...(isDone && !task.whole_plan ? checkAllCited(traced, "trace", task) : []),
    ...rows.flatMap(({ requirement: id, files }, at) => [
      ...checkCited(id, `trace[${at}].requirement`, task),
      ...when(traced.indexOf(id) < at, `trace[${at}].requirement`, "has a row already. Keep one."),
      ...files.flatMap((path) =>
        when(
          checkout !== undefined && !existsIn(checkout, path),
          `trace[${at}].files`,
          `${path} does not exist. Give each path from the repository's root.`,
        ),
      ),
    ]),
  ];
}

function existsIn({ paths, change }: Checkout, path: string): boolean {
  const changed = change.find((one) => one.path === path);
  return changed ? changed.after !== null : paths.has(path);
}
