import { applyPatch, Pointer, type Operation } from "rfc6902";
import * as z from "zod";
import type { Finding } from "../role.ts";
import { isRecord, valueAt } from "../shape.ts";
import { fieldPath } from "../text.ts";
import { checkSpec } from "./checks.ts";
import { specSchema, type Spec } from "./spec.ts";

const MOST_OPERATIONS = 500;

/** In characters of JSON. Each `copy` can double a document. */
const LARGEST_DOCUMENT = 200_000;

/** The library steps over these, and would change another place than the one that is named. */
const RESERVED_STEPS = new Set(["__proto__", "constructor", "prototype"]);

const operation = z.object({
  op: z.enum(["add", "remove", "replace", "move", "copy", "test"]),
  path: z.string().describe("A JSON Pointer, such as `/requirements/R2/when`."),
  from: z.string().optional().describe("For `move` and `copy`."),
  // Text comes first, so that coercion leaves every value as it was sent.
  value: z
    .union([
      z.string(),
      z.number(),
      z.boolean(),
      z.record(z.string(), z.unknown()),
      z.array(z.union([z.string(), z.record(z.string(), z.unknown())])),
    ])
    .optional()
    .describe("For `add`, `replace` and `test`."),
});
type Step = z.infer<typeof operation>;

export const specPatch = z.array(operation).max(MOST_OPERATIONS);
export type SpecPatch = z.infer<typeof specPatch>;

export type Patched = { ok: true; spec: Spec } | { ok: false; findings: Finding[] };

/**
 * Applies patches one after another, all or nothing. Each is keyed by the field that holds it, and
 * `whole` is the field to blame for a spec that is malformed once they have all been applied.
 */
export function patchSpec(
  spec: Spec,
  patches: Iterable<readonly [field: string, patch: SpecPatch]>,
  whole: string,
): Patched {
  const document: unknown = JSON.parse(JSON.stringify(spec));
  for (const [field, patch] of patches)
    for (const [at, step] of patch.entries()) {
      const problem = apply(document, step);
      if (problem === undefined) continue;
      const place = `${field}[${at}]`;
      return {
        ok: false,
        findings: [{ field: place, problem: `cannot ${step.op} ${step.path}: ${problem}` }],
      };
    }

  const { data, error } = specSchema.safeParse(document);
  const faults = data ? checkSpec(data) : error.issues.map((issue) => faultOf(issue, document));
  if (data && faults.length === 0) return { ok: true, spec: data };
  const findings = faults.map(({ field, problem }) => ({
    field: whole,
    problem: `would leave the spec malformed: ${field} ${problem}`,
  }));
  return { ok: false, findings };
}

function faultOf({ path, message }: z.core.$ZodIssue, document: unknown): Finding {
  const id = valueAt(document, [...path.slice(0, 2), "id"]);
  const owner = typeof id === "string" ? `of ${id}` : "is wrong";
  return { field: fieldPath(path) || "it", problem: `${owner}: ${message}` };
}

/** Changes the document, or says why it cannot. */
function apply(document: unknown, step: Step): string | undefined {
  const { op } = step;
  const takes = op === "move" || op === "copy" ? "from" : "value";
  if (op !== "remove" && step[takes] === undefined) return `it needs a \`${takes}\`.`;

  const path = locate(document, step.path, op === "add" || takes === "from");
  if (typeof path === "string") return path;
  const from = takes === "from" ? locate(document, step.from ?? "", false) : path;
  if (typeof from === "string") return from;

  const located = { ...step, path: path.toString(), from: from.toString() } as Operation;
  const [error] = applyPatch(document, [located]);
  if (error && op === "test") return `the value there is ${JSON.stringify(path.get(document))}.`;
  if (error) return "nothing can go there.";
  if (op === "copy" && JSON.stringify(document).length > LARGEST_DOCUMENT)
    return "the spec would be too large.";
  return undefined;
}

/** The pointer with an index in place of each id, or why it leads nowhere. */
function locate(document: unknown, written: string, mayBeNew: boolean): Pointer | string {
  if (!written.startsWith("/")) return "a path starts with /, as in /requirements/R2/when.";
  const steps = Pointer.fromJSON(written).tokens.slice(1);
  const pointer = new Pointer();
  let holder = document;
  for (const [at, step] of steps.entries()) {
    if (RESERVED_STEPS.has(step)) return `a path cannot name ${step}. Replace what holds it.`;
    const key = Array.isArray(holder) ? indexIn(holder, step) : step;
    const next = key === undefined ? undefined : valueAt(holder, [key]);
    const isFree = Array.isArray(holder) ? key === String(holder.length) : isRecord(holder);
    const isLast = at === steps.length - 1;
    if (key === undefined || (next === undefined && !(isFree && isLast && mayBeNew))) {
      const hint = isFree && isLast ? " Only `add` makes what is not there." : "";
      return `${new Pointer(["", ...steps.slice(0, at + 1)]).toString()} does not exist.${hint}`;
    }
    pointer.push(key);
    holder = next;
  }
  return pointer;
}

function indexIn(items: readonly unknown[], step: string): string | undefined {
  if (step === "-") return String(items.length);
  if (/^(0|[1-9]\d*)$/.test(step)) return step;
  const at = items.findIndex((item) => valueAt(item, ["id"]) === step);
  return at === -1 ? undefined : String(at);
}
