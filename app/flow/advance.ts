import { askForClearance, takeClearance } from "./building/clearance.ts";
import { answerRemarks } from "./conversation/answering.ts";
import { advanceGuest } from "./conversation/guest.ts";
import { listen } from "./conversation/listening.ts";
import { steer } from "./conversation/steering.ts";
import { advanceEnding } from "./integration/ending.ts";
import { settleDropped } from "./jobs/dropped.ts";
import { advanceJobs } from "./jobs/lifecycle.ts";
import { worksOf } from "./lookup.ts";
import { notePassed } from "./memory/findings.ts";
import { jobRules } from "./outcomes.ts";
import { advanceFiling } from "./planning/filing.ts";
import { advancePlanning } from "./planning/planning.ts";
import { advanceReading } from "./planning/reading.ts";
import { unpark } from "./recovery/parking.ts";
import { takeUp } from "./recovery/taking-up.ts";
import { show } from "./show.ts";
import { followSpec } from "./spec/following.ts";
import { watchAge } from "./stewardship/rules-age.ts";
import { advanceTriage } from "./stewardship/triage.ts";
import { Turn } from "./turn.ts";
import { advanceUpkeep } from "./upkeep/upkeep.ts";
import { advanceWork } from "./work.ts";

/** Asks for whatever the plan lacks, by its state alone. */
export function advance(turn: Turn): void {
  const { plan } = turn;
  if (plan.closed) unpark(plan);
  if (plan.recovery?.parked) return;
  if (plan.upkeep) {
    advanceUpkeep(turn, plan.upkeep);
    advanceJobs(turn, jobRules);
    return settleDropped(turn);
  }
  notePassed(plan);
  listen(turn);
  if (!plan.end) {
    takeClearance(plan);
    advanceReading(turn);
    const isFree = !plan.guest && !plan.paused;
    if (isFree) advancePlanning(turn);
    followSpec(turn);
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
  watchAge(turn);
  advanceTriage(turn);
  show(turn);
}

function advanceWorks(turn: Turn): void {
  const open = worksOf(turn.plan).filter(({ end }) => !end);
  for (const work of open) (turn.plan.guest ? advanceGuest : advanceWork)(turn, work);
  // Work that has just ended may free other work that was looked at before it.
  if (open.some(({ end }) => end)) advanceWorks(turn);
}
