import { count } from "../../contracts/text.ts";
import { inMergeOrder } from "../flow/integration/merge-order.ts";
import { probesOf } from "../flow/integration/probes.ts";
import { currentReview, repoOf } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import { currentName } from "../flow/reach/sites.ts";
import { minorConcerns } from "../flow/review/rounds.ts";
import type { PlanPull, Work } from "../flow/work-state.ts";
import { fillTemplate } from "./conventions.ts";
import { dollars, reference } from "./links.ts";
import { blocks, bullets, fit, inline, prose, section } from "./markdown.ts";
import { criterionView } from "./proposal.ts";
import { criteriaTable, placeOf } from "./review.ts";
import { gapNote } from "./status.ts";

const START = "<!-- planloom:start -->";
const END = "<!-- planloom:end -->";

/** The description and our section each get half of what GitHub allows. */
const HALF = 32_000;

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
  );
}

function report(plan: Plan, work: PlanPull): (string | false)[] {
  const landed = plan.children.filter(
    (child) => child.repo === work.repo && child.end === "landed",
  );
  const verdict = currentReview(work)?.verdict;
  const changes = landed.flatMap(({ pull, title }) =>
    pull ? [`#${pull.number} ${inline(title)}`] : [],
  );
  const minor = minorConcerns([...landed, work]).map(
    (concern) => `${placeOf(concern)}${inline(concern.comment, 500)}`,
  );
  const decisions = plan.questions.flatMap(({ text, answer }) =>
    answer ? [`${inline(text)} **${inline(answer.author)}:** ${inline(answer.text, 1000)}`] : [],
  );
  const order = inMergeOrder(plan).map(
    ({ repo, pull }, at) =>
      `${at + 1}. ${repo === work.repo ? "This pull request" : pull ? reference(plan, repo, pull.number, work.repo) : currentName(plan, repo)}`,
  );
  const leftOut = plan.descoped.map(
    ({ criterion, rationale, issue }) =>
      `${inline(criterion)}: ${inline(rationale, 500)}${issue ? ` See ${reference(plan, plan.request.repo, issue, work.repo)}.` : ""}`,
  );
  const directions = plan.directions.map(
    ({ text, author }) => `**${inline(author)}** changed the plan: ${inline(text, 1000)}`,
  );
  return [
    section("Merge order", order.length > 1 ? order.join("\n") : ""),
    section("Changes", bullets(changes)),
    section("Acceptance criteria", verdict ? criteriaTable(verdict) : ""),
    section("Minor concerns, not fixed", bullets(minor)),
    section("Checked after the merge", bullets(probesOf(plan).map(criterionView))),
    section("Left out", bullets(leftOut)),
    section("Decisions", bullets([...decisions, ...directions])),
    section(
      "Agents' remarks on the workflow",
      bullets(plan.observations.map((one) => inline(one, 500))),
    ),
    gapNote(plan),
    verdict !== undefined &&
      `Cost: ${dollars(plan.spent.usd)} in ${count(plan.spent.jobs, "job")}.`,
  ];
}
