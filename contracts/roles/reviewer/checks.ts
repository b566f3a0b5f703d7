import { when, type Finding } from "../../role.ts";
import { oneLine } from "../../text.ts";
import type { Concern, ReviewerTask, Verdict } from "./contract.ts";
import { checkRequirements, failedRequirements } from "./requirements.ts";

type Fixes = ReviewerTask["fixes"];

export function checkVerdict(verdict: Verdict, task?: ReviewerTask): Finding[] {
  const unverified = isUnproved(verdict);
  const unfixed = failedFixes(verdict).length > 0;
  const merges = verdict.decision === "merge";
  return [
    ...(task ? checkCoverage(verdict, task) : []),
    ...checkRequirements(verdict, task),
    ...(task ? checkFixes(verdict, task.fixes) : []),
    ...verdict.concerns.flatMap(({ repo }, at) =>
      when(
        repo !== undefined && task?.repos.includes(repo) === false,
        `concerns[${at}].repo`,
        `is not one of: ${task?.repos.join(", ")}.`,
      ),
    ),
    ...when(
      merges && verdict.concerns.some(stopsMerge),
      "decision",
      'cannot be "merge" beside a blocker, a major concern or a criterion_contradiction. Use "refer-back".',
    ),
    ...when(
      merges && unverifiedCriteria(verdict).length > 0,
      "decision",
      'cannot be "merge" while a criterion is not_verified. Verify it, or use "refer-back".',
    ),
    ...when(
      merges && failedFixes(verdict, task?.fixes).length > 0,
      "decision",
      'cannot be "merge" beside a per_fix row that is not fixed. Use "refer-back".',
    ),
    ...when(
      verdict.decision === "refer-back" && verdict.concerns.length === 0 && !unverified && !unfixed,
      "concerns",
      'is empty. A "refer-back" must say what to fix.',
    ),
  ];
}

/** Minor concerns alone never cost another cycle, even under a refer-back. */
export function approves(verdict: Verdict, fixes?: Fixes): boolean {
  if (failedFixes(verdict, fixes).length > 0) return false;
  if (verdict.decision !== "refer-back") return verdict.decision === "merge";
  return !verdict.concerns.some(stopsMerge) && !isUnproved(verdict);
}

function isUnproved(verdict: Verdict): boolean {
  return unverifiedCriteria(verdict).length > 0 || failedRequirements(verdict).length > 0;
}

export function unverifiedCriteria(verdict: Verdict): Verdict["per_criterion"] {
  return verdict.per_criterion.filter(({ status }) => status === "not_verified");
}

/** With the task's `fixes`, a minor finding that is still open does not count. */
export function failedFixes(verdict: Verdict, fixes: Fixes = []): Verdict["per_fix"] {
  return verdict.per_fix.filter(({ fix, fixed }) => !fixed && fixes[fix - 1]?.severity !== "minor");
}

export function stopsMerge(concern: Concern): boolean {
  return concern.severity !== "minor" || /^criterion.contradiction$/i.test(concern.class ?? "");
}

/** Beside requirements a criterion needs no row, but one that is given still counts. */
function checkCoverage(verdict: Verdict, task: ReviewerTask): Finding[] {
  const expected = new Set(task.acceptance_criteria.map(oneLine));
  const judged = verdict.per_criterion.map(({ criterion }) => oneLine(criterion));
  return [
    ...(task.requirements?.length ? [] : [...expected]).flatMap((criterion) =>
      when(!judged.includes(criterion), "per_criterion", `needs a row for "${criterion}".`),
    ),
    ...judged.flatMap((criterion, at) => {
      const field = `per_criterion[${at}].criterion`;
      return [
        ...when(!expected.has(criterion), field, "is not in the task. Copy the text exactly."),
        ...when(judged.indexOf(criterion) < at, field, "has a row already. Keep one."),
      ];
    }),
  ];
}

/** The rows may be left out altogether, and the fixes then count as not checked. */
function checkFixes({ per_fix: rows }: Verdict, fixes: Fixes): Finding[] {
  if (rows.length === 0) return [];
  const count = fixes.length;
  const judged = rows.map(({ fix }) => fix);
  return [
    ...fixes.flatMap(({ severity }, at) =>
      when(
        severity !== "minor" && !judged.includes(at + 1),
        "per_fix",
        `needs a row for fix ${at + 1}.`,
      ),
    ),
    ...judged.flatMap((fix, at) => [
      ...when(fix > count, `per_fix[${at}].fix`, `is ${fix}, but the task has ${count} fixes.`),
      ...when(judged.indexOf(fix) < at, `per_fix[${at}].fix`, "has a row already. Keep one."),
    ]),
  ];
}
