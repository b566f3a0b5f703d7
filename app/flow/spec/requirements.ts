import { requirementIdIn, type Requirement } from "../../../contracts/spec/spec.ts";
import type { Task } from "../../../contracts/task.ts";
import type { Item, Plan } from "../plan.ts";
import { bindingSpec } from "./state.ts";

/** A child answers for those that it verifies, and anything else for them all. */
export function requirementsOf(plan: Plan, item: Item): Requirement[] {
  const all = bindingSpec(plan)?.requirements ?? [];
  if (item.kind !== "child") return all;
  const own = item.planned.verifies?.map(requirementIdIn);
  return all.filter(({ id }) => own?.includes(id));
}

export function specFieldsFor(plan: Plan, item: Item): Partial<Task> {
  const spec = bindingSpec(plan);
  if (!spec) return {};
  const { glossary, inputs, outputs } = spec;
  return { requirements: requirementsOf(plan, item), glossary, inputs, outputs };
}
