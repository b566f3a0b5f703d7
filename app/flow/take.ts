import { isNotebook } from "../views/notebook.ts";
import { recheckPrerequisites } from "./building/prerequisites.ts";
import { obey, press } from "./conversation/commands.ts";
import { noteDiscussionChanged } from "./conversation/listening.ts";
import { park } from "./conversation/park.ts";
import type { Fact, FactOf } from "./fact.ts";
import { noteBranchDeleted, noteChildClosed, noteIssueGone } from "./integration/by-hand.ts";
import { noteRequestClosed } from "./integration/ending.ts";
import { noteDequeued } from "./integration/landing.ts";
import { recheckProbes } from "./integration/probes.ts";
import { noteDefaultMoved, notePullChanged } from "./integration/pulls.ts";
import { noteFaultClosed } from "./integration/repairs.ts";
import { noteDayCapped } from "./jobs/budget.ts";
import { dropJob } from "./jobs/dropped.ts";
import { grantSlot, noteRunEnded } from "./jobs/lifecycle.ts";
import { isRequest, itemsOf, required } from "./lookup.ts";
import { jobRules, reports } from "./outcomes.ts";
import type { Item } from "./plan.ts";
import { noteStartLabel } from "./planning/docs-plan.ts";
import { readAgain } from "./planning/reading.ts";
import { noteWhereabouts, shelfOf, shelveEffect } from "./reach/dormancy.ts";
import { noteForgotten, noteOvertaken } from "./recovery/parking.ts";
import { noteChecksChanged } from "./review/ci.ts";
import { isCosmetic } from "./show.ts";
import { fileOnce } from "./stewardship/filing.ts";
import { noteProposalClosed } from "./stewardship/pausing.ts";
import { takeDirections } from "./stewardship/perform.ts";
import { noteRunLate } from "./stewardship/rules-runs.ts";
import { noteShiftFailed } from "./stewardship/shift.ts";
import { noteRolePaused, yieldToDayCap } from "./stewardship/triage.ts";
import { Turn } from "./turn.ts";
import { obeyInUpkeep, refuseLabel } from "./upkeep/notebook.ts";
import { noteChange, noteSite } from "./upkeep/upkeep.ts";

/** Records what a fact says in the plan. */
export function take(turn: Turn, fact: Fact, hasStarted: boolean): void {
  const { upkeep } = turn.plan;
  if (fact.type !== "command") record(turn, fact);
  else if (upkeep) obeyInUpkeep(turn, upkeep, fact);
  else obey(turn, fact, hasStarted);
}

function record(turn: Turn, fact: Exclude<Fact, { type: "command" }>): void {
  switch (fact.type) {
    case "labelled":
      if (turn.plan.upkeep || isNotebook(fact.request)) return refuseLabel(turn, fact);
      return noteStartLabel(turn, fact);
    case "repo-seen":
    case "setup-proposed":
    case "pull-pushed":
    case "observed":
    case "signalled":
    case "summoned":
      return noteSite(turn, fact);
    case "directed":
      return takeDirections(turn, fact);
    case "role-paused":
      return noteRolePaused(turn, fact);
    case "filing-passed":
      return fileOnce(turn, fact.filing);
    case "checkup-ended":
      if (
        turn.plan.planning.stop?.cause === "onboarding" ||
        turn.awaits(turn.plan.planning, "read-repo")
      )
        readAgain(turn.plan);
      return;
    case "effect-shelved":
      shelveEffect(turn, fact);
      return noteReach(turn, fact);
    case "repos-changed":
      return noteReach(turn, fact);
    case "fact-shelved":
      return void shelfOf(turn.plan).facts.push(fact.fact);
    case "button":
      return press(turn, fact);
    case "discussion-changed":
      return noteDiscussionChanged(turn, fact);
    case "pull-changed":
      if (turn.plan.upkeep) return noteProposalClosed(turn, turn.plan.upkeep, fact.at);
      recheckPrerequisites(turn);
      return notePullChanged(turn, fact);
    case "dequeued":
      return noteDequeued(turn, fact);
    case "branch-deleted":
      return noteBranchDeleted(turn, fact);
    case "checks-changed":
      return noteChecksChanged(turn, fact);
    case "issue-closed":
      if (turn.plan.upkeep) return noteProposalClosed(turn, turn.plan.upkeep, fact.at);
      recheckPrerequisites(turn);
      if (fact.gone) noteIssueGone(turn, fact);
      noteChildClosed(turn, fact);
      noteFaultClosed(turn, fact);
      return noteRequestClosed(turn, fact);
    case "relabelled":
      if (isRequest(turn.plan, fact.at)) turn.plan.request.labels = fact.labels;
      return;
    case "default-changed":
      if (turn.plan.upkeep) return noteChange(turn.plan.upkeep, fact);
      if (fact.settings) readAgain(turn.plan);

      if (fact.pushed) {
        recheckPrerequisites(turn);
        noteDefaultMoved(turn, fact.repo);
      }
      return recheckProbes(turn);
    case "overtaken":
      // Upkeep has no `/resume` for this, and repeats nothing that GitHub has.
      return turn.plan.upkeep ? undefined : noteOvertaken(turn, fact);
    case "forgotten":
      return noteForgotten(turn);
    case "organisation-settings-changed":
      if (turn.plan.upkeep) return noteChange(turn.plan.upkeep, { pushed: false, settings: true });
      return readAgain(turn.plan);
    case "run-ended":
      return noteRunEnded(turn, fact);
    case "run-late":
      return noteRunLate(turn, fact, jobRules);
    case "aged":
      return;
    case "day-capped":
      return yieldToDayCap(turn) ? undefined : noteDayCapped(turn, fact.resource);
    case "slot-granted":
      return grantSlot(turn, fact);
    case "effect-done":
    case "effect-withdrawn":
    case "effect-failed":
      return settle(turn, fact);
  }
}

function noteReach(
  turn: Turn,
  { now, unshelved = [] }: FactOf<"repos-changed" | "effect-shelved">,
): void {
  noteWhereabouts(turn, required(now, "its repositories' whereabouts"));
  shelfOf(turn.plan).facts = [];
  for (const fact of unshelved) take(turn, fact, false);
}

function settle(
  turn: Turn,
  fact: FactOf<"effect-done" | "effect-withdrawn" | "effect-failed">,
): void {
  const pending = turn.plan.pending[fact.effect];
  delete turn.plan.pending[fact.effect];
  const item = itemsOf(turn.plan).find(({ id }) => id === pending?.item);
  if (!pending || !item) return;

  if (fact.type === "effect-done") {
    const report = reports[pending.type] as
      | ((turn: Turn, item: Item, result: unknown) => void)
      | undefined;
    report?.(turn, item, fact.result);
  } else if (
    fact.type === "effect-failed" &&
    !isCosmetic(pending.type) &&
    !["steer", "answer-thread", "read-usage"].includes(pending.type)
  ) {
    const isExcused = item.kind === "upkeep" && noteShiftFailed(item, pending.type, fact.detail);
    if (["locate", "dispatch", "collect"].includes(pending.type)) dropJob(turn, item);
    if (!isExcused) park(turn, item, { cause: "github", detail: fact.detail });
  }
}
