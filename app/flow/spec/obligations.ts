import { LRUCache } from "lru-cache";
import { ancestors } from "../../../contracts/graph.ts";
import { helperPath, nameOf, testPath } from "../../../contracts/spec/skeletons/layout.ts";
import type { TestLayout } from "../../../contracts/spec/skeletons/layout.ts";
import { type Obligation } from "../../../contracts/spec/skeletons/obligation.ts";
import { skeletonWriter } from "../../../contracts/spec/skeletons/skeleton.ts";
import type { Requirement } from "../../../contracts/spec/spec.ts";
import { graphOf, repoOf, required } from "../lookup.ts";
import type { Item, Plan } from "../plan.ts";
import type { Child, Work } from "../work-state.ts";
import { meaningsOf } from "./meaning.ts";
import { ownersOf, requirementsOf } from "./requirements.ts";
import { bindingSpec } from "./state.ts";

/** What proves a requirement, and whose it is to supply. */
export interface Proof {
  owner: Child;
  obligation: Obligation;
  /** Written when it is first read: most callers want only the paths. */
  readonly skeleton?: string;
}

/** A skeleton takes a search, and every job of its plan asks for it again. */
const skeletons = new LRUCache<string, { write?: () => string; text?: string }>({ max: 2000 });

/** Where a requirement's property test or benchmark is, if it has one. */
export function testPathOf(plan: Plan, requirement: Requirement): string | undefined {
  return proofOf(plan, requirement)?.obligation.path;
}

export function obligationsOf(plan: Plan, work: Work): Obligation[] | undefined {
  const owed = proofsOwedBy(plan, work).map(({ obligation }) => obligation);
  return owed.length > 0 ? owed : undefined;
}

/** What the Action writes into the checkout for the implementer. `null` removes a file. */
export function skeletonsFor(plan: Plan, work: Work): Record<string, string | null> | undefined {
  const files = [
    ...[...(work.revision?.tests?.retired ?? []), ...outdatedFor(plan, work)].map(
      (path) => [path, null] as const,
    ),
    ...generatedIn(proofsOwedBy(plan, work)),
  ];
  return files.length > 0 ? Object.fromEntries(files) : undefined;
}

/** The generated tests of other children, as patterns of paths that this item's job may not change. */
export function frozenFor(plan: Plan, item: Item): string[] {
  if (item.kind !== "child") return [];
  const others = proofsIn(plan, item.repo).filter(({ owner }) => owner !== item);
  const outdated = outdatedFor(plan, item);
  return others.flatMap(({ obligation: { kind, path = "" } }) =>
    kind === "generated_test" && !outdated.includes(path) ? `/${path}` : [],
  );
}

/**
 * The tests that landed under an earlier version. They may fail a child that follows the present
 * one, and the plan PR writes them anew only once every child has landed.
 */
function outdatedFor(plan: Plan, work: Work): string[] {
  const layout = repoOf(plan, work).testLayout;
  if (work.kind !== "child" || work.direct || !layout || layout.runner === "none") return [];
  const now = meaningsOf(plan, bindingSpec(plan)?.requirements ?? []);
  const landed = landedIn(plan, work.repo).map(({ heldTo = {} }) => heldTo);
  return [...new Set(landed.flatMap(Object.keys))]
    .filter((id) => !landed.some((heldTo) => id in now && heldTo[id] === now[id]))
    .filter((id) => ownersOf(plan, id).every(({ end }) => end))
    .map((id) => testPath(layout, `${prefixOf(plan, work.repo)}${nameOf(id)}`));
}

export function landedIn(plan: Plan, repo: string): Child[] {
  return plan.children.filter((child) => child.repo === repo && child.end === "landed");
}

export function generatedIn(proofs: readonly Proof[]): [string, string][] {
  return proofs.flatMap(({ obligation: { path }, skeleton }): [string, string][] =>
    path && skeleton ? [[path, skeleton]] : [],
  );
}

/** A plan PR answers for all that its children did, which is how it takes up a late amendment. */
export function proofsOwedBy(plan: Plan, work: Work): Proof[] {
  if (work.kind !== "child") return proofsIn(plan, work.repo);
  return requirementsOf(plan, work)
    .flatMap((requirement) => proofOf(plan, requirement) ?? [])
    .filter(({ owner }) => owner === work);
}

export function proofsIn(plan: Plan, repo: string): Proof[] {
  return (bindingSpec(plan)?.requirements ?? [])
    .flatMap((requirement) => proofOf(plan, requirement) ?? [])
    .filter(({ owner }) => owner.repo === repo);
}

function proofOf(plan: Plan, requirement: Requirement): Proof | undefined {
  const { id, verify } = requirement;
  const owner = (verify === "prop_test" || verify === "benchmark") && ownerOf(plan, id);
  const layout = owner && repoOf(plan, owner).testLayout;
  if (!owner || !layout) return undefined;
  const name = `${prefixOf(plan, owner.repo)}${nameOf(id)}`;
  const proof = (
    rest: Omit<Obligation, "requirement">,
    write?: () => string | undefined,
  ): Proof => ({
    owner,
    obligation: { requirement: id, ...rest },
    get skeleton() {
      return write?.();
    },
  });
  if (verify === "benchmark")
    return proof({ kind: "benchmark", path: testPath(layout, `${name}_bench`) });
  if (layout.runner === "none") return proof({ kind: "untested" });
  const skeleton = skeletonOf(plan, requirement, layout, name);
  if (!skeleton) return proof({ kind: "own_test", path: testPath(layout, `${name}_own`) });
  const [path, helper] = [testPath(layout, name), helperPath(layout, name)];
  return proof({ kind: "generated_test", path, helper }, skeleton);
}

/** Of several children that verify a requirement, only the last to be built can pass its test. */
function ownerOf(plan: Plan, id: string): Child | undefined {
  const verifiers = ownersOf(plan, id);
  const below = verifiers.flatMap((child) => ancestors(graphOf(plan.children), child.id));
  return verifiers.findLast((child) => !below.includes(child.id));
}

/** Begins the names of this plan's files, and of no other plan's. */
export function prefixOf({ request, past }: Plan, repo: string): string {
  const elsewhere = repo === request.repo ? "" : `in${request.repoId}`;
  return `spec_${request.number}${elsewhere}${past.length > 0 ? `v${past.length + 1}` : ""}_`;
}

function skeletonOf(
  plan: Plan,
  requirement: Requirement,
  layout: TestLayout,
  name: string,
): (() => string | undefined) | undefined {
  const { version, spec } = required(plan.spec?.binding, "the binding spec");
  // The spec as it was when these conditions first bound, so that amending others leaves this test alone.
  const first = plan.spec?.versions?.find(
    (one) =>
      one.bound &&
      one.spec.requirements.some(
        ({ when, then }) => when === requirement.when && then === requirement.then,
      ),
  );
  const key = JSON.stringify([plan.id, plan.request.repoId, version, requirement, layout, name]);
  const known = skeletons.get(key) ?? {
    write: skeletonWriter(spec, requirement, layout, name, first?.spec),
  };
  skeletons.set(key, known);
  return known.write && (() => (known.text ??= known.write?.()));
}
