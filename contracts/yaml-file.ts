import { isMap, isNode, isScalar, LineCounter, parseDocument, type Document } from "yaml";
import type * as z from "zod";
import { mergeAlternatives, shapeOf, valueAt } from "./shape.ts";
import { nearest } from "./spelling.ts";
import { fieldPath, messageOf } from "./text.ts";

export interface LineError {
  line: number;
  message: string;
}

/** A YAML or JSON file that a person has written. */
export interface YamlFile {
  /** Nothing, if there are errors. */
  values: unknown;
  errors: LineError[];
  /** Where a key stands or, if it is absent, the nearest thing around it. */
  lineOf: (path: readonly PropertyKey[]) => number;
}

export interface Placed {
  offset: number;
  message: string;
}

interface Dialect {
  /** What the file holds, such as "the settings". */
  name: string;
  /** Turns scalars that YAML took for numbers or booleans back into text, where text belongs. */
  keepAsTyped(document: Document): void;
  /** Mistakes that the parser would miss or explain badly. They replace its errors on their lines. */
  pitfalls?(document: Document, source: string): Placed[];
}

const TOO_DEEP = "This is nested too deeply.";

export function readYamlFile(text: string, dialect: Dialect): YamlFile {
  // The parser misses a lone CR, so an opening comment would swallow the whole file.
  const source = text
    .replace(/\r\n?/g, "\n")
    // Text that was copied from a web page has these, and neither YAML nor a shell splits at one.
    .replace(/[\u00A0\u202F]/g, " ");
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, merge: true, prettyErrors: false });
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const file = (errors: Placed[], values: unknown = {}): YamlFile => ({
    values,
    lineOf: (path) => lineAt(offsetOf(document, path)),
    errors: byLine(errors.map(({ offset, message }) => ({ line: lineAt(offset), message }))),
  });

  try {
    const syntax = [...document.errors, ...document.warnings];
    const pitfalls = dialect.pitfalls?.(document, source) ?? [];
    if (syntax.length + pitfalls.length > 0) {
      const explained = new Set(pitfalls.map(({ offset }) => lineAt(offset)));
      const errors = syntax
        .map(({ pos, code, message }) => ({
          offset: pos[0],
          message: code === "RESOURCE_EXHAUSTION" ? TOO_DEEP : message,
        }))
        .filter(({ offset }) => !explained.has(lineAt(offset)));
      return file([...strayText(source, dialect.name), ...pitfalls, ...errors]);
    }
    dialect.keepAsTyped(document);
    return file([], document.toJS() ?? {});
  } catch (error) {
    const message = error instanceof RangeError ? TOO_DEEP : messageOf(error);
    return file([{ offset: 0, message }]);
  }
}

export function byLine(errors: LineError[]): LineError[] {
  return errors.toSorted((a, b) => a.line - b.line);
}

/** Words what `schema` holds against the file's `values`. `key` is its word for one, such as "a setting". */
export function explainIssue(
  issue: z.core.$ZodIssue,
  { values, lineOf }: Pick<YamlFile, "values" | "lineOf">,
  schema: z.ZodType,
  key: string,
): LineError[] {
  if (issue.code !== "unrecognized_keys") {
    const subject = fieldPath(issue.path) || "the file must hold `key: value` lines";
    const typed = valueAt(values, issue.path);
    const problem =
      issue.code === "invalid_value" && typeof typed === "string"
        ? `${JSON.stringify(typed)} is not a choice. ${hintFor(typed, issue.values.map(String))}`
        : issue.message;
    return [{ line: lineOf(issue.path), message: `${subject}: ${problem}` }];
  }
  const section = issue.path.reduce(
    ({ properties, items, additionalProperties }, step) =>
      mergeAlternatives(properties?.[String(step)] ?? items ?? (additionalProperties || {})),
    shapeOf(schema),
  );
  const known = Object.keys(section.properties ?? {});
  return issue.keys.map((name) => {
    const path = [...issue.path, name];
    return {
      line: lineOf(path),
      message: `${fieldPath(path)} is not ${key}. ${hintFor(name, known)}`,
    };
  });
}

/** Of these, the parser reports only the confusion that follows. */
function strayText(source: string, name: string): Placed[] {
  return [...source.matchAll(/^ *\t|^```/gm)].map(({ index, 0: start }) => ({
    offset: index,
    message: start.endsWith("\t")
      ? "Use plain spaces here, not a tab."
      : `Remove this line: the fence belongs to Markdown, not to ${name}.`,
  }));
}

function hintFor(typed: string, known: readonly string[]): string {
  const guess = nearest(typed.normalize("NFKC"), known);
  return guess ? `Did you mean ${guess}?` : `Use one of: ${known.join(", ")}.`;
}

function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}
