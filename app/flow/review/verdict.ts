import { isQuestion } from "../../../contracts/role.ts";
import { isTrivial } from "../../../contracts/roles/planner/contract.ts";
import { approves } from "../../../contracts/roles/reviewer/checks.ts";
import { reviewView } from "../../views/review.ts";
import { concernsFor, openConcerns } from "../building/concerns.ts";
import { relatedDiffs } from "../building/related.ts";
import { park, parkUnfinished } from "../conversation/park.ts";
import { uncheckedFixes } from "../conversation/remarks.ts";
import { probesOf } from "../integration/probes.ts";
import { commonTask, queueJob, type JobRule } from "../jobs/lifecycle.ts";
import { currentReview, isFinal, liveChildren, required, targetOf } from "../lookup.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";
import { checksOf } from "./checks.ts";
import { testRunsOf } from "./qa.ts";

export function startReviewing(turn: Turn, work: Work): void {
  // A final review takes in the other repositories, so it waits while any of them is being changed.
  const others =
    work.kind === "plan-pull"
      ? turn.plan.planPulls.filter((other) => other !== work && !other.end)
      : [];
  if (others.every((other) => openConcerns(other).length === 0)) queueJob(turn, work, "review");
}

const review: JobRule<"review", Work> = {
  needs(plan, work) {
    const { revision } = work;
    if (!revision) return undefined;
    const mergeBaseWith = revision.own ? undefined : targetOf(plan, work);
    return {
      from: { commit: revision.head, base: revision.own?.base },
      mergeBaseWith,
      diffs: relatedDiffs(plan, work),
    };
  },

  describe: (plan, work, found) => ({
    base: required(found.base, "the merge base"),
    foreign: work.kind === "plan-pull" && work.guest?.source?.fork === true,
    trivial: isTrivial(liveChildren(plan).map(({ planned }) => planned)),
    task: {
      ...commonTask(plan, work),
      history: work.history,
      final: isFinal(work) && !plan.guest,
      fixes: uncheckedFixes(work),
      resolved_conflicts: work.revision?.resolved ?? [],
      checks: checksOf(work).map(({ name, state }) => ({ name, state })),
      no_change: work.revision?.noop,
      related_changes: found.related,
      proved_after_merge: work.kind === "plan-pull" ? probesOf(plan).map(({ text }) => text) : [],
      // The job fills these in from its checkout.
      qa: work.qa && testRunsOf(work),
      diff: "",
      layers: [],
      invariants: [],
      sensitive_paths: [],
    },
  }),

  finish(turn, work, outcome, job) {
    const { revision } = work;
    const { result: verdict, gateFailure, runUrl } = outcome;
    if (!revision || revision.version !== job.version) return;
    if (gateFailure && turn.plan.guest)
      return park(turn, work, {
        cause: "setup",
        detail: `$ ${gateFailure.command}\n${gateFailure.log}`,
        runUrl,
      });
    if (gateFailure) return void Object.assign(revision, { gateFailure, authored: false });
    if (!verdict || isQuestion(verdict)) return parkUnfinished(turn, work, outcome);
    work.review = {
      version: revision.version,
      verdict,
      runUrl,
      fixes: job.fixes ?? [],
      saw: { commit: job.commit, base: job.base },
    };
    if (approves(verdict)) for (const { answer } of work.remarks) if (answer) answer.checked = true;
    if (verdict.decision === "escalate" && !turn.plan.guest)
      return park(turn, work, { cause: "escalated", rationale: verdict.rationale });
    if (work.kind === "child" || verdict.decision === "rebase" || approves(verdict)) return;

    for (const other of turn.plan.planPulls) {
      const concerns = other === work || other.end ? [] : concernsFor(verdict, other.repo);
      other.feedback.push(...concerns);
      if (concerns.length > 0) work.review.passedOn = [...(work.review.passedOn ?? []), other.repo];
    }
  },
};

export const reviewJobs = { review };

export function postReview(turn: Turn, work: Work): void {
  const { pull, revision, stop } = work;
  const current = currentReview(work);
  if (
    !pull ||
    !revision ||
    !current ||
    current.posted ||
    stop?.cause === "github" ||
    turn.awaits(work, "post-review")
  )
    return;
  turn.ask(work, "post-review", {
    number: pull.number,
    head: revision.head,
    review: reviewView(work, current),
  });
}

export const reviewReports: Reports<Work> = {
  "post-review"(_turn, { review: latest }, { runUrl }) {
    if (latest?.runUrl === runUrl && latest) latest.posted = true;
  },
};
