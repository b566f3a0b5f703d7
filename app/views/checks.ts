import { approves } from "../../contracts/roles/reviewer/checks.ts";
import { mergesAfter } from "../flow/integration/merge-order.ts";
import { currentReview } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import { currentName } from "../flow/reach/sites.ts";
import { passes } from "../flow/review/coverage.ts";
import { awaitsPerson } from "../flow/stewardship/triage-state.ts";
import type { PlanPull, Work } from "../flow/work-state.ts";
import { coverageOf, coverageView } from "./coverage.ts";
import { reference } from "./links.ts";
import { blocks, codeBlock, fit, inline } from "./markdown.ts";
import { decisionOf } from "./review.ts";
import { isApproved } from "./states.ts";

export const CHECK_PREFIX = "planloom/";

const SUMMARY_LIMIT = 4000;

/** GitHub shows a check's buttons once it has completed. Each identifier is a command's verb. */
export const BUTTONS = [
  { identifier: "retry", label: "Retry", description: "Run again what has stopped" },
  { identifier: "cancel", label: "Cancel", description: "Drop this child, or end the plan" },
] as const;

export interface CheckView {
  name: string;
  /** Absent while it is in progress. */
  conclusion?: "success" | "failure" | "action_required";
  title: string;
  summary: string;
  url?: string;
  /** Only for a check that belongs to no plan, and so has no buttons. */
  annotations?: { path: string; line: number; level: "warning" | "failure"; message: string }[];
}

export function checkViews(plan: Plan, work: Work): CheckView[] {
  if (!work.pull) return [];
  const review = { name: `${CHECK_PREFIX}review`, ...reviewCheck(work) };
  if (work.kind === "plan-pull" && work.guest)
    return work.guest.wantsReview || currentReview(work) ? [review] : [];
  return work.kind === "child"
    ? [review]
    : [review, { name: `${CHECK_PREFIX}plan`, ...planCheck(plan, work) }];
}

function reviewCheck(work: Work): Omit<CheckView, "name"> {
  const review = currentReview(work);
  const gate = work.revision?.gateFailure;
  if (gate)
    return {
      conclusion: "failure",
      title: "The gate fails",
      summary: codeBlock(`$ ${gate.command}\n${gate.log}`),
    };
  if (review) {
    const { verdict, runUrl } = review;
    const summary = fit(
      blocks(inline(verdict.rationale, SUMMARY_LIMIT), coverageView(review)),
      runUrl,
    );
    return {
      conclusion: passes(review) ? "success" : approves(verdict) ? "action_required" : "failure",
      title: [decisionOf(work, review), coverageOf(review)].filter(Boolean).join(" · "),
      summary,
      url: runUrl,
    };
  }
  if (awaitsPerson(work)) {
    const summary = "This commit has no verdict. The request's latest comment says why.";
    return { conclusion: "action_required", title: "Not reviewed", summary, url: work.lastRunUrl };
  }
  return {
    title: "In review",
    summary: "An agent reviews this commit against its acceptance criteria.",
  };
}

function planCheck(plan: Plan, work: PlanPull): Omit<CheckView, "name"> {
  const complete =
    plan.planning.orders.length === 0 &&
    plan.children.every(({ end }) => end) &&
    plan.planPulls.every((one) => one.end || isApproved(one));
  if (!complete)
    return {
      title: "The plan is not complete",
      summary: "The status comment on the request shows what remains.",
    };
  const first = mergesAfter(plan, work)
    .map(({ repo, pull }) =>
      pull ? reference(plan, repo, pull.number, work.repo) : currentName(plan, repo),
    )
    .join(" and ");
  if (first)
    return {
      title: `Merge ${first} first`,
      summary: `This pull request needs the code of ${first}.`,
    };
  return {
    conclusion: "success",
    title: "The plan is complete",
    summary: "Every child has landed, and the final review approved.",
  };
}
