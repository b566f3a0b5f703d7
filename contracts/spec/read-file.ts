import { isNode, isPair, isScalar, visit, type Document } from "yaml";
import { coerce } from "../coerce.ts";
import { shapeOf } from "../shape.ts";
import { byLine, explainIssue, readYamlFile, type LineError, type Placed } from "../yaml-file.ts";
import { checkSpec } from "./checks.ts";
import { specSchema, type Spec } from "./spec.ts";

const MAX_CHARACTERS = 100_000;
const MAX_ERRORS = 50;
const QUOTES_HELP = new Set(["BLOCK_AS_IMPLICIT_KEY", "UNEXPECTED_TOKEN"]);

type Reading = { spec: Spec } | { errors: LineError[] };

/** Reads a spec in YAML or JSON: all of it, or nothing. */
export function readSpecFile(text: string): Reading {
  if (text.length > MAX_CHARACTERS)
    return { errors: [{ line: 1, message: `A spec has at most ${MAX_CHARACTERS} characters.` }] };
  const { values, errors, lineOf } = readYamlFile(text, {
    name: "the spec",
    keepAsTyped,
    pitfalls,
  });
  if (errors.length > 0) return { errors: errors.slice(0, MAX_ERRORS) };

  const { value, contradictions } = coerce(values, shapeOf(specSchema));
  const { data: spec, error } = specSchema.safeParse(value, {
    error: ({ input }) => (input === undefined ? "is missing." : undefined),
  });
  const faults = [
    ...(error?.issues ?? []).flatMap((issue) =>
      explainIssue(issue, { values: value, lineOf }, specSchema, "part of a spec"),
    ),
    ...[...contradictions, ...(spec ? checkSpec(spec) : [])].map(({ field, problem }) => ({
      line: lineOf(field.match(/[^.[\]]+/g) ?? []),
      message: `${field} ${problem}`,
    })),
  ];
  return spec && faults.length === 0 ? { spec } : { errors: byLine(faults).slice(0, MAX_ERRORS) };
}

/** Only bounds and a witness's values are other than text: `then: true` is CEL, and `[1, 2]` are names. */
function keepAsTyped(document: Document): void {
  visit(document, {
    Scalar(place, node, ancestors) {
      const keys = ancestors.filter(isPair).map(({ key }) => String(key));
      const isValue =
        keys[0] === "witnesses"
          ? keys.at(-2) === "values"
          : keys.length === 3 && /^(min|max)$/.test(keys[2]!);
      if (place !== "key" && !isValue && node.value !== null)
        node.value = node.source ?? node.value;
    },
  });
}

/** YAML takes a leading `!` for a tag, and would read `! approved` as `approved`. */
function pitfalls(document: Document, source: string): Placed[] {
  const found: Placed[] = [];
  visit(document, {
    Pair(_place, { key, value }) {
      if (!isScalar(key) || !/^(when|then|statement)$/.test(String(key)) || !key.range) return;
      const [offset, start] = key.range;
      const lineEnd = `${source}\n`.indexOf("\n", start);
      const isMisread =
        (isNode(value) && value.tag !== undefined) ||
        document.errors.some(
          ({ pos: [at], code }) => at >= start && at < lineEnd && QUOTES_HELP.has(code),
        );
      if (isMisread)
        found.push({
          offset,
          message: `${String(key)}: Put all of its text in single quotes. Without them, YAML takes a leading \`!\` or \`"\`, or \`: \`, for its own.`,
        });
    },
  });
  return found;
}
