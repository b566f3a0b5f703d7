import { withFindings } from "../../../contracts/panel.ts";
import { isQuestion } from "../../../contracts/role.ts";
import { isTrivial } from "../../../contracts/roles/planner/contract.ts";
import { approves } from "../../../contracts/roles/reviewer/checks.ts";
import { reviewView } from "../../views/review.ts";
import { concernsFor, openConcerns } from "../building/concerns.ts";
import { relatedDiffs } from "../building/related.ts";
import { park, parkUnfinished } from "../conversation/park.ts";
import { uncheckedFixes } from "../conversation/remarks.ts";
import { activationsOf, probesOf } from "../integration/probes.ts";
import { commonTask, queueJob, type JobRule } from "../jobs/lifecycle.ts";
import { currentReview, isFinal, liveChildren, required, targetOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import { obligationsOf } from "../spec/obligations.ts";
import { addressFailures, requirementsToJudge } from "../spec/requirements.ts";
import { bindingSpec } from "../spec/state.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";
import { checksOf } from "./checks.ts";
import { hasGap } from "./coverage.ts";
import { testRunsOf } from "./qa.ts";
import { findingsToCheck, noteShown, recordRound } from "./rounds.ts";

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
      // A child's first review starts as its pull request opens, before any bot has spoken.
      botsOn: isFinal(work) || work.verdicts ? work.pull?.number : undefined,
    };
  },

  describe: (plan, work, found) => ({
    base: required(found.base, "the merge base"),
    guest: Boolean(plan.guest),
    foreign: work.kind === "plan-pull" && work.guest?.source?.fork === true,
    trivial: isTrivial(liveChildren(plan).map(({ planned }) => planned)),
    task: {
      ...commonTask(plan, work),
      requirements: bindingSpec(plan) && requirementsToJudge(plan, work),
      obligations: obligationsOf(plan, work),
      history: work.history,
      final: isFinal(work) && !plan.guest,
      fixes: [...uncheckedFixes(work), ...findingsToCheck(work)],
      earlier_verdicts: work.verdicts ?? [],
      bot_findings: found.bots ?? [],
      resolved_conflicts: work.revision?.resolved ?? [],
      checks: checksOf(work).map(({ name, state }) => ({ name, state })),
      no_change: work.revision?.noop,
      related_changes: found.related,
      proved_after_merge: provedLater(plan, work),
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
    const { result, gateFailure, runUrl, notes } = outcome;
    if (!revision || revision.version !== job.version) return;
    if (gateFailure && turn.plan.guest)
      return park(turn, work, {
        cause: "setup",
        detail: `$ ${gateFailure.command}\n${gateFailure.log}`,
        runUrl,
      });
    if (gateFailure) return void Object.assign(revision, { gateFailure, authored: false });
    if (!result || isQuestion(result)) return parkUnfinished(turn, work, outcome);
    const { fixes = [] } = job;
    const panel = notes?.panel;
    const whole = addressFailures(turn.plan, work, withFindings(result, panel?.findings ?? []));
    const { verdict, rechecks } = recordRound(work, whole, fixes, job.id);
    work.review = {
      version: revision.version,
      verdict,
      runUrl,
      fixes: fixes.filter(({ severity }) => !severity),
      rechecks,
      panel,
      saw: { commit: job.commit, base: job.base },
    };
    if (panel && approves(verdict) && hasGap(work.review) && !turn.plan.guest) {
      const { reports, unread } = panel;
      return park(turn, work, { cause: "review-gap", reports, unread, runUrl });
    }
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

function provedLater(plan: Plan, work: Work): string[] {
  const probes = work.kind === "plan-pull" ? probesOf(plan) : activationsOf(plan, work);
  return probes.map(({ text }) => text);
}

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
  "post-review"(_turn, work, { runUrl, resolved = [] }) {
    const { review: latest, pull } = work;
    // Or else a person's later reply in one would read as a comment that they have settled.
    if (pull && resolved.length > 0)
      pull.resolvedThreads = [...new Set([...(pull.resolvedThreads ?? []), ...resolved])];
    if (!latest || latest.runUrl !== runUrl) return;
    latest.posted = true;
    noteShown(work, latest.verdict);
  },
};
