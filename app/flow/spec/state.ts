import type { SpecDefect } from "../../../contracts/roles/implementer/spec.ts";
import { diffSpecs, isUnchanged } from "../../../contracts/spec/diff.ts";
import type { SpecFinding } from "../../../contracts/spec/finding.ts";
import type { Spec } from "../../../contracts/spec/spec.ts";
import type { Order, Plan, Showing } from "../plan.ts";

/** The spec of a spec-first plan. */
export interface SpecRecord {
  /** The latest version that a person has approved, or that amends such a one within its scope. */
  binding?: { version: number; spec: Spec };
  /** All that the drafter has made, oldest first. */
  versions?: SpecVersion[];
}

export interface SpecVersion {
  version: number;
  /** The version that it was made from. */
  parent?: number;
  spec: Spec;
  /** What the drafter says that it assumed or changed. */
  summary?: string;
  /** The solver's findings, once it has answered. */
  solved?: SpecFinding[];
  /** The `prop_test` requirements for which no test can be generated. It comes with `solved`. */
  ungenerated?: string[];
  /** The spec reviewer's, unless it gave no result. */
  reviewed?: SpecFinding[];
  suppressions: Suppression[];
  /** It has been put before a person. */
  shown?: boolean;
  /** How it came to bind, if it ever did. */
  bound?: "approved" | "in-scope";
}

export interface Suppression {
  finding: SpecFinding;
  /** The drafter's. There is none for a finding that was open when a person approved the spec. */
  reason?: string;
  /** Names the finding, and the text of the requirements that it is about. */
  key: string;
  /** A version has bound with it. */
  accepted?: boolean;
}

/** The way from an order to a spec that binds. */
export interface SpecRound {
  /** The version that it has come to. Without one, the drafter starts from the binding spec. */
  draft?: number;
  /** The drafter has answered the order as it now stands. */
  drafted?: boolean;
  revisions: number;
  /** The last revision brought nothing new. */
  stalled?: boolean;
  shown?: Showing;
  settled?: boolean;
}

/** The spec that planning, building and review answer to. */
export function bindingSpec({ spec }: Plan): Spec | undefined {
  return spec?.binding?.spec;
}

/** Every version that has ever bound, oldest first. */
export function boundSpecs({ spec: record }: Plan): Spec[] {
  return (record?.versions ?? []).filter(({ bound }) => bound).map(({ spec }) => spec);
}

export function isSameSpec(one: Spec, other: Spec): boolean {
  return isUnchanged(diffSpecs(one, other));
}

export function versionOf({ spec }: Plan, number: number | undefined): SpecVersion | undefined {
  return spec?.versions?.find(({ version }) => version === number);
}

/** The version that the drafter is to work on next. */
export function draftOf(plan: Plan, round: SpecRound): SpecVersion | undefined {
  return versionOf(plan, round.draft ?? plan.spec?.binding?.version);
}

/** The round under way, which the first order waits for. */
export function roundOf({ planning }: Plan): SpecRound | undefined {
  const round = planning.orders[0]?.spec;
  return round?.settled ? undefined : round;
}

export function defectIn(order: Order | undefined): SpecDefect | undefined {
  return order?.kind === "amend" ? order.specDefect : undefined;
}
