import { plain } from "../../views/markdown.ts";
import { delayedWake, failedWake } from "../../views/steward.ts";
import { stopReason } from "../../views/stops.ts";
import type { EffectType } from "../effect.ts";
import { dropJob } from "../jobs/dropped.ts";
import { queueJob } from "../jobs/lifecycle.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Upkeep } from "../upkeep/upkeep.ts";
import { deskOf, type Desk, type Wake } from "./desk.ts";
import { logEvent } from "./events.ts";
import { record } from "./record.ts";
import { reply } from "./summons.ts";
import { countWake, nextAlarm } from "./waking.ts";

const TRIES = 2;

/** Sees one wake at a time through: a fresh reading of the repository, and then its job. */
export function advanceShift(turn: Turn, upkeep: Upkeep, desk: Desk): void {
  if (desk.wake && desk.paused[desk.wake.role]) {
    dropShiftJob(turn, upkeep);
    giveUp(turn, upkeep, "it has been paused.");
  }
  // Requests wait for the checkup, so it goes first. New settings may have raised the day's cap.
  if ((upkeep.onboarding?.unread || desk.wake?.unread) && upkeep.job?.state === "queued")
    dropShiftJob(turn, upkeep);
  tellOfDelay(turn, upkeep, desk);
  if (isBusy(turn, upkeep) || upkeep.onboarding?.unread) return;
  if (desk.wake && desk.wake.failures.length >= TRIES)
    giveUp(turn, upkeep, desk.wake.failures.at(-1) ?? "");
  desk.wake ??= dueWake(turn, desk);
  if (!desk.wake) return;
  desk.wake.unread = false;
  turn.ask(upkeep, "read-desk", {});
}

export function noteSettingsChanged({ desk }: Upkeep): void {
  if (desk?.wake) desk.wake.unread = true;
}

function dropShiftJob(turn: Turn, upkeep: Upkeep): void {
  if (upkeep.job?.kind !== "checkup") dropJob(turn, upkeep);
}

/** Those who wait behind a delayed wake wait as long as those whom it is for. */
function tellOfDelay(turn: Turn, upkeep: Upkeep, { wake, summons }: Desk): void {
  const { delay } = turn.plan;
  if (!delay || !wake || delay.until <= turn.now) return;
  const untold = [...wake.summons, ...summons].filter(({ toldOfDelay }) => !toldOfDelay);
  for (const one of untold) one.toldOfDelay = true;
  reply(turn, upkeep, untold, delayedWake(delay));
}

function isBusy(turn: Turn, upkeep: Upkeep): boolean {
  return upkeep.job !== undefined || turn.awaits(upkeep, "read-desk", "read-setup");
}

function dueWake(turn: Turn, desk: Desk): Wake | undefined {
  const alarm = nextAlarm(desk);
  if (!alarm || !turn.reached(alarm.at)) return undefined;
  const { role, cause } = alarm;
  // Upkeep has the same id in a new or restored database, and a job whose id has run does nothing.
  turn.plan.serial = Math.max(turn.plan.serial, Math.floor(turn.now / 1000));
  const since = desk.seen[role];
  desk.seen[role] = desk.logged;
  if (cause !== "person") countWake(desk, role, turn.now);
  return { at: turn.now, role, cause, since, summons: desk.summons.splice(0), failures: [] };
}

/** Ends the wake without a result, and tells whoever waits for one. Its events stay in the log. */
export function giveUp(turn: Turn, upkeep: Upkeep, why: string): void {
  const desk = deskOf(upkeep);
  const { wake } = desk;
  if (!wake) return;
  desk.wake = undefined;
  logEvent(desk, turn.now, { kind: `${wake.role} gave no result`, text: why });
  record(turn, { role: wake.role, text: "gave no result", rationale: why });
  reply(turn, upkeep, wake.summons, failedWake(why));
}

/** Returns whether an effect that failed was a wake's, and so must not stop the checkup. */
export function noteShiftFailed(upkeep: Upkeep, type: EffectType, detail: string): boolean {
  if (type === "propose-setup" || type === "read-setup") return false;
  if (!["read-desk", "locate", "dispatch", "collect"].includes(type)) return true;
  if (type !== "read-desk" && upkeep.job?.kind === "checkup") return false;
  upkeep.desk?.wake?.failures.push(plain(stopReason({ cause: "github", detail })));
  return true;
}

export const shiftReports: Reports<Upkeep> = {
  "read-desk"(turn, upkeep, read) {
    const desk = deskOf(upkeep);
    const { wake } = desk;
    if (!wake || upkeep.onboarding?.unread) return;
    if ("problem" in read) return giveUp(turn, upkeep, plain(stopReason(read.problem)));
    const { role, cause } = wake;
    // By now the work may be going again, or be over.
    const concerned = read.items.filter((item) => cause === "timer" || item.stopped_because);
    const isWanted =
      read.repo.settings.stewardship[role] && (role === "recognizer" || concerned.length > 0);
    if (cause !== "person" && !isWanted) return void (desk.wake = undefined);
    turn.plan.repos[upkeep.repo] = read.repo;
    // The day's cap may have been raised.
    if (turn.plan.delay?.cause !== "provider") turn.plan.delay = undefined;
    wake.items = read.items;
    queueJob(turn, upkeep, role === "steward" ? "steward" : "recognize");
  },
};
