import { posix } from "node:path";
import { LRUCache } from "lru-cache";
import { blobId } from "../../../contracts/change.ts";
import { ancestors } from "../../../contracts/graph.ts";
import { helperPath, nameOf, testPath } from "../../../contracts/spec/skeletons/layout.ts";
import type { TestLayout } from "../../../contracts/spec/skeletons/layout.ts";
import { missingFiles, type Obligation } from "../../../contracts/spec/skeletons/obligation.ts";
import { writeSkeleton } from "../../../contracts/spec/skeletons/skeleton.ts";
import type { Requirement } from "../../../contracts/spec/spec.ts";
import type { Feedback } from "../../../contracts/task.ts";
import { graphOf, repoOf } from "../lookup.ts";
import type { Item, Plan } from "../plan.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Child, Work } from "../work-state.ts";
import { ownersOf } from "./requirements.ts";
import { bindingSpec } from "./state.ts";

/** What the App has seen of a revision's tests. */
export interface TestsSeen {
  /** The commit, and what was asked of it then. */
  key: string;
  unmet: Feedback[];
  /** The files of requirements that are gone. */
  retired: string[];
}

/** What proves a requirement, and whose it is to supply. */
interface Proof {
  owner: Child;
  obligation: Obligation;
  skeleton?: string;
}

/** A skeleton takes a search, and every job of its plan asks for it again. */
const skeletons = new LRUCache<string, { text?: string }>({ max: 2000 });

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
    ...(work.revision?.tests?.retired ?? []).map((path) => [path, null] as const),
    ...generatedIn(proofsOwedBy(plan, work)),
  ];
  return files.length > 0 ? Object.fromEntries(files) : undefined;
}

/** The generated tests of other children, as patterns of paths that this item's job may not change. */
export function frozenFor(plan: Plan, item: Item): string[] {
  if (item.kind !== "child") return [];
  const others = proofsIn(plan, item.repo).filter(({ owner }) => owner !== item);
  return generatedIn(others).map(([path]) => `/${path}`);
}

/** Has the tests of a work's commit looked at, unless they have been. Returns whether it must wait for that. */
export function awaitsTests(turn: Turn, work: Work): boolean {
  const { plan } = turn;
  const { revision } = work;
  const layout = repoOf(plan, work).testLayout;
  if (!layout || !revision || revision.partial || !bindingSpec(plan)) return false;
  const key = keyOf(plan, work);
  if (revision.tests?.key === key) return false;
  const prefix = prefixOf(plan, work.repo);
  const beside = [testPath(layout, prefix), helperPath(layout, prefix)];
  if (!turn.awaits(work, "read-tests"))
    turn.ask(work, "read-tests", { key, commit: revision.head, beside, prefix });
  return true;
}

export const obligationReports: Pick<Reports<Work>, "read-tests"> = {
  "read-tests"({ plan }, work, { key, blobs }) {
    const { revision } = work;
    if (!revision || key !== keyOf(plan, work)) return;
    const owed = proofsOwedBy(plan, work);
    const paths = Object.keys(blobs);
    const retired = retiredAmong(plan, work, paths);
    const problems = [
      ...generatedIn(owed)
        .filter(([path, text]) => blobs[path] !== blobId(Buffer.from(text)))
        .map(([file]) => ({
          file,
          problem: `${file} was not the test that the spec now gives. That test is in your checkout: leave it as it is, and make it pass.`,
        })),
      ...missingFiles(
        owed.map(({ obligation }) => obligation),
        paths,
      ),
      ...retired.map((file) => ({
        file,
        problem: `${file} belongs to no requirement any more, and has been taken out of your checkout. Leave it out.`,
      })),
    ];
    const unmet = problems.map(({ file, problem }): Feedback => ({
      source: "plan",
      comment: problem,
      file,
    }));
    revision.tests = { key, unmet, retired };
  },
};

function keyOf(plan: Plan, work: Work): string {
  const owed = proofsOwedBy(plan, work).map(({ obligation }) => obligation.requirement);
  return [work.revision?.head, plan.spec?.binding?.version, ...owed].join(" ");
}

/** A child removes only what it brought itself, or several would remove the same file. */
function retiredAmong(plan: Plan, work: Work, paths: readonly string[]): string[] {
  const inUse = proofsIn(plan, work.repo).flatMap(({ obligation }) => [
    obligation.path,
    obligation.helper,
  ]);
  const own = work.revision?.own?.change.map(({ path }) => path);
  return paths.filter(
    (path) =>
      !inUse.includes(path) &&
      !inUse.includes(path.slice(0, -posix.extname(path).length)) &&
      (work.kind === "plan-pull" || own?.includes(path)),
  );
}

function generatedIn(proofs: readonly Proof[]): [string, string][] {
  return proofs.flatMap(({ obligation: { path }, skeleton }): [string, string][] =>
    path && skeleton ? [[path, skeleton]] : [],
  );
}

/** A plan PR answers for all that its children did, which is how it takes up a late amendment. */
function proofsOwedBy(plan: Plan, work: Work): Proof[] {
  return proofsIn(plan, work.repo).filter(({ owner }) => work.kind !== "child" || owner === work);
}

function proofsIn(plan: Plan, repo: string): Proof[] {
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
  const proof = (rest: Omit<Obligation, "requirement">, skeleton?: string): Proof => ({
    owner,
    obligation: { requirement: id, ...rest },
    skeleton,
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
function prefixOf({ request, past }: Plan, repo: string): string {
  const elsewhere = repo === request.repo ? "" : `in${request.repoId}`;
  return `spec_${request.number}${elsewhere}${past.length > 0 ? `v${past.length + 1}` : ""}_`;
}

function skeletonOf(
  plan: Plan,
  requirement: Requirement,
  layout: TestLayout,
  name: string,
): string | undefined {
  const { inputs = {}, outputs = {}, witnesses = [] } = bindingSpec(plan) ?? {};
  const given = [{ inputs, outputs, witnesses }, requirement, layout, name] as const;
  const key = JSON.stringify(given);
  const known = skeletons.get(key) ?? { text: writeSkeleton(...given) };
  skeletons.set(key, known);
  return known.text;
}
