import type { Spec } from "../../../contracts/spec/spec.ts";
import type { Plan } from "../plan.ts";

/** The spec of a spec-first plan. */
export interface SpecRecord {
  /** The latest version that a person has approved, or that amends such a one within its scope. */
  binding?: { version: number; spec: Spec };
}

/** The spec that planning, building and review answer to. */
export function bindingSpec({ spec }: Plan): Spec | undefined {
  return spec?.binding?.spec;
}
