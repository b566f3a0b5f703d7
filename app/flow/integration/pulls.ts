import { titleFor } from "../../views/conventions.ts";
import { pullBody, pullSection } from "../../views/pull.ts";
import { park } from "../conversation/park.ts";
import type { FactOf } from "../fact.ts";
import { dropJob } from "../jobs/dropped.ts";
import { branchOf, isFinal, repoOf, targetOf, workAt, worksOf } from "../lookup.ts";
import { digest } from "../show.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";
import { abandon } from "./by-hand.ts";
import { noteConflict } from "./conflicts.ts";
import { cancel } from "./ending.ts";
import { noteLanded } from "./landing.ts";

const MAX_POLLS = 5;

export function openPull(turn: Turn, work: Work): void {
  const { plan } = turn;
  const branch = branchOf(plan, work);
  if (work.pull || !branch || turn.awaits(work, "open-pull")) return;
  if (work.kind === "child" && (work.inline || !work.published)) return;
  if (work.lostHead)
    return turn.askOnce(work, "ensure-branch", { branch, from: { commit: work.lostHead } });
  turn.ask(work, "open-pull", {
    branch,
    base: targetOf(plan, work),
    title: titleFor(repoOf(plan, work), work.wording.title ?? work.title),
    body: pullBody(plan, work),
    draft: isFinal(work),
    askedAt: turn.now,
  });
}

export function notePullChanged({ plan }: Turn, { at }: FactOf<"pull-changed">): void {
  const pull = workAt(plan, at)?.pull;
  if (pull) pull.stale = true;
}

/** GitHub sends no webhook when a push to the default branch puts a pull request in conflict. */
export function noteDefaultMoved({ plan }: Turn, repo: string): void {
  for (const work of worksOf(plan))
    if (work.pull && work.repo === repo && isFinal(work) && !work.end && !plan.guest)
      work.pull.stale = true;
}

/** Reads the pull request again if it may have changed. Returns whether the work must wait. */
export function inspectPull(turn: Turn, work: Work): boolean {
  const { pull } = work;
  if (turn.awaits(work, "inspect-pull")) return true;
  if (!pull || !(pull.stale || (pull.poll && turn.reached(pull.poll.at)))) return false;
  pull.stale = false;
  turn.ask(work, "inspect-pull", {
    number: pull.number,
  });
  return true;
}

export const pullReports: Reports<Work> = {
  "open-pull"(turn, work, opened) {
    if ("empty" in opened) return noteNothingToMerge(turn, work);
    const { head, closed, ...pull } = opened;
    const body = digest(pullSection(turn.plan, work));
    work.pull = {
      ...pull,
      triggeredAt: turn.now,
      approvals: 0,
      reruns: {},
      shown: { body, checks: {} },
    };
    followHead(turn, work, head);
    work.pull.stale = closed || isFinal(work);
  },

  "inspect-pull"(turn, work, { state, head, base, title, mergedAs, mergeable, ...fields }) {
    const { plan } = turn;
    const { pull } = work;
    if (!pull || work.end) return;
    if (title !== pull.title) Object.assign(pull, { triggeredAt: turn.now, ciStale: true });
    Object.assign(pull, { ...fields, title, refusal: undefined });
    const isUnknown = state === "open" && mergeable === undefined && isFinal(work);
    const count = (pull.poll?.count ?? 0) + 1;
    pull.poll =
      isUnknown && count <= MAX_POLLS
        ? { count, at: turn.now + turn.timing.pollMs * count }
        : undefined;
    followHead(turn, work, head);
    const branch = targetOf(plan, work);
    // Whatever people have said on it must be answered elsewhere, or listed.
    pull.discussionStale ||= state === "merged";
    if (state === "merged" && base === branch) return noteLanded(turn, work, mergedAs);
    if (state === "merged" && work.kind === "child") return abandon(turn, work);
    if (state === "open" && base === branch) {
      // A merge that has yet to be committed settles what GitHub still reports.
      if (mergeable === false && !work.delivery?.ours) noteConflict(work);
      if (["pull-closed", "retargeted"].includes(work.stop?.cause ?? "")) work.stop = undefined;
    } else if (!plan.closed && !(work.kind === "child" && work.closed)) {
      dropJob(turn, work);
      park(
        turn,
        work,
        state === "open" ? { cause: "retargeted", branch } : { cause: "pull-closed" },
      );
    }
  },
};

/** A commit that we did not make is a new revision, which no earlier verdict covers. */
export function followHead(turn: Turn, work: Work, head: string): void {
  if (work.revision?.head === head) return;
  if (work.kind === "child") work.shared = true;
  work.revision = { head, version: head, footing: work.revision?.footing };
  // It may be what settles a conflict.
  if (work.conflict) Object.assign(work, { conflict: undefined, behind: true });
  if (["conflict", "unmergeable", "assembly", "review-gap"].includes(work.stop?.cause ?? ""))
    work.stop = undefined;
  if (work.pull) work.pull.triggeredAt = turn.now;
  if (["review", "resolve", "assemble"].includes(work.job?.kind ?? "")) dropJob(turn, work);
}

function noteNothingToMerge(turn: Turn, work: Work): void {
  const { planPulls, children } = turn.plan;
  if (
    work.kind === "plan-pull" &&
    planPulls.some((other) => other !== work && other.end !== "cancelled")
  )
    return cancel(turn, work);
  park(turn, work, {
    cause: "nothing-to-merge",
    reasons: children.flatMap(({ revision }) => revision?.noop ?? []),
  });
}
