import { LEDGER_PATH } from "../../contracts/lessons.ts";
import type { Verdict } from "../../contracts/roles/reviewer/contract.ts";
import { inMergeOrder } from "../flow/integration/merge-order.ts";
import { probesOf } from "../flow/integration/probes.ts";
import { capOf } from "../flow/jobs/budget.ts";
import { currentReview, repoOf } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import { currentName } from "../flow/reach/sites.ts";
import { minorConcerns } from "../flow/review/rounds.ts";
import type { PlanPull, Work } from "../flow/work-state.ts";
import { fillTemplate } from "./conventions.ts";
import { flaggedDocs } from "./docs.ts";
import { dollars, reference } from "./links.ts";
import { blocks, bullets, code, fit, inline, prose, section } from "./markdown.ts";
import { matrixView } from "./matrix.ts";
import { criterionView } from "./proposal.ts";
import { qaSection } from "./qa.ts";
import { criteriaTable, placeOf } from "./review.ts";
import { statisticsTable } from "./statistics.ts";
import { gapNote } from "./status.ts";

const START = "<!-- planloom:start -->";
const END = "<!-- planloom:end -->";

/** The description and our section each get half of what GitHub allows. */
const HALF = 32_000;

const APPROVED = {
  spec: "approved the spec.",
  plan: "approved the plan.",
  code: "approved held code before it was pushed.",
  duplicate: "said to go on, although the request looked like a duplicate.",
};

export function pullBody(plan: Plan, work: Work): string {
  const { pullTemplate } = repoOf(plan, work);
  const summary = prose(work.summary ?? plan.planning.rationale ?? "");
  const written = work.wording.body && prose(work.wording.body);
  const description = written ?? (pullTemplate ? fillTemplate(pullTemplate, summary) : summary);
  return withSection(fit(description, work.lastRunUrl, HALF), pullSection(plan, work));
}

/** Replaces the part of a body that we keep up to date, and leaves people's edits to the rest. */
export function withSection(body: string, content: string): string {
  const start = body.lastIndexOf(START);
  const end = body.lastIndexOf(END);
  const ours = blocks(START, content, END);
  return start >= 0 && end > start
    ? body.slice(0, start) + ours + body.slice(end + END.length)
    : blocks(body, ours);
}

export function pullSection(plan: Plan, work: Work): string {
  const request = reference(plan, plan.request.repo, plan.request.number, work.repo);
  if (work.kind === "plan-pull")
    return fit(
      blocks("---", `Planloom built this for ${request}.`, ...report(plan, work)),
      work.lastRunUrl,
      HALF,
    );
  return blocks(
    "---",
    `Implements #${work.issue?.number}, part of ${request}.${work.direct ? "" : " Planloom merges it into the plan branch once it is approved and green."}`,
    work.direct && section("Requirements", matrixView(plan, work)),
  );
}

function report(plan: Plan, work: PlanPull): (string | false)[] {
  const landed = plan.children.filter(
    (child) => child.repo === work.repo && child.end === "landed",
  );
  const verdict = currentReview(work)?.verdict;
  const changes = landed.flatMap(({ pull, title, summary = "" }) =>
    pull
      ? [`#${pull.number} **${inline(title)}** ${inline(summary.split(/\n\s*\n/, 1).join(""))}`]
      : [],
  );
  const minor = minorConcerns([...landed, work]).map(
    (concern) => `${placeOf(concern)}${inline(concern.comment, 500)}`,
  );
  const order = inMergeOrder(plan).map(
    ({ repo, pull }, at) =>
      `${at + 1}. ${repo === work.repo ? "This pull request" : pull ? reference(plan, repo, pull.number, work.repo) : currentName(plan, repo)}`,
  );
  const leftOut = plan.descoped.map(
    ({ criterion, rationale, issue }) =>
      `${inline(criterion)}: ${inline(rationale, 500)}${issue ? ` See ${reference(plan, plan.request.repo, issue, work.repo)}.` : ""}`,
  );
  return [
    section("Merge order", order.length > 1 ? order.join("\n") : ""),
    section("Requirements", matrixView(plan, work)),
    section("Changes", bullets(changes)),
    section("Acceptance criteria", verdict ? criteria(verdict, landed) : ""),
    verdict !== undefined && qaSection(work),
    section("Minor concerns, not fixed", bullets(minor)),
    flaggedDocs(plan, work),
    section("Checked after the merge", bullets(probesOf(plan).map(criterionView))),
    section("Left out", bullets(leftOut)),
    section("Decisions", bullets(decisions(plan, work))),
    section("Lessons", lessons(work)),
    gapNote(plan),
    // Until there is a verdict the figures change with every job, and each change would be an edit.
    section("Statistics", verdict ? statisticsTable(plan) : ""),
  ];
}

/** A request with no criteria of its own is shown by those of its children. */
function criteria(verdict: Verdict, landed: readonly Work[]): string {
  const per_criterion = landed.flatMap(
    (child) => currentReview(child)?.verdict.per_criterion ?? [],
  );
  return criteriaTable(verdict) || criteriaTable({ ...verdict, per_criterion });
}

function decisions(plan: Plan, { repo }: Work): string[] {
  const { questions, directions, approvals = [], allowed, raised } = plan;
  const paths = allowed[repo] ?? [];
  const cap = capOf(plan);
  const lines = [
    ...questions.map(
      ({ text, answer }) =>
        answer && `${inline(text)} **${inline(answer.author)}:** ${inline(answer.text, 1000)}`,
    ),
    ...directions.map(
      ({ text, author }) => `**${inline(author)}** changed the plan: ${inline(text, 1000)}`,
    ),
    ...approvals.map(({ author, of }) => `**${inline(author)}** ${APPROVED[of]}`),
    paths.length > 0 && `Agents were allowed to change ${paths.map(code).join(", ")}.`,
    raised.usd > 0 && `The cap on spending was raised to ${dollars(cap.usd)}.`,
    raised.minutes > 0 && `The cap on runner minutes was raised to ${Math.round(cap.minutes)}.`,
  ];
  return [...new Set(lines.filter((line) => typeof line === "string"))];
}

function lessons({ ledger }: Work): string {
  if (!ledger?.written.length) return "";
  return blocks(
    ledger.refusal
      ? `${code(LEDGER_PATH)} could not be written, so add these by hand. ${inline(ledger.refusal)}`
      : `Added to ${code(LEDGER_PATH)}, where you can reword or delete them before you merge:`,
    bullets([...new Set(ledger.written.map(({ rule }) => rule))]),
  );
}
