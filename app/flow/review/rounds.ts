import { isDeepStrictEqual } from "node:util";
import { approves, stopsMerge } from "../../../contracts/roles/reviewer/checks.ts";
import type { Concern, Verdict } from "../../../contracts/roles/reviewer/contract.ts";
import { covers, distinct, mostSeriousFirst } from "../../../contracts/same-concern.ts";
import type { Attempt } from "../../../contracts/task.ts";
import { currentReview } from "../lookup.ts";
import type { Fix, Work } from "../work-state.ts";

/** A concern that a review raised, followed until a later one finds it fixed. */
export interface Finding {
  /** Marks its thread. */
  id: string;
  /** In the words of the latest review that raised it. */
  concern: Concern;
  /** The pull request on which it has been shown. */
  shownIn?: number;
  /** It is kept until its thread has been resolved. */
  fixed?: boolean;
}

/** What one review made of an earlier one's finding. */
export interface Recheck {
  concern: Concern;
  status: "fixed" | "open" | "unchecked";
  evidence?: string;
}

/** How far a fix elsewhere in its file may move a finding that is then put in other words. */
const DRIFT_LINES = 10;

const KEPT_VERDICTS = 5;

function openFindings({ findings = [] }: Work): Finding[] {
  return findings.filter(({ fixed }) => !fixed);
}

/** Each open finding, with what the implementer said of it. */
export function findingsToCheck(work: Work): Fix[] {
  return openFindings(work).map(({ concern }) => {
    const { comment, severity, file, line } = concern;
    return {
      comment,
      author: "reviewer",
      // A contradicted criterion stops the merge at any severity, so its fix is not optional.
      severity: severity === "minor" && stopsMerge(concern) ? "major" : severity,
      file,
      line,
      reply: replyTo(work, concern)?.body,
    };
  });
}

function replyTo({ history }: Work, concern: Concern): Attempt["replies"][number] | undefined {
  const attempt = history.findLast(({ concerns }) => concerns.some((one) => isAlike(one, concern)));
  return attempt?.replies.find(({ concern: number }) => {
    const answered = attempt.concerns[number - 1];
    return answered && isAlike(answered, concern);
  });
}

type Worded = Pick<Concern, "comment" | "file">;

function isAlike(a: Worded, b: Worded): boolean {
  return a.comment === b.comment && a.file === b.file;
}

function isReworded(earlier: Concern, now: Concern): boolean {
  if (earlier.requirement && !earlier.file && !now.file)
    return earlier.requirement === now.requirement;
  const drift = Math.abs((earlier.line ?? 0) - (now.line ?? 0));
  const moved = { ...now, comment: earlier.comment, file: earlier.file, repo: earlier.repo };
  return drift <= DRIFT_LINES && covers(moved, now);
}

/**
 * Brings the work's findings up to date with a review that was given `fixes` to check. In the
 * verdict that it returns, a serious finding that is not fixed is a concern again, and `per_fix`
 * speaks only of people's comments.
 */
export function recordRound(
  work: Work,
  given: Verdict,
  fixes: readonly Fix[],
  job: string,
): { verdict: Verdict; rechecks: Recheck[] } {
  const fresh = [...given.concerns];
  const standing: Concern[] = [];
  const checked = openFindings(work).map((finding) => {
    const earlier = finding.concern;
    const number = fixes.findIndex((fix) => fix.severity && isAlike(fix, earlier)) + 1;
    const row = given.per_fix.find(({ fix }) => fix === number);
    const repeat =
      fresh.find((now) => isAlike(earlier, now)) ??
      fresh.find((now) => !row?.fixed && isReworded(earlier, now));
    if (repeat) fresh.splice(fresh.indexOf(repeat), 1);
    // A finding keeps its weight until somebody says that it is fixed.
    const isUnfixed = row?.fixed === false;
    if (repeat && !(isUnfixed && stopsMerge(earlier) && !stopsMerge(repeat)))
      finding.concern = repeat;
    if (repeat || (isUnfixed && stopsMerge(earlier))) standing.push(finding.concern);
    const isMet =
      stopsMerge(earlier) && given.per_requirement?.[earlier.requirement ?? ""]?.verdict === "pass";
    const status = repeat || isUnfixed ? "open" : row || isMet ? "fixed" : "unchecked";
    return { finding, status, evidence: repeat && row?.fixed ? undefined : row?.evidence } as const;
  });
  const verdict = {
    ...given,
    concerns: mostSeriousFirst([...standing, ...fresh]),
    per_fix: given.per_fix.filter(({ fix }) => !fixes[fix - 1]?.severity),
  };
  // An agent may send no rows. Its approval then settles what stood in the way of one.
  const isSettled = ({ concern }: Finding): boolean =>
    approves(verdict) && (stopsMerge(concern) || replyTo(work, concern)?.resolved === true);
  for (const { finding, status } of checked)
    finding.fixed = status === "fixed" || (status === "unchecked" && isSettled(finding));
  work.findings = [
    ...(work.findings ?? []),
    ...fresh.map((concern, at) => ({ id: `${job}-finding-${at + 1}`, concern })),
  ];
  const { decision, rationale } = verdict;
  work.verdicts = [...(work.verdicts ?? []), { decision, rationale }].slice(-KEPT_VERDICTS);
  return {
    verdict,
    rechecks: checked.map(({ finding, ...recheck }) => ({ concern: finding.concern, ...recheck })),
  };
}

export function findingOf(work: Work, concern: Concern): Finding | undefined {
  return openFindings(work).find((one) => isDeepStrictEqual(one.concern, concern));
}

/** The findings whose threads on the work's pull request are to be resolved. */
export function fixedThreads({ findings = [], pull }: Work): string[] {
  return findings
    .filter(({ fixed, shownIn, concern }) => fixed && shownIn === pull?.number && concern.line)
    .map(({ id }) => id);
}

export function noteShown(work: Work, { concerns }: Verdict): void {
  work.findings = openFindings(work);
  for (const concern of concerns)
    Object.assign(findingOf(work, concern) ?? {}, { shownIn: work.pull?.number });
}

/** What reviewers and their panels raised as minor in any round, and nobody has fixed. */
export function minorConcerns(works: readonly Work[]): Concern[] {
  const minor = works
    .flatMap((work) =>
      // A plan that an earlier version stored has only its last verdict.
      work.findings
        ? openFindings(work).map(({ concern }) => concern)
        : (currentReview(work)?.verdict.concerns ?? []),
    )
    .filter((concern) => !stopsMerge(concern));
  return distinct(minor);
}
