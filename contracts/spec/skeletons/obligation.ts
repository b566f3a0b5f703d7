import * as z from "zod";

const obligation = z.object({
  requirement: z.string(),
  kind: z.enum(["generated_test", "own_test", "benchmark", "untested"]),
  path: z.string().optional(),
  helper: z.string().optional(),
});
export type Obligation = z.infer<typeof obligation>;

export const obligationsField = z
  .array(obligation)
  .optional()
  .describe(
    [
      "The files that must prove requirements.",
      "For `generated_test`, Planloom has put a property test at `path`, which must stay exactly as it is. The implementer writes `helper`, as the test's first lines say, and runs the test.",
      "For `own_test` the implementer writes a property test at `path`, and for `benchmark` a benchmark that measures the real code and fails beyond the requirement's bound. A `path` with no extension takes that of the project's language.",
      "For `untested` no test can be generated in this project, so the review alone judges.",
      "A reviewer reads each of these files, and fails the requirement if a helper works out the answer itself instead of calling the real code, or if a test or benchmark does not assert what the requirement says.",
    ].join(" "),
  );

/** The files that the implementer must supply and that are not among `paths`, each as a sentence. */
export function missingFiles(
  obligations: readonly Obligation[],
  paths: readonly string[],
): { file: string; problem: string }[] {
  return obligations.flatMap(({ requirement, kind, path, helper }) => {
    const file = helper ?? path;
    if (!file || paths.some((one) => one === file || one.replace(/\.\w+$/, "") === file)) return [];
    const wanted = helper
      ? `the helper that ${requirement}'s test calls, as the first lines of ${path} say`
      : `a ${kind === "benchmark" ? "benchmark" : "property test"} that fails when ${requirement} is broken`;
    return [{ file, problem: `${file} is missing. Write ${wanted}.` }];
  });
}
