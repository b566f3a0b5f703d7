import { visit, type Document } from "yaml";
import { coerce } from "./coerce.ts";
import { settingsSchema } from "./settings.ts";
import { shapeOf, valueAt } from "./shape.ts";
import { byLine, explainIssue, readYamlFile, type LineError, type YamlFile } from "./yaml-file.ts";

/**
 * One file, before defaults or another file fill in what it leaves out. Its errors are what is
 * wrong whatever another file says.
 */
export function readSettingsFile(text: string): YamlFile {
  const typed = readYamlFile(text, { name: "the settings", keepAsTyped: keepCommandsAsTyped });
  if (typed.errors.length > 0) return typed;
  const file = { ...typed, values: coerce(typed.values, shapeOf(settingsSchema)).value };
  const errors = (settingsSchema.safeParse(file.values).error?.issues ?? [])
    .filter(({ path }) => valueAt(file.values, path) !== undefined)
    .flatMap((issue) => explainIssue(issue, file, settingsSchema, "a setting"));
  return { ...file, errors: byLine([...errors, ...liftedPaths(file)]) };
}

function liftedPaths({ values, lineOf }: YamlFile): LineError[] {
  return [valueAt(values, ["protected_paths"])].flat().flatMap((pattern, index) =>
    typeof pattern === "string" && pattern.trim().startsWith("!")
      ? {
          line: lineOf(["protected_paths", index]),
          message:
            "protected_paths: a pattern cannot start with `!`. To lift a protection for one plan, use `/planloom allow`.",
        }
      : [],
  );
}

/** In a list of commands `true` is a program, and in a list of paths `2024` is a folder. */
function keepCommandsAsTyped(document: Document): void {
  visit(document, {
    Scalar(key, node) {
      if (typeof key === "number" && node.value !== null) node.value = node.source ?? node.value;
    },
  });
}
