import { approves } from "../../contracts/roles/reviewer/checks.ts";
import type { Concern, Verdict } from "../../contracts/roles/reviewer/contract.ts";
import { severity } from "../../contracts/task.ts";
import { isFinal } from "../flow/lookup.ts";
import type { Fix, Review, Work } from "../flow/work-state.ts";
import { blocks, bullets, code, fit, inline, prose, section, table } from "./markdown.ts";
import { qaSection } from "./qa.ts";

export interface ConcernView {
  file?: string;
  line?: number;
  /** As a comment on its line, and as it reads in the review's body when the diff lacks that line. */
  onLine: string;
  inBody: string;
}

export interface ReviewView {
  /** What a second App may say. On a PR into the default branch no agent approves. */
  event: "APPROVE" | "REQUEST_CHANGES" | "COMMENT";
  opening: string;
  concerns: ConcernView[];
  closing: string;
  runUrl?: string;
}

const STATUS = {
  verified: "Verified",
  not_verified: "**Not verified**",
  not_applicable: "Not applicable",
};

export function decisionOf(work: Work, verdict: Verdict): string {
  if (approves(verdict)) return "Approved";
  if (verdict.decision === "refer-back" && work.kind === "plan-pull" && work.guest)
    return "Changes needed";
  if (verdict.decision === "rebase") return "Needs a rebase";
  return verdict.decision === "escalate" ? "Needs a person" : "Referred back";
}

export function reviewView(work: Work, { verdict, runUrl, fixes }: Review): ReviewView {
  const concerns = verdict.concerns
    .toSorted((a, b) => severity.options.indexOf(a.severity) - severity.options.indexOf(b.severity))
    .map((concern): ConcernView => {
      const label = `**${concern.severity[0]?.toUpperCase()}${concern.severity.slice(1)}:**`;
      const comment = prose(concern.comment);
      const gap = /^[\p{L}\p{N}]|^`[^`]/u.test(comment) ? " " : "\n\n";
      return {
        file: (concern.repo ?? work.repo) === work.repo ? concern.file : undefined,
        line: concern.line,
        onLine: fit(`${label}${gap}${comment}`, runUrl),
        inBody: `${label} ${placeOf(concern)}`.trimEnd() + gap + comment,
      };
    });
  return {
    event: isFinal(work) ? "COMMENT" : approves(verdict) ? "APPROVE" : "REQUEST_CHANGES",
    opening: blocks(`## ${decisionOf(work, verdict)}`, prose(verdict.rationale)),
    concerns,
    closing: blocks(
      section("What people asked for", fixesTable(fixes, verdict)),
      section("Acceptance criteria", criteriaTable(verdict)),
      qaSection(work),
      runUrl && `[Review job](${runUrl})`,
    ),
    runUrl,
  };
}

export function reviewBody(view: ReviewView, unanchored: readonly ConcernView[]): string {
  const concerns = section("Concerns", bullets(unanchored.map(({ inBody }) => inBody)));
  return fit(blocks(view.opening, concerns, view.closing), view.runUrl);
}

function fixesTable(fixes: readonly Fix[], { per_fix: rows }: Verdict): string {
  return table(
    ["Comment", "Status", "Evidence"],
    fixes.map(({ author, comment }, at) => {
      const row = rows.find(({ fix }) => fix === at + 1);
      return [
        `${inline(author)}: ${inline(comment, 200)}`,
        !row ? "**Not checked**" : row.fixed ? "Fixed" : "**Not fixed**",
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
