import { alteredMessage } from "../views/messages.ts";
import { askForClearance, clearanceReports, takeClearance } from "./building/clearance.ts";
import { deliveryReports } from "./building/delivery.ts";
import { buildingJobs } from "./building/implement.ts";
import { prerequisiteReports, recheckPrerequisites } from "./building/prerequisites.ts";
import { answeringReports, answerRemarks } from "./conversation/answering.ts";
import { obey, press } from "./conversation/commands.ts";
import { advanceGuest, guestReports } from "./conversation/guest.ts";
import { listen, listeningReports, noteDiscussionChanged } from "./conversation/listening.ts";
import { park } from "./conversation/park.ts";
import { steer } from "./conversation/steering.ts";
import type { Effect } from "./effect.ts";
import type { Fact, FactOf } from "./fact.ts";
import { assemblyJobs } from "./integration/assembly.ts";
import { noteBranchDeleted, noteChildClosed } from "./integration/by-hand.ts";
import { conflictJobs } from "./integration/conflicts.ts";
import { advanceEnding, noteRequestClosed } from "./integration/ending.ts";
import { landingReports, noteDequeued } from "./integration/landing.ts";
import { probeJobs, probeReports, recheckProbes } from "./integration/probes.ts";
import { noteDefaultMoved, notePullChanged, pullReports } from "./integration/pulls.ts";
import { readyReports } from "./integration/ready.ts";
import { refreshReports } from "./integration/refresh.ts";
import { noteFaultClosed, repairReports } from "./integration/repairs.ts";
import { noteDayCapped } from "./jobs/budget.ts";
import { dropJob, droppedReports, settleDropped } from "./jobs/dropped.ts";
import {
  advanceJobs,
  grantSlot,
  jobReports,
  noteRunEnded,
  type JobRules,
} from "./jobs/lifecycle.ts";
import { isRequest, itemsOf, required, worksOf } from "./lookup.ts";
import type { Item, Plan } from "./plan.ts";
import { amendmentJobs } from "./planning/amendment.ts";
import { approvalReports } from "./planning/approval.ts";
import { advanceFiling, filingReports } from "./planning/filing.ts";
import { advancePlanning, planningJobs } from "./planning/planning.ts";
import { advanceReading, readAgain, readingReports } from "./planning/reading.ts";
import { surveyJobs } from "./planning/survey.ts";
import { noteWhereabouts, shelfOf, shelveEffect } from "./reach/dormancy.ts";
import { isSpent, noteHeard } from "./recovery/hearing.ts";
import { noteForgotten, noteOvertaken, unpark } from "./recovery/parking.ts";
import { takeUp, takingUpReports } from "./recovery/taking-up.ts";
import { ciReports, noteChecksChanged } from "./review/ci.ts";
import { titleJobs, titleReports } from "./review/title.ts";
import { reviewJobs, reviewReports } from "./review/verdict.ts";
import { isCosmetic, show, showReports } from "./show.ts";
import { carryOver, planAskedFor, recordFor } from "./starting.ts";
import { Turn, type Reports, type Timing } from "./turn.ts";
import { checkAgain, checkupJobs, checkupReports, obeyOnOnboarding } from "./upkeep/checkup.ts";
import { advanceUpkeep, noteSite, upkeepPlan, upkeepReports } from "./upkeep/upkeep.ts";
import { advanceWork } from "./work.ts";

export interface Decision {
  plan: Plan | undefined;
  effects: Effect[];
}

const jobRules: JobRules = {
  ...planningJobs,
  ...surveyJobs,
  ...amendmentJobs,
  ...probeJobs,
  ...checkupJobs,
  ...buildingJobs,
  ...reviewJobs,
  ...titleJobs,
  ...conflictJobs,
  ...assemblyJobs,
};

// An effect reports to the item that asked for it, which is of the kind that its rule expects.
const reports = {
  ...jobReports(jobRules),
  ...readingReports,
  ...approvalReports,
  ...filingReports,
  ...deliveryReports,
  ...prerequisiteReports,
  ...refreshReports,
  ...probeReports,
  ...upkeepReports,
  ...checkupReports,
  ...pullReports,
  ...ciReports,
  ...reviewReports,
  ...titleReports,
  ...landingReports,
  ...readyReports,
  ...repairReports,
  ...listeningReports,
  ...answeringReports,
  ...guestReports,
  ...droppedReports,
  ...clearanceReports,
  ...takingUpReports,
  ...showReports,
} as Reports;

/**
 * The whole of Planloom's judgement. It records what the fact says, then asks for whatever the plan
 * now lacks. Since the second step reads only the state, facts may come twice or out of order.
 */
