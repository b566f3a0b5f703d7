import { compose } from "../../../contracts/change.ts";
import { pathsOf } from "../../../contracts/footprint.ts";
import { isQuestion } from "../../../contracts/role.ts";
import { isFinished, type Implementation } from "../../../contracts/roles/implementer/contract.ts";
import { isTrivial } from "../../../contracts/roles/planner/contract.ts";
import { attemptOf } from "../../../contracts/task.ts";
import { commitMessage, titleFor } from "../../views/conventions.ts";
import { park, parkUnfinished } from "../conversation/park.ts";
import { sentTo, waitingFeedback } from "../conversation/remarks.ts";
import type { Outcome } from "../effect.ts";
import { commonTask, queueJob, type JobRule } from "../jobs/lifecycle.ts";
import type { Needs } from "../jobs/source.ts";
import {
  branchOf,
  branchRef,
  issueNumberOf,
  liveChildren,
  protectedIn,
  repoOf,
  required,
  targetOf,
} from "../lookup.ts";
import { passObservations } from "../memory/observations.ts";
import type { ActiveJob, Plan } from "../plan.ts";
import { isDocsOnly } from "../planning/modes.ts";
import { obligationsOf, removalsFor } from "../spec/obligations.ts";
import { bindingSpec } from "../spec/state.ts";
import type { Turn } from "../turn.ts";
import type { Child, Delivery, Work } from "../work-state.ts";
import { heldAgainst, openConcerns } from "./concerns.ts";
import { remember } from "./delivery.ts";
import { takeDetour } from "./detours.ts";
import { relatedDiffs } from "./related.ts";
import { hasFoundations, heldSource, isComplete } from "./stacking.ts";

export function startImplementing(turn: Turn, work: Work): void {
  const { revision } = work;
  const concerns = openConcerns(work);
  if (revision && !revision.partial && work.referredVersion !== revision.version) {
    // The budget is there to end loops between machines, so a cycle that a person asked for is free.
    const isFree = turn.plan.guest || concerns.some(({ source }) => source === "person");
    if (
      !isFree &&
      !spendReferBack(
        turn,
        work,
        concerns.map(({ comment }) => comment),
      )
    )
      return;
    work.cycle += 1;
    work.referredVersion = revision.version;
  }
  queueJob(turn, work, isDocsOnly(turn.plan) ? "docs" : "implement");
}

/** Returns false, and stops the work, if its budget has none left. */
export function spendReferBack(turn: Turn, work: Work, concerns: string[]): boolean {
  const { referBacks: used, history } = work;
  const allowed = used < repoOf(turn.plan, work).settings.limits.refer_backs;
  if (allowed) work.referBacks += 1;
  else
    park(turn, work, {
      cause: "refer-backs",
      used,
      concerns,
      diagnosis: history.at(-1)?.diagnosis,
    });
  return allowed;
}

export function sourceToBuildOn(plan: Plan, work: Work): Needs | undefined {
  // The comment that called for this job may have been deleted while it waited.
  if (isComplete(work.revision) && openConcerns(work).length === 0) return undefined;
  const diffs = relatedDiffs(plan, work);
  if (work.kind === "child" && !work.published)
    return hasFoundations(plan, work) ? { from: heldSource(plan, work), diffs } : undefined;
  return {
    from: { refs: [branchRef(required(branchOf(plan, work), "the branch"))] },
    mergeBaseWith: targetOf(plan, work),
    diffs,
  };
}

