import {
  variablesOf,
  type Requirement,
  type Spec,
  type Variable,
} from "../../../contracts/spec/spec.ts";
import type { Plan } from "../plan.ts";
import { digest } from "../show.ts";
import { bindingSpec } from "./state.ts";

/** A digest of what each requirement means, by id. */
export type Meanings = Record<string, string>;

export function meaningsOf(plan: Plan, requirements: readonly Requirement[]): Meanings {
  const spec = bindingSpec(plan);
  if (!spec) return {};
  const scope = variablesOf(spec);
  return Object.fromEntries(requirements.map((one) => [one.id, meaningOf(spec, scope, one)]));
}

/** The ids that were added, removed or given another meaning. */
export function changedBetween(before: Meanings, after: Meanings): string[] {
  return Object.keys({ ...before, ...after }).filter((id) => before[id] !== after[id]);
}

/** A requirement also changes with the variables and the terms that it uses. */
function meaningOf(
  spec: Spec,
  scope: ReadonlyMap<string, Variable>,
  { statement, when = "", then, verify }: Requirement,
): string {
  const names = new Set(`${when} ${then}`.match(/\w+/g));
  const variables = [...names.intersection(scope)].map((name) => {
    const { type, min, max, values } = scope.get(name)!;
    return [name, type, min, max, values?.toSorted()].join();
  });
  const words = `${statement} ${when} ${then}`.toLowerCase();
  const terms = Object.entries(spec.glossary)
    .filter(([term]) => words.includes(term.toLowerCase()))
    .map((entry) => entry.join());
  return digest([statement, when, then, verify, variables.toSorted(), terms.toSorted()]);
}
