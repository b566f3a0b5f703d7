import { approves, stopsMerge } from "../../contracts/roles/reviewer/checks.ts";
import type { Concern, Verdict } from "../../contracts/roles/reviewer/contract.ts";
import { covers, mostSeriousFirst } from "../../contracts/same-concern.ts";
import { isFinal } from "../flow/lookup.ts";
import { hasGap, passes } from "../flow/review/coverage.ts";
import { findingOf, fixedThreads, type Recheck } from "../flow/review/rounds.ts";
import type { Fix, Review, Work } from "../flow/work-state.ts";
import { AFTER_GAP, coverageView } from "./coverage.ts";
import { blocks, bullets, code, fit, inline, prose, section, table } from "./markdown.ts";
import { rulingsTable } from "./matrix.ts";
import { qaSection } from "./qa.ts";

export interface ConcernView {
  file?: string;
  line?: number;
  /** Marks its thread, for a later round to find. */
  key?: string;
  /** As a comment on its line, and as it reads in the review's body when the diff lacks that line. */
  onLine: string;
  inBody: string;
  /** Its place in the order, when the whole of it is on its line. */
  brief?: string;
}

export interface ReviewView {
  /** What a second App may say. On a PR into the default branch no agent approves. */
  event: "APPROVE" | "REQUEST_CHANGES" | "COMMENT";
  opening: string;
  concerns: ConcernView[];
  closing: string;
  /** The keys of the threads whose findings have been fixed. */
  fixed?: string[];
  runUrl?: string;
}

const STATUS = {
  verified: "Verified",
  not_verified: "**Not verified**",
  not_applicable: "Not applicable",
};

const RECHECKED = { fixed: "Fixed", open: "**Not fixed**", unchecked: "**Not checked**" };

export function decisionOf(work: Work, review: Review): string {
  const { verdict, acceptedBy } = review;
  if (acceptedBy) return `Accepted by ${acceptedBy} despite a gap`;
  if (approves(verdict)) return hasGap(review) ? "Incomplete" : "Approved";
  if (verdict.decision === "refer-back" && work.kind === "plan-pull" && work.guest)
    return "Changes needed";
  if (verdict.decision === "rebase") return "Needs a rebase";
  return verdict.decision === "escalate" ? "Needs a person" : "Referred back";
}

export function reviewView(work: Work, review: Review): ReviewView {
  const { verdict, runUrl, fixes, rechecks = [] } = review;
  const concerns = mostSeriousFirst(verdict.concerns).map((one) => concernView(work, review, one));
  return {
    event: eventOf(work, review),
    opening: blocks(
      `## ${decisionOf(work, review)}`,
      prose(verdict.rationale),
      coverageView(review),
      approves(verdict) && !passes(review) && nextAfterGap(work),
    ),
    fixed: fixedThreads(work),
    concerns,
    closing: blocks(
      section("Earlier findings", rechecksTable(rechecks)),
      section("What people asked for", fixesTable(fixes, verdict)),
      section("Requirements", rulingsTable(verdict)),
      section("Acceptance criteria", criteriaTable(verdict)),
      qaSection(work),
      runUrl && `[Review job](${runUrl})`,
    ),
    runUrl,
  };
}

function nextAfterGap(work: Work): string {
  return work.kind === "plan-pull" && work.guest
    ? "**Next:** comment `/review` to have it reviewed again."
    : `**Next:** ${AFTER_GAP}`;
}

function eventOf(work: Work, review: Review): ReviewView["event"] {
  if (isFinal(work)) return "COMMENT";
  if (passes(review)) return "APPROVE";
  return approves(review.verdict) ? "COMMENT" : "REQUEST_CHANGES";
}

function concernView(work: Work, { panel, runUrl }: Review, concern: Concern): ConcernView {
  const finding = findingOf(work, concern);
  const isRepeat = finding?.shownIn !== undefined && finding.shownIn === work.pull?.number;
  const isUnverified = panel?.findings.some(
    (one) => one.standing === "unverified" && covers(one, concern),
  );
  const words = [
    `${concern.severity[0]?.toUpperCase()}${concern.severity.slice(1)}`,
    isUnverified && "unverified",
    isRepeat && "still open",
  ];
  const label = `**${words.filter(Boolean).join(", ")}:**`;
  const comment = prose(concern.comment);
  const gap = /^[\p{L}\p{N}]|^`[^`]/u.test(comment) ? " " : "\n\n";
  const isOwn = (concern.repo ?? work.repo) === work.repo;
  return {
    // It has its thread already.
    file: isOwn && !isRepeat ? concern.file : undefined,
    line: concern.line,
    key: finding?.id,
    onLine: fit(`${label}${gap}${comment}`, runUrl),
    inBody: `${label} ${placeOf(concern)}`.trimEnd() + gap + comment,
    brief: `${label} ${placeOf(concern)}${inline(concern.comment, 100)}`,
  };
}

function rechecksTable(rechecks: readonly Recheck[]): string {
  return table(
    ["Finding", "Status", "Evidence"],
    rechecks
      // A minor one waits on the plan PR, and is news only once it is fixed.
      .filter(({ concern, status }) => stopsMerge(concern) || status === "fixed")
      .map(({ concern, status, evidence = "" }) => [
        `${placeOf(concern)}${inline(concern.comment, 100)}`,
        RECHECKED[status],
        inline(evidence, 600),
      ]),
  );
}

export function reviewBody(view: ReviewView, unanchored: readonly ConcernView[]): string {
  const lines = view.concerns.flatMap((one) => {
    if (unanchored.includes(one)) return [one.inBody];
    // GitHub orders threads by file, so only the body can say which comes first.
    return one.brief && view.concerns.length > 1 ? [one.brief] : [];
  });
  const concerns = section("Concerns", bullets(lines));
  return fit(blocks(view.opening, concerns, view.closing), view.runUrl);
}

function fixesTable(fixes: readonly Fix[], { per_fix: rows }: Verdict): string {
  return table(
    ["Comment", "Status", "Evidence"],
    fixes.map(({ author, comment }, at) => {
      const row = rows.find(({ fix }) => fix === at + 1);
      return [
        `${inline(author)}: ${inline(comment, 200)}`,
        RECHECKED[!row ? "unchecked" : row.fixed ? "fixed" : "open"],
        inline(row?.evidence ?? "", 600),
      ];
    }),
  );
}

export function criteriaTable({ per_criterion }: Verdict): string {
  return table(
    ["Criterion", "Status", "Evidence"],
    per_criterion.map(({ criterion, status, evidence }) => [
      inline(criterion),
      STATUS[status],
      inline(evidence, 600),
    ]),
  );
}

export function placeOf({ repo, file, line }: Concern): string {
  return file ? `${repo ? `${inline(repo)} ` : ""}${code(line ? `${file}:${line}` : file)} ` : "";
}
