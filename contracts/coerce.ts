import * as z from "zod";
import type { Finding } from "./role.ts";
import { isRecord, mergeAlternatives, type Shape } from "./shape.ts";
import { fieldPath, messageOf } from "./text.ts";

export const coercion = z.object({
  field: z.string(),
  rule: z.enum([
    "json-string",
    "keyed-object",
    "single-item",
    "wrapped-string",
    "null-field",
    "number-string",
    "enum-spelling",
  ]),
});
export type Coercion = z.infer<typeof coercion>;

type Path = readonly (string | number)[];

interface Notes {
  coercions: Coercion[];
  contradictions: Finding[];
}

/** Rewrites the near misses that models make into what `shape` asks for, and notes each one. */
export function coerce(value: unknown, shape: Shape): Notes & { value: unknown } {
  const notes: Notes = { coercions: [], contradictions: [] };
  return { value: visit(value, shape, [], notes), ...notes };
}

function visit(value: unknown, declared: Shape, path: Path, notes: Notes): unknown {
  const shape = alternativeFor(value, mergeAlternatives(declared));
  switch (shape.type) {
    case "object":
      return asObject(unquote(value, path, notes), shape, path, notes);
    case "array":
      return asList(unquote(value, path, notes), shape.items ?? {}, path, notes);
    case "integer":
    case "number":
      if (typeof value !== "string" || !/^\s*[#-]?\d+(\.\d+)?\s*$/.test(value)) return value;
      note(notes, path, "number-string");
      return Number(value.replace("#", ""));
    default:
      return shape.enum ? asMember(value, shape.enum, path, notes) : value;
  }
}

/** In a "text or object" field, an object with all of its fields is meant as the object. */
function alternativeFor(value: unknown, shape: Shape): Shape {
  if (!shape.anyOf) return shape;
  const asRecord = shape.anyOf.find(
    (one) => isRecord(value) && one.required?.every((name) => value[name] != null),
  );
  return asRecord ?? shape.anyOf[0] ?? shape;
}

function unquote(value: unknown, path: Path, notes: Notes): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  try {
    const parsed: unknown = JSON.parse(value);
    note(notes, path, "json-string");
    return parsed;
  } catch (error) {
    // Taken for one item, a broken list would pass as a single garbled string.
    if (/^\s*\[\s*["{]/.test(value)) {
      notes.contradictions.push({
        field: fieldPath(path),
        problem: `is not valid JSON: ${messageOf(error)}. Send a list, not a string.`,
      });
    }
    return value;
  }
}

function asObject(value: unknown, shape: Shape, path: Path, notes: Notes): unknown {
  if (!isRecord(value)) return value;
  const fields = Object.entries(value).flatMap(([name, field]) => {
    if (field === null) {
      note(notes, [...path, name], "null-field");
      return [];
    }
    const declared = shape.properties?.[name] ?? (shape.additionalProperties || {});
    return [[name, visit(field, declared, [...path, name], notes)]];
  });
  return Object.fromEntries(fields);
}

function asList(value: unknown, item: Shape, path: Path, notes: Notes): unknown[] {
  return itemsOf(value, item, path, notes).map((one, index) => {
    const place = [...path, index];
    const wantsText = alternativeFor(one, item).type === "string";
    return visit(wantsText ? unwrapText(one, place, notes) : one, item, place, notes);
  });
}

function itemsOf(value: unknown, item: Shape, path: Path, notes: Notes): unknown[] {
  if (Array.isArray(value)) return value;
  const key = item.naturalKey;
  if (key === undefined || !isRecord(value) || !isKeyed(value)) {
    note(notes, path, "single-item");
    return [value];
  }
  note(notes, path, "keyed-object");
  return Object.entries(value).map(([outer, fields]) => {
    const inner = fields[key] ?? outer;
    if (inner !== outer && JSON.stringify(inner) !== outer) {
      notes.contradictions.push({
        field: fieldPath([...path, outer, key]),
        problem: `is ${JSON.stringify(inner)} but is listed under "${outer}". Send a list, with one ${key} for each item.`,
      });
    }
    return { ...fields, [key]: inner };
  });
}

function isKeyed(value: Record<string, unknown>): value is Record<string, Record<string, unknown>> {
  return Object.values(value).every(isRecord);
}

function unwrapText(value: unknown, path: Path, notes: Notes): unknown {
  const [only, ...others] = isRecord(value) ? Object.values(value).filter((v) => v !== null) : [];
  if (typeof only !== "string" || others.length > 0) return value;
  note(notes, path, "wrapped-string");
  return only;
}

function asMember(value: unknown, members: unknown[], path: Path, notes: Notes): unknown {
  if (typeof value !== "string" || members.includes(value)) return value;
  const member = members.find((one) => typeof one === "string" && plain(one) === plain(value));
  if (member === undefined) return value;
  note(notes, path, "enum-spelling");
  return member;
}

function plain(word: string): string {
  return word.trim().toLowerCase().replace(/[_ ]/g, "-");
}

function note(notes: Notes, path: Path, rule: Coercion["rule"]): void {
  notes.coercions.push({ field: fieldPath(path), rule });
}