const implement: JobRule<"implement", Work> = {
  needs: sourceToBuildOn,

  describe(plan, work, found) {
    const { settings, recentSubjects, pullTemplate } = repoOf(plan, work);
    const { title, body } = plan.request;
    const child = work.kind === "child" ? work : undefined;
    const siblings = liveChildren(plan).flatMap(({ id, repo, end, issue, title: name }) =>
      id !== work.id && repo === work.repo && !end && issue
        ? [{ issue: issue.number, title: name }]
        : [],
    );
    return {
      base: found.base ?? found.commit,
      gated: isComplete(work.revision),
      discover: child !== undefined && needsDiscovery(plan, child),
      skeletons: removalsFor(plan, work),
      task: {
        ...commonTask(plan, work),
        obligations: obligationsOf(plan, work),
        concerns: openConcerns(work),
        history: work.history,
        resumed: (work.revision && !work.revision.noop) || undefined,
        request: child && { title, body },
        whole_plan: child || !bindingSpec(plan) ? undefined : true,
        issue: issueNumberOf(plan, work),
        siblings,
        footprint: child?.footprint ?? [],
        discovery: work.discovery,
        related_changes: found.related,
        gate: settings.gate,
        protected_paths: protectedIn(plan, work.repo),
        recent_subjects: recentSubjects,
        pull_template: pullTemplate,
      },
    };
  },

  finish(turn, work, outcome, job) {
    const { result, notes } = outcome;
    const report = result && !isQuestion(result) ? result : undefined;
    if (work.kind === "child" && (notes?.discovery || notes?.gaps)) {
      const found = notes.discovery?.footprint ? pathsOf(notes.discovery.footprint) : [];
      Object.assign(work, {
        discovered: true,
        discovery: notes.discovery,
        footprint: found.length > 0 ? found : work.footprint,
      });
    }
    passObservations(turn, work, report?.observations);

    keepChange(turn, work, outcome, job, report);
    if (report) takeDetour(turn, work, report);
    else parkUnfinished(turn, work, outcome);
  },
};

export const buildingJobs = { implement };

function needsDiscovery(plan: Plan, child: Child): boolean {
  const trivial = isTrivial(liveChildren(plan).map(({ planned }) => planned));
  return repoOf(plan, child).settings.phases.discovery && !child.discovered && !trivial;
}

export function keepChange(
  turn: Turn,
  work: Work,
  outcome: Outcome,
  job: ActiveJob,
  report?: Implementation,
): void {
  const { change = [], read } = outcome;
  const gateFailure = heldAgainst(work, outcome.gateFailure);
  const { queued = 0, base, footing } = job;
  const concerns = sentTo(job).filter(
    ({ id }, at) => at < (job.concerns?.length ?? 0) || read?.some((one) => one.id === id),
  );
  const parent = required(job.commit, "the job's commit");
  const finished = report && isFinished(report) ? report : undefined;
  const attempt = finished && attemptOf(concerns, finished);
  if (report && !finished) work.history.push(attemptOf(concerns, report));
  work.wording.title ??= finished?.pr_title;
  work.wording.body ??= finished?.pr_body;
  for (const { requirement, files } of finished?.trace ?? [])
    work.trace = { ...work.trace, [requirement]: files };

  const before = work.revision?.noop ? undefined : work.revision;
  const isOurs =
    base && work.kind === "child" && (!before || (before.own && before.version === job.version));
  const own = isOurs ? { base, change: compose(before?.own?.change ?? [], change) } : undefined;
  const revision: Delivery["revision"] = {
    own,
    footing,
    gateFailure,
    partial: !finished,
    authored: true,
  };

  if (change.length > 0) {
    const subject = titleFor(
      repoOf(turn.plan, work),
      finished?.pr_title ?? work.wording.title ?? work.title,
    );
    const message = commitMessage(subject, report?.summary ?? "Unfinished: the job stopped early.");
    work.delivery = {
      job: job.id,
      parent,
      message,
      revision,
      attempt,
      read,
      answers: waitingFeedback(work).map(({ id }) => id),
      queued,
      derived: concerns.slice(queued).filter(({ id }) => !id),
    };
    return;
  }
  if (!attempt) return;
  remember(work, { attempt, queued, read }, work.revision?.partial ? parent : undefined);
  if (!work.revision || work.revision.partial) {
    // Either the checkout met the criteria all along, or the unfinished work turns out to be whole.
    work.revision = {
      ...revision,
      head: parent,
      version: job.id,
      noop: before ? undefined : attempt.summary,
    };
    return;
  }
  // A question gets an answer and no commit, and the verdict stands.
  if (read?.length && concerns.every(({ id }) => id))
    return void Object.assign(work, { cycle: work.cycle - 1, referredVersion: undefined });
  Object.assign(work, { review: undefined, referredVersion: undefined });
  work.revision.gateFailure = gateFailure;
  park(turn, work, { cause: "no-change", summary: attempt.summary, diagnosis: attempt.diagnosis });
}
