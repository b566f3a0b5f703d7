import { clip, count, oneLine } from "../../contracts/text.ts";
import { isDeferred } from "../flow/building/stacking.ts";
import { hasListener } from "../flow/conversation/steering.ts";
import { inMergeOrder } from "../flow/integration/merge-order.ts";
import { capOf } from "../flow/jobs/budget.ts";
import { currentReview, dependenciesOf, liveChildren } from "../flow/lookup.ts";
import type { Plan, ProbeItem } from "../flow/plan.ts";
import { currentName, dormancyOf } from "../flow/reach/sites.ts";
import { isUnproved } from "../flow/review/qa-state.ts";
import type { Child, Work } from "../flow/work-state.ts";
import { coverageOf } from "./coverage.ts";
import { lossReason } from "./dormancy.ts";
import { dollars, reference } from "./links.ts";
import { blocks, bullets, code, codeBlock, fit, inline, section, table } from "./markdown.ts";
import { approvalsView, delayView } from "./messages.ts";
import { phasesView } from "./phases.ts";
import { whyUnproved } from "./qa.ts";
import { waitingView } from "./remarks.ts";
import { specProgress } from "./spec-rounds.ts";
import {
  awaitedFromPeople,
  planState,
  workState,
  type PlanState,
  type WorkState,
} from "./states.ts";
import { stopReason } from "./stops.ts";
import { triageNote } from "./triage.ts";

export const HEADLINES: Record<PlanState, string> = {
  planning: "Planning",
  building: "Building",
  "in-review": "In final review",
  "needs-you": "Needs you",
  paused: "Paused",
  ready: "Ready to merge",
  verifying: "Merged, and checking the result",
  merged: "Merged",
  cancelled: "Cancelled",
};

export const STATE_WORDS: Record<WorkState, string> = {
  waiting: "Waiting",
  building: "Building",
  "in-review": "In review",
  "in-triage": "In triage",
  approved: "Approved",
  ready: "Ready to merge",
  "needs-you": "Needs you",
  paused: "Paused",
  landed: "Landed",
  cancelled: "Cancelled",
};

export const PAUSED_NOTE = "No job starts and nothing lands until somebody comments `/resume`.";

const PROBE_WORDS = { pending: "Pending", satisfied: "Satisfied", failed: "Failed" };

export const STATUS_HEADING = "## Planloom:";

