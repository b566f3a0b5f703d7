import { ancestors } from "../../../contracts/graph.ts";
import { verifiedBy } from "../../../contracts/roles/planner/requirements.ts";
import { helperPath, nameOf, testPath } from "../../../contracts/spec/skeletons/layout.ts";
import type { TestLayout } from "../../../contracts/spec/skeletons/layout.ts";
import { type Obligation } from "../../../contracts/spec/skeletons/obligation.ts";
import type { TestOrder } from "../../../contracts/spec/skeletons/order.ts";
import type { Requirement } from "../../../contracts/spec/spec.ts";
import { graphOf, repoOf } from "../lookup.ts";
import type { Item, Plan } from "../plan.ts";
import type { Child, Work } from "../work-state.ts";
import { meaningsOf } from "./meaning.ts";
import { ownersOf, requirementsOf } from "./requirements.ts";
import { bindingSpec, boundSpecs, versionOf } from "./state.ts";

/** What proves a requirement, and whose it is to supply. */
export interface Proof {
  owner: Child;
  obligation: Obligation;
}

/** Where a requirement's property test or benchmark is, if it has one. */
export function testPathOf(plan: Plan, requirement: Requirement): string | undefined {
  return proofOf(plan, requirement)?.obligation.path;
}

export function obligationsOf(plan: Plan, work: Work): Obligation[] | undefined {
  const owed = proofsOwedBy(plan, work).map(({ obligation }) => obligation);
  return owed.length > 0 ? owed : undefined;
}

/** The generated tests that a work must have. An effect writes them, since that takes long. */
export function testOrderFor(plan: Plan, work: Work): TestOrder | undefined {
  const [spec, layout] = [bindingSpec(plan), repoOf(plan, work).testLayout];
  const ids = proofsOwedBy(plan, work).flatMap(({ obligation: { kind, requirement } }) =>
    kind === "generated_test" ? requirement : [],
  );
  if (!spec || !layout || ids.length === 0) return undefined;
  const names = Object.fromEntries(ids.map((id) => [id, testName(plan, work.repo, id)]));
  return { spec, bound: boundSpecs(plan), layout, names };
}

/** The files that the Action takes out of the checkout for the implementer. */
export function removalsFor(plan: Plan, work: Work): Record<string, null> | undefined {
  const paths = [...(work.revision?.tests?.retired ?? []), ...outdatedFor(plan, work)];
  return paths.length > 0 ? Object.fromEntries(paths.map((path) => [path, null])) : undefined;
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
  if (work.kind !== "child" || !layout || layout.runner === "none") return [];
  if (work.direct) return supersededIn(plan, work.repo, layout);
  const now = meaningsOf(plan, bindingSpec(plan)?.requirements ?? []);
  const landed = landedIn(plan, work.repo).map(({ heldTo = {} }) => heldTo);
  return [...new Set(landed.flatMap(Object.keys))]
    .filter((id) => !landed.some((heldTo) => id in now && heldTo[id] === now[id]))
    .filter((id) => ownersOf(plan, id).every(({ end }) => end))
    .map((id) => testPath(layout, testName(plan, work.repo, id)));
}

/** With no plan PR to write them anew, all files of a merged requirement go once it has changed. */
function supersededIn(plan: Plan, repo: string, layout: TestLayout): string[] {
  const ids = new Set(landedIn(plan, repo).flatMap(({ heldTo = {} }) => Object.keys(heldTo)));
  return [...ids]
    .flatMap((id) => namesOf(plan, repo, id).slice(0, -1))
    .flatMap((name) => [
      ...[name, `${name}_own`, `${name}_bench`].map((one) => testPath(layout, one)),
      helperPath(layout, name),
    ]);
}

export function landedIn(plan: Plan, repo: string): Child[] {
  return plan.children.filter((child) => child.repo === repo && child.end === "landed");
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
  const name = testName(plan, owner.repo, id);
  const proof = (rest: Omit<Obligation, "requirement">): Proof => ({
    owner,
    obligation: { requirement: id, ...rest },
  });
  if (verify === "benchmark")
    return proof({ kind: "benchmark", path: testPath(layout, `${name}_bench`) });
  if (layout.runner === "none") return proof({ kind: "untested" });
  if (versionOf(plan, plan.spec?.binding?.version)?.ungenerated?.includes(id))
    return proof({ kind: "own_test", path: testPath(layout, `${name}_own`) });
  const [path, helper] = [testPath(layout, name), helperPath(layout, name)];
  return proof({ kind: "generated_test", path, helper });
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

function testName(plan: Plan, repo: string, id: string): string {
  return namesOf(plan, repo, id).at(-1)!;
}

/**
 * The names that a requirement's files have had, oldest first. Those that replace merged ones take a
 * new name, or one child's removing the old would conflict with another's writing the new.
 */
function namesOf(plan: Plan, repo: string, id: string): string[] {
  const first = `${prefixOf(plan, repo)}${nameOf(id)}`;
  const released = landedIn(plan, repo).filter(
    ({ direct, heldTo = {}, planned }) =>
      direct && Object.hasOwn(heldTo, id) && !verifiedBy(planned).includes(id),
  );
  return [first, ...released.map((_, at) => `${first}_v${at + 2}`)];
}