export function decide(
  before: Plan | undefined,
  fact: Fact,
  now: number,
  timing: Timing,
): Decision {
  const told = fact.type === "labelled" || fact.type === "command" ? fact : undefined;
  const spent = before && told && isSpent(before, told);
  const wanted = !spent && (!before || before.end) ? start(before, fact) : undefined;
  const started = told?.altered ? undefined : wanted;
  if (started && before) carryOver(before, started);
  const plan = started ?? structuredClone(before) ?? recordFor(fact);
  if (!plan) return { plan, effects: [] };
  plan.since ??= now;
  if (told) noteHeard(plan, told);
  if (spent) return { plan, effects: [] };
  const turn = new Turn(plan, now, timing);
  if (wanted && told?.altered) {
    const { repo, number } = told.request;
    turn.send(repo, "comment", { number, body: alteredMessage(told.by) });
    return { plan, effects: turn.effects };
  }

  take(turn, fact, started !== undefined);
  if (plan.end !== "unstarted") advance(turn);
  return { plan, effects: turn.effects };
}

function start(before: Plan | undefined, fact: Fact): Plan | undefined {
  const isAboutSite =
    fact.type === "repo-seen" || fact.type === "setup-proposed" || fact.type === "pull-pushed";
  return isAboutSite ? upkeepPlan(fact) : planAskedFor(before, fact);
}

function take(turn: Turn, fact: Fact, hasStarted: boolean): void {
  if (fact.type !== "command") record(turn, fact);
  else if (turn.plan.upkeep) obeyOnOnboarding(turn, turn.plan.upkeep, fact);
  else obey(turn, fact, hasStarted);
}

function record(turn: Turn, fact: Exclude<Fact, { type: "command" }>): void {
  switch (fact.type) {
    case "labelled":
      return;
    case "repo-seen":
    case "setup-proposed":
    case "pull-pushed":
      return noteSite(turn, fact);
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
      recheckPrerequisites(turn);
      return notePullChanged(turn, fact);
    case "dequeued":
      return noteDequeued(turn, fact);
    case "branch-deleted":
      return noteBranchDeleted(turn, fact);
    case "checks-changed":
      return noteChecksChanged(turn, fact);
    case "issue-closed":
      recheckPrerequisites(turn);
      noteChildClosed(turn, fact);
      noteFaultClosed(turn, fact);
      return noteRequestClosed(turn, fact);
    case "relabelled":
      if (isRequest(turn.plan, fact.at)) turn.plan.request.labels = fact.labels;
      return;
    case "default-changed":
      if (turn.plan.upkeep) return checkAgain(turn, fact);
      if (fact.settings) readAgain(turn.plan);

      if (fact.pushed) {
        recheckPrerequisites(turn);
        noteDefaultMoved(turn, fact.repo);
      }
      return recheckProbes(turn);
    case "overtaken":
      return noteOvertaken(turn, fact);
    case "forgotten":
      return noteForgotten(turn);
    case "organisation-settings-changed":
      if (turn.plan.upkeep) return checkAgain(turn, { pushed: false, settings: true });
      return readAgain(turn.plan);
    case "run-ended":
      return noteRunEnded(turn, fact);
    case "day-capped":
      return noteDayCapped(turn, fact.resource);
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
    if (["locate", "dispatch", "collect"].includes(pending.type)) dropJob(turn, item);
    park(turn, item, { cause: "github", detail: fact.detail });
  }
}

function advance(turn: Turn): void {
  const { plan } = turn;
  if (plan.closed) unpark(plan);
  if (plan.recovery?.parked) return;
  if (plan.upkeep) {
    advanceUpkeep(turn, plan.upkeep);
    advanceJobs(turn, jobRules);
    return settleDropped(turn);
  }
  listen(turn);
  if (!plan.end) {
    takeClearance(plan);
    advanceReading(turn);
    const isFree = !plan.guest && !plan.paused;
    if (isFree) advancePlanning(turn);
    if (!takeUp(turn)) {
      if (isFree) advanceFiling(turn);
      advanceWorks(turn);
      askForClearance(turn);
    }
  }
  advanceEnding(turn);
  advanceJobs(turn, jobRules);
  settleDropped(turn);
  steer(turn);
  answerRemarks(turn);
  show(turn);
}

function advanceWorks(turn: Turn): void {
  const open = worksOf(turn.plan).filter(({ end }) => !end);
  for (const work of open) (turn.plan.guest ? advanceGuest : advanceWork)(turn, work);
  // Work that has just ended may free other work that was looked at before it.
  if (open.some(({ end }) => end)) advanceWorks(turn);
}
