import { isMap, isNode, isScalar, LineCounter, parseDocument, visit, type Document } from "yaml";
import type * as z from "zod";
import { coerce } from "./coerce.ts";
import { settingsSchema } from "./settings.ts";
import { shapeOf, valueAt } from "./shape.ts";
import { nearest } from "./spelling.ts";
import { fieldPath, messageOf } from "./text.ts";

export interface SettingsError {
  line: number;
  message: string;
}

/** One file, before defaults or another file fill in what it leaves out. */
export interface SettingsFile {
  values: unknown;
  /** What is wrong whatever another file says. */
  errors: SettingsError[];
  lineOf(path: readonly PropertyKey[]): number;
}

export function readSettingsFile(text: string): SettingsFile {
  // The parser misses a lone CR, so an opening comment would swallow the whole file.
  const source = text
    .replace(/\r\n?/g, "\n")
    // Text that was copied from a web page has these, and neither YAML nor a shell splits at one.
    .replace(/[\u00A0\u202F]/g, " ");
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, merge: true, prettyErrors: false });
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const file = (errors: Placed[], values: unknown = {}): SettingsFile => ({
    values,
    lineOf: (path) => lineAt(offsetOf(document, path)),
    errors: errors
      .map(({ offset, message }) => ({ line: lineAt(offset), message }))
      .toSorted((a, b) => a.line - b.line),
  });

  const syntax = [...document.errors, ...document.warnings];
  if (syntax.length > 0) {
    const errors = syntax.map(({ pos, message }) => ({ offset: pos[0], message }));
    return file([...strayText(source), ...errors]);
  }

  keepCommandsAsTyped(document);
  let typed: unknown;
  try {
    typed = document.toJS() ?? {};
  } catch (error) {
    return file([{ offset: 0, message: messageOf(error) }]);
  }
  const { value } = coerce(typed, shapeOf(settingsSchema));
  const issues = (settingsSchema.safeParse(value).error?.issues ?? []).filter(
    ({ path }) => valueAt(value, path) !== undefined,
  );
  const errors = issues.flatMap((issue) => explain(issue, document, value));
  return file([...errors, ...liftedPaths(value, document)], value);
}

function liftedPaths(values: unknown, document: Document): Placed[] {
  return [valueAt(values, ["protected_paths"])].flat().flatMap((pattern, index) =>
    typeof pattern === "string" && pattern.trim().startsWith("!")
      ? {
          offset: offsetOf(document, ["protected_paths", index]),
          message:
            "protected_paths: a pattern cannot start with `!`. To lift a protection for one plan, use `/planloom allow`.",
        }
      : [],
  );
}

interface Placed {
  offset: number;
  message: string;
}

/** Of these, the parser reports only the confusion that follows. */
function strayText(source: string): Placed[] {
  return [...source.matchAll(/^ *\t|^```/gm)].map(({ index, 0: start }) => ({
    offset: index,
    message: start.endsWith("\t")
      ? "Use plain spaces here, not a tab."
      : "Remove this line: the fence belongs to Markdown, not to the settings.",
  }));
}

/** In a list of commands `true` is a program, and in a list of paths `2024` is a folder. */
function keepCommandsAsTyped(document: Document): void {
  visit(document, {
    Scalar(key, node) {
      if (typeof key === "number" && node.value !== null) node.value = node.source ?? node.value;
    },
  });
}

function explain(issue: z.core.$ZodIssue, document: Document, values: unknown): Placed[] {
  if (issue.code !== "unrecognized_keys") {
    const subject = fieldPath(issue.path) || "the file must hold `key: value` lines";
    const typed = valueAt(values, issue.path);
    const problem =
      issue.code === "invalid_value" && typeof typed === "string"
        ? `${JSON.stringify(typed)} is not a choice. ${hintFor(typed, issue.values.map(String))}`
        : issue.message;
    return [{ offset: offsetOf(document, issue.path), message: `${subject}: ${problem}` }];
  }
  const section = issue.path.reduce(
    (shape, step) => shape.properties?.[String(step)] ?? {},
    shapeOf(settingsSchema),
  );
  const known = Object.keys(section.properties ?? {});
  return issue.keys.map((key) => {
    const path = [...issue.path, key];
    return {
      offset: offsetOf(document, path),
      message: `${fieldPath(path)} is not a setting. ${hintFor(key, known)}`,
    };
  });
}

function hintFor(typed: string, known: readonly string[]): string {
  const guess = nearest(typed.normalize("NFKC"), known);
  return guess ? `Did you mean ${guess}?` : `Use one of: ${known.join(", ")}.`;
}

/** Where a key stands or, if it is absent, the nearest thing around it. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}
