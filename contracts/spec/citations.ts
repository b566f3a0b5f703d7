import { text } from "../fields.ts";
import { when, type Finding } from "../role.ts";
import type { Task } from "../task.ts";
import { requirementIdIn } from "./spec.ts";

/** A field in which an agent names a requirement. */
export const citation = text("A requirement's id.").overwrite(requirementIdIn);

export function requirementIds(task: Task): string[] {
  return (task.requirements ?? []).map(({ id }) => id);
}

export function checkCited(id: string, field: string, task: Task): Finding[] {
  const known = requirementIds(task);
  return when(
    !known.includes(id),
    field,
    known.length === 0
      ? `names ${id}, but the task has no requirements. Leave it out.`
      : `names ${id}, an unknown requirement. The task has: ${known.join(", ")}.`,
  );
}

export function checkAllCited(ids: readonly string[], field: string, task: Task): Finding[] {
  const missing = requirementIds(task).filter((id) => !ids.includes(id));
  return when(missing.length > 0, field, `needs an entry for ${missing.join(", ")}.`);
}

/** With no spec the field means nothing, and whatever an agent puts there does no harm. */
export function checkConcernsCite(
  concerns: readonly { requirement?: string }[],
  field: string,
  task?: Task,
): Finding[] {
  if (!task?.requirements?.length) return [];
  return concerns.flatMap(({ requirement: id }, at) =>
    id === undefined ? [] : checkCited(id, `${field}[${at}].requirement`, task),
  );
}
