import * as z from "zod";
import { coerce } from "./coerce.ts";
import { when, type Finding, type Role } from "./role.ts";
import { isRecord } from "./shape.ts";
import type { Task } from "./task.ts";
import { clip } from "./text.ts";
import { submissionShape, validate } from "./validate.ts";

/** The actions that one result may hold. */
export const MOST_ROWS = 10;

/** The dropped rows that are recorded of one result. */
const MOST_DROPPED = 2 * MOST_ROWS;

const excerpt = z.string().overwrite((text) => clip(text, 500));

export const droppedRows = z
  .array(z.object({ row: excerpt, because: excerpt }))
  .overwrite((rows) => rows.slice(0, MOST_DROPPED));
export type DroppedRow = z.infer<typeof droppedRows>[number];

/** For a role's `check`: one finding for each row past the limit, so that only those are dropped. */
export function surplusRows(field: string, rows: readonly unknown[]): Finding[] {
  return rows.flatMap((_, at) =>
    when(at >= MOST_ROWS, `${field}[${at}]`, `is one too many. Send at most ${MOST_ROWS}.`),
  );
}

/** The result without its bad rows. Nothing, if its fault lies outside the role's `lenient` fields. */
export function salvage<RoleTask extends Task, Result>(
  role: Role<RoleTask, Result>,
  payload: unknown,
  task: RoleTask,
): { result: Result; dropped: DroppedRow[] } | undefined {
  const { value } = coerce(payload, submissionShape(role));
  if (!role.lenient || !isRecord(value)) return undefined;
  const dropped: DroppedRow[] = [];
  // A role's own checks run only once the schema holds, so faults come to light in rounds.
  for (let round = 0; round < 4; round += 1) {
    const validation = validate(role, value, task);
    if (validation.ok)
      return { result: validation.result as Result, dropped: droppedRows.parse(dropped) };
    for (const [field, treatment] of Object.entries(role.lenient)) {
      const sent = value[field];
      const isSound = (row: unknown, place: string): boolean => {
        const because = faultsAt(place, validation.findings);
        if (because) dropped.push({ row: asText(row), because });
        return !because;
      };
      if (treatment === "keep-as-text") {
        if (faultsAt(field, validation.findings))
          value[field] = Array.isArray(sent) ? sent.map(asText) : asText(sent);
      } else if (Array.isArray(sent) && !validation.findings.some((one) => one.field === field)) {
        value[field] = sent.filter((row, at) => isSound(row, `${field}[${at}]`));
      } else if (!isSound(sent, field)) {
        delete value[field];
      }
    }
  }
  return undefined;
}

function faultsAt(place: string, findings: readonly Finding[]): string {
  return findings
    .filter(({ field }) => [".", "["].some((next) => `${field}.`.startsWith(place + next)))
    .map(({ field, problem }) => `${field.replace(/^\w+\[\d+\]\.?/, "") || "It"} ${problem}`)
    .join(" ");
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}
