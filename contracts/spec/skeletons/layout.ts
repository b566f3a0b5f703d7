import { createHash } from "node:crypto";
import { posix } from "node:path";
import * as z from "zod";

const runner = z.enum(["vitest", "jest", "mocha", "node", "python", "go", "cargo", "none"]);
export type Runner = z.infer<typeof runner>;

export const specTestSettings = z.strictObject({
  runner: runner
    .optional()
    .describe(
      "What runs a spec's generated tests. `node` is `node --test`, and `python` is pytest or unittest. With `none`, the review judges instead.",
    ),
  folder: z
    .string()
    .trim()
    .overwrite((path) => path.replace(/^(\.?\/)+|\/+$/g, "") || ".")
    .regex(/^(\.|\w[\w.-]*(\/\w[\w.-]*)*)$/, "must be a folder of this repository, such as tests")
    .optional()
    .describe("Where they go."),
  suffix: z
    .string()
    .trim()
    .regex(/^[\w.-]*\.[cm]?[jt]s$/, "must be the end of a file's name, such as .spec.ts")
    .optional()
    .describe("For JavaScript and TypeScript: how a test file's name ends, such as `.spec.ts`."),
});

/** How a project wants its tests. */
export interface TestLayout {
  runner: Runner;
  folder: string;
  suffix?: string;
  /** Its JavaScript uses `require`. */
  commonJs?: boolean;
}

/** Ends the name of a requirement's files, and is safe in a file name or an identifier of any language. */
export function nameOf(id: string): string {
  if (/^[A-Z]\d+$/.test(id)) return id.toLowerCase();
  // `R-a` and `r_a` are two requirements.
  const mark = createHash("sha256").update(id).digest("hex").slice(0, 6);
  return `${id.toLowerCase().replaceAll("-", "_")}_x${mark}`;
}

/** A path that the runner takes for a test. With no runner it lacks an extension. */
export function testPath({ runner: by, folder, suffix = "" }: TestLayout, name: string): string {
  const files: Partial<Record<Runner, string>> = {
    python: `test_${name}.py`,
    go: `${name}_test.go`,
    cargo: `${name}.rs`,
    none: name,
  };
  return posix.join(folder, files[by] ?? `${name}${suffix}`);
}

export function helperPath({ runner: by, folder, suffix = "" }: TestLayout, name: string): string {
  const files: Partial<Record<Runner, string>> = {
    python: `${name}_helper.py`,
    go: `${name}_helper_test.go`,
    // Cargo would build a file beside the test as a test of its own.
    cargo: `spec_helpers/${name}.rs`,
  };
  return posix.join(folder, files[by] ?? `${name}_helper${posix.extname(`_${suffix}`)}`);
}