export function statusComment(plan: Plan): string {
  const { planning, spent } = plan;
  const children = liveChildren(plan);
  const unavailable = plan.neighbours.flatMap(({ repo, unavailable: why }) =>
    why ? [`This plan cannot change ${inline(repo)}: ${why}.`] : [],
  );
  const leftOut = plan.descoped.map(
    ({ criterion, issue }) => `${inline(criterion)}${issue ? ` (#${issue})` : ""}`,
  );
  const landed = children.filter(({ end }) => end === "landed").length;
  const progress =
    children.length > 1 && !plan.end ? ` · ${landed} of ${children.length} landed` : "";
  const cap = capOf(plan).usd;
  const footer = [
    `Spent ${dollars(spent.usd)} of ${dollars(cap)} in ${count(spent.jobs, "job")}`,
    ...(plan.priority === undefined ? [] : [`Priority ${plan.priority}`]),
    ...(planning.lastRunUrl ? [`[Plan job](${planning.lastRunUrl})`] : []),
  ];
  const body = blocks(
    `${STATUS_HEADING} ${HEADLINES[planState(plan)]}${progress}`,
    ...dormancyOf(plan).map(
      ({ repo, loss }) => `Waiting, because ${lossReason(currentName(plan, repo), loss)}.`,
    ),
    plan.paused && !plan.end && PAUSED_NOTE,
    plan.delay && !plan.end && delayView(plan.delay),
    plan.clearance && !plan.end && "Code is held until a writer reads it and comments `/approve`.",
    planning.stop &&
      [`Planning has stopped: ${stopReason(planning.stop)}`, triageNote(planning)]
        .filter(Boolean)
        .join(" · "),
    specProgress(plan),
    planning.rationale && inline(planning.rationale, 1000),
    children.length > 0 && graph(children),
    table(
      ["Work", "State", "Links"],
      [...plan.children, ...inMergeOrder(plan)].map((work) => row(plan, work)),
    ),
    phasesView(plan),
    section("Comments", waitingView(plan)),
    section(
      "Protected paths that it may change",
      bullets(Object.values(plan.allowed).flat().map(code)),
    ),
    section("Left out", bullets(leftOut)),
    section("After the merge", plan.probes.map(probeView).join("\n\n")),
    ...unavailable,
    gapNote(plan),
    footer.join(" · "),
  );
  return fit(body, planning.lastRunUrl);
}

export function gapNote({ gaps }: Plan): string | false {
  return (
    gaps.length > 0 && `**Gap:** work went on without a result from ${gaps.map(code).join(", ")}.`
  );
}

function probeView({ text, state, evidence, lastRunUrl }: ProbeItem): string {
  return blocks(
    `**${PROBE_WORDS[state]}:** ${inline(text)}${lastRunUrl ? ` ([job](${lastRunUrl}))` : ""}`,
    evidence && codeBlock(evidence),
  );
}

function row(plan: Plan, work: Work): string[] {
  const link = (number: number): string => reference(plan, work.repo, number, plan.request.repo);
  const issue = work.kind === "child" && work.issue ? `${link(work.issue.number)} ` : "";
  const links = [
    work.pull && `PR ${link(work.pull.number)}`,
    work.lastRunUrl && `[job](${work.lastRunUrl})`,
  ];
  return [
    work.kind === "child"
      ? issue + inline(work.title, 120)
      : `**Plan PR**${plan.planPulls.length > 1 ? ` in ${currentName(plan, work.repo)}` : ""}`,
    [STATE_WORDS[workState(work)], ...details(plan, work)].join(" · "),
    links.filter(Boolean).join(" · "),
  ];
}

export function details(plan: Plan, work: Work): string[] {
  const state = workState(work);
  const people = awaitedFromPeople(work);
  const outside = work.waitsFor.map(({ number }) =>
    reference(plan, work.repo, number, plan.request.repo),
  );
  const blockers =
    work.kind === "child" && !work.end && !work.published ? dependenciesOf(plan, work) : [];
  const issues = blockers.flatMap(({ issue, end, repo }) =>
    issue && !end ? [reference(plan, repo, issue.number, plan.request.repo)] : [],
  );
  return [
    issues.length > 0 && `${state === "waiting" ? "after" : "stacked on"} ${issues.join(", ")}`,
    outside.length > 0 && `needs the code of ${outside.join(", ")}`,
    work.stop !== undefined && stopReason(work.stop).replace(/\.$/, ""),
    triageNote(work),
    hasListener(work) && "an agent is listening",
    work.kind === "child" &&
      !work.end &&
      work.priority !== undefined &&
      `priority ${work.priority}`,
    !work.end && work.conflict !== undefined && "resolving a conflict",
    work.job?.kind === "assemble" && "finding the cause of a failure",
    state === "approved" &&
      work.kind === "child" &&
      isDeferred(plan, work) &&
      "held until every child is approved",
    state === "ready" && (work.pull?.queued ? "in the merge queue" : approvalsView(plan, work)),
    work.revision?.noop !== undefined && "no change needed",
    work.job?.state === "queued" && "waiting for a job slot, its files or budget",
    state === "approved" &&
      work.pull !== undefined &&
      `waiting for ${people.length > 0 ? inline(people.join(" and ")) : "CI"}`,
    coverageOf(currentReview(work)),
    isUnproved(work) && `QA has not passed it (${whyUnproved(work)})`,
    work.cycle > 0 && count(work.cycle, "refer-back"),
  ].filter((detail) => detail !== false);
}

function graph(children: readonly Child[]): string {
  const nodes = children.map((child) => `  ${child.id}["${nodeLabel(child)}"]`);
  const edges = children.flatMap(({ id, dependsOn }) =>
    dependsOn
      .filter((from) => children.some((other) => other.id === from))
      .map((from) => `  ${from} --> ${id}`),
  );
  return ["```mermaid", "flowchart LR", ...nodes, ...edges, "```"].join("\n");
}

function nodeLabel(child: Child): string {
  const text = `${child.issue ? `#${child.issue.number} ` : ""}${clip(oneLine(child.title), 48)}`;
  const escaped = text.replace(
    /[^\p{L}\p{N} ,.'…-]/gu,
    (character) => `#${character.codePointAt(0)};`,
  );
  return `${escaped}<br>${STATE_WORDS[workState(child)]}`;
}
