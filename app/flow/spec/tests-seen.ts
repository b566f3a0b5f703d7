import { posix } from "node:path";
import { helperPath, testPath } from "../../../contracts/spec/skeletons/layout.ts";
import { missingFiles } from "../../../contracts/spec/skeletons/obligation.ts";
import type { Feedback } from "../../../contracts/task.ts";
import { repoOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";
import { meaningsOf } from "./meaning.ts";
import { landedIn, prefixOf, proofsIn, proofsOwedBy, testOrderFor } from "./obligations.ts";
import { requirementsToJudge } from "./requirements.ts";
import { bindingSpec } from "./state.ts";

/** What the App has seen of a revision's tests. */
export interface TestsSeen {
  /** The commit, and what was asked of it then. */
  key: string;
  unmet: Feedback[];
  /** The files of requirements that are gone. */
  retired: string[];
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
    turn.ask(work, "read-tests", {
      key,
      commit: revision.head,
      beside,
      prefix,
      tests: testOrderFor(plan, work),
    });
  return true;
}

export const obligationReports: Pick<Reports<Work>, "read-tests"> = {
  "read-tests"({ plan }, work, { key, paths, differing }) {
    const { revision } = work;
    if (!revision || key !== keyOf(plan, work)) return;
    const owed = proofsOwedBy(plan, work);
    const retired = retiredAmong(plan, work, paths);
    const problems = [
      ...differing.map((file) => ({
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
    // The plan PR has brought the landed children's tests up to date.
    if (work.kind === "plan-pull" && unmet.length === 0)
      for (const child of landedIn(plan, work.repo))
        child.heldTo = meaningsOf(plan, requirementsToJudge(plan, child));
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
