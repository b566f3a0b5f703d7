import type { Verdict } from "../../contracts/roles/reviewer/contract.ts";
import { objectionTo } from "../../contracts/roles/reviewer/requirements.ts";
import type { Requirement } from "../../contracts/spec/spec.ts";
import { currentReview } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import { testPathOf } from "../flow/spec/obligations.ts";
import { ownersOf, requirementsOf } from "../flow/spec/requirements.ts";
import type { Child, Work } from "../flow/work-state.ts";
import { reference } from "./links.ts";
import { bullets, code, inline, table } from "./markdown.ts";

/** What a table may take of a body, which has other things to say. */
const ROOM = 20_000;

/** How much of a statement and how many entries of a cell are shown. No row is ever left out. */
interface Detail {
  words: number;
  entries: number;
}

const DETAILS: readonly Detail[] = [
  { words: 300, entries: 6 },
  { words: 100, entries: 2 },
  { words: 40, entries: 1 },
  { words: 0, entries: 1 },
];

/** Each requirement with its child, code and test, and what this pull request's review made of it. */
export function matrixView(plan: Plan, work: Work): string {
  const verdict = currentReview(work)?.verdict;
  const rows = requirementsOf(plan, work).map((requirement) => {
    const owners = work.kind === "child" ? [work] : ownersOf(plan, requirement.id);
    const test = testPathOf(plan, requirement);
    return {
      requirement,
      children: owners.map((child) => childView(plan, child, work.repo)),
      files: filesOf(requirement, [...owners, ...plan.planPulls], work.repo),
      test: test ? code(test) : requirement.verify === "activation" ? "Probe" : "Review",
      ruling:
        requirement.verify === "activation" ? "After the merge" : rulingOn(requirement.id, verdict),
    };
  });
  const draw = ({ words, entries }: Detail): string =>
    table(
      ["Requirement", "Child", "Code", "Test", "Verdict"],
      rows.map(({ requirement, children, files, test, ruling }) => [
        requirementView(requirement, words),
        cell(children, entries),
        cell(files, entries),
        test,
        ruling,
      ]),
    );
  for (const detail of DETAILS) {
    const drawn = draw(detail);
    if (drawn.length <= ROOM) return drawn;
  }
  return draw({ words: 0, entries: 0 });
}

/** A review's own rulings, with its reasons. */
export function rulingsTable(verdict: Verdict): string {
  const rows = Object.entries(verdict.per_requirement ?? {});
  const limit = Math.min(600, Math.floor(ROOM / rows.length));
  return table(
    ["Requirement", "Verdict", "Rationale"],
    rows.map(([id, row]) => {
      const overruling = row.verdict === "pass" ? objectionTo(id, verdict) : undefined;
      return [
        inline(id),
        rulingOn(id, verdict),
        inline(overruling?.comment ?? row.rationale, limit),
      ];
    }),
  );
}

export function requirementsList(requirements: readonly Requirement[]): string {
  return bullets(requirements.map((one) => requirementView(one, 500)));
}

function requirementView({ id, statement }: Requirement, words: number): string {
  return words > 0 ? `**${inline(id)}** ${inline(statement, words)}` : `**${inline(id)}**`;
}

function rulingOn(id: string, verdict?: Verdict): string {
  const row = verdict?.per_requirement?.[id];
  if (!verdict || !row) return "Not judged yet";
  return row.verdict === "pass" && !objectionTo(id, verdict) ? "Pass" : "**Fail**";
}

/** An only child has no issue of its own. */
function childView(plan: Plan, { repo, issue, title }: Child, here: string): string {
  return issue ? reference(plan, repo, issue.number, here) : inline(title, 40);
}

function filesOf({ id }: Requirement, works: readonly Work[], here: string): string[] {
  const files = works.flatMap(({ repo, trace }) =>
    (trace?.[id] ?? []).map((path) =>
      repo === here ? code(path) : `${inline(repo)} ${code(path)}`,
    ),
  );
  return [...new Set(files)];
}

function cell(entries: readonly string[], most: number): string {
  if (entries.length <= most) return entries.join(", ") || "None";
  const rest = entries.length - most;
  return most > 0 ? `${entries.slice(0, most).join(", ")} and ${rest} more` : `${rest} in all`;
}
