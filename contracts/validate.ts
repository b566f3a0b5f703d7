import type * as z from "zod";
import { coerce, type Coercion } from "./coerce.ts";
import {
  asked,
  isQuestion,
  when,
  type Asked,
  type Checkout,
  type Finding,
  type Role,
} from "./role.ts";
import { isRecord, mergeAlternatives, shapeOf, type Shape } from "./shape.ts";
import type { Task } from "./task.ts";
import { fieldPath, messageOf } from "./text.ts";

export type Validation<Result> =
  | { ok: true; result: Result | Asked; coercions: Coercion[] }
  | { ok: false; findings: Finding[] };

const APP_OWNED =
  /^((head_|base_)?branch(es|_name)?|pr_(url|number)s?|commit(_sha|_id)?s?|(head_)?sha|priority|spec_id)$/;

/** The JSON Schema of a role's `submit_result` tool. */
export function submissionShape(role: Role): Shape {
  const shape = shapeOf(role.result);
  return role.mayAsk ? mergeAlternatives({ anyOf: [shape, shapeOf(asked)] }) : shape;
}

/**
 * Turns whatever an agent sent, as a value or as JSON text, into the role's canonical result, or
 * into every reason why not.
 */
export function validate<RoleTask extends Task, Result>(
  role: Role<RoleTask, Result>,
  payload: unknown,
  task?: RoleTask,
  checkout?: Checkout,
): Validation<Result> {
  const malformed = typeof payload === "string" ? syntaxErrorIn(payload) : undefined;
  if (malformed)
    return { ok: false, findings: [{ field: "", problem: `is not valid JSON: ${malformed}` }] };

  const sent: unknown = typeof payload === "string" ? JSON.parse(payload) : payload;
  const { value, coercions, contradictions } = coerce(sent, submissionShape(role));
  const findings = [...contradictions, ...ownedFields(value, submissionShape(role), [])];
  // A role whose own result has a `question` asks beside that result, not in place of it.
  const asks = isQuestion(value) && !shapeOf(role.result).properties?.["question"];
  if (asks && !role.mayAsk)
    return {
      ok: false,
      findings: [
        { field: "question", problem: `The ${role.name} cannot ask one. Send its result.` },
      ],
    };
  const schema: z.ZodType<Result | Asked> = asks ? asked : role.result;
  const parsed = schema.safeParse(value, { error: sayWhatIsMissing });

  if (!parsed.success) {
    return {
      ok: false,
      findings: [...findings, ...parsed.error.issues.flatMap((issue) => findingsOf(issue, []))],
    };
  }
  const result = parsed.data;
  findings.push(
    ...(asks ? askedAndAnswered(role, value) : role.check(result as Result, task, checkout)),
  );
  return findings.length > 0 ? { ok: false, findings } : { ok: true, result, coercions };
}

export function rejectionMessage(findings: readonly Finding[]): string {
  const lines = findings.map(({ field, problem }) => `- ${field || "result"}: ${problem}`);
  return ["The result was rejected:", ...lines].join("\n");
}

function syntaxErrorIn(json: string): string | undefined {
  try {
    JSON.parse(json);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function ownedFields(
  value: unknown,
  shape: Shape | undefined,
  path: (string | number)[],
): Finding[] {
  // The keys of a map are the agent's own words: a spec may well have an input named `priority`.
  if ([shape, ...(shape?.anyOf ?? [])].some((one) => one?.propertyNames)) return [];
  if (Array.isArray(value))
    return value.flatMap((item, at) => ownedFields(item, shape?.items, [...path, at]));
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([name, field]) => [
    ...when(APP_OWNED.test(name), fieldPath([...path, name]), "Planloom sets this. Leave it out."),
    ...ownedFields(field, shape?.properties?.[name], [...path, name]),
  ]);
}

function askedAndAnswered(role: Role, value: unknown): Finding[] {
  const { required = [], properties = {} } = shapeOf(role.result);
  const sent = (name: string): boolean => isRecord(value) && name in value;
  const complete = required.length > 0 ? required.every(sent) : Object.keys(properties).some(sent);
  return when(complete, "question", "Send either a question or a result, not both.");
}

function sayWhatIsMissing(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== "invalid_type" || issue.input !== undefined) return undefined;
  return `is missing. Send it as ${/^[aeiou]/.test(issue.expected) ? "an" : "a"} ${issue.expected}.`;
}

/** Of a union's alternatives, only one of the type that was sent can say what to correct. */
function findingsOf(issue: z.core.$ZodIssue, above: readonly PropertyKey[]): Finding[] {
  const path = [...above, ...issue.path];
  const meant =
    issue.code === "invalid_union"
      ? issue.errors.findLast((issues) =>
          issues.every((one) => one.code !== "invalid_type" || one.path.length > 0),
        )
      : undefined;
  return (
    meant?.flatMap((one) => findingsOf(one, path)) ?? [
      { field: fieldPath(path), problem: issue.message },
    ]
  );
}
