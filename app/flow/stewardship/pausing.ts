import { type StewardshipRole, stewardshipRole } from "../../../contracts/stewardship.ts";
import type { Place } from "../fact.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Upkeep } from "../upkeep/upkeep.ts";
import { deskOf, type Judged, type Streak } from "./desk.ts";
import { logEvent } from "./events.ts";
import { LADDER } from "./triage-state.ts";

const REJECTIONS_IN_A_ROW = 3;
const PROPOSALS_WATCHED = 40;

/** Only a writer lifts it. The pinned issue is told once. */
export function pauseRole(upkeep: Upkeep, role: StewardshipRole, why: string): void {
  deskOf(upkeep).paused[role] ??= { why };
}

export function pausedRoles(upkeep: Upkeep | undefined): StewardshipRole[] {
  return stewardshipRole.options.filter((role) => upkeep?.desk?.paused[role]);
}

/** Triage runs in the plans, which read the pauses only before a job. */
export function passOnPauses(turn: Turn, { desk, repo }: Upkeep): void {
  for (const role of LADDER) {
    const pause = desk?.paused[role];
    if (!pause || pause.passedOn) continue;
    pause.passedOn = true;
    turn.send(repo, "pass-pause", { role });
  }
}

export function noteAccepted(upkeep: Upkeep, role: StewardshipRole, of: Judged = "actions"): void {
  Object.assign(streakOf(upkeep, role, of), { length: 0, wake: wakeOf(upkeep, role, of) });
}

export function noteRejected(
  upkeep: Upkeep,
  role: StewardshipRole,
  why: string,
  of: Judged = "actions",
): void {
  const streak = streakOf(upkeep, role, of);
  const wake = wakeOf(upkeep, role, of);
  if (wake !== undefined && wake === streak.wake) return;
  Object.assign(streak, { length: streak.length + 1, wake });
  if (streak.length >= REJECTIONS_IN_A_ROW)
    pauseRole(
      upkeep,
      role,
      `Its ${of} were rejected ${streak.length} times in a row. The latest: ${why}`,
    );
}

/** Each is counted apart, or valid results would make up for proposals that nobody wants. */
function streakOf(upkeep: Upkeep, role: StewardshipRole, of: Judged): Streak {
  return ((deskOf(upkeep).rejections[role] ??= {})[of] ??= { length: 0 });
}

/** The actions of one wake count once, and not at all if one of them was accepted. */
function wakeOf(upkeep: Upkeep, role: StewardshipRole, of: Judged): number | undefined {
  const isKeeper = role === "steward" || role === "recognizer";
  return isKeeper && of === "actions" ? deskOf(upkeep).seen[role] : undefined;
}

/** How people close a role's issue or pull request is their judgement of it. */
export function watchProposal(upkeep: Upkeep, role: StewardshipRole, number: number): void {
  const desk = deskOf(upkeep);
  desk.watched = [...desk.watched, { role, number }].slice(-PROPOSALS_WATCHED);
}

export function noteProposalClosed(turn: Turn, upkeep: Upkeep, { number }: Place): void {
  if (upkeep.desk?.watched.some((one) => one.number === number))
    turn.ask(upkeep, "read-fate", { number });
}

export const fateReports: Reports<Upkeep> = {
  "read-fate"(turn, upkeep, { number, fate }) {
    const desk = deskOf(upkeep);
    const { role } = desk.watched.find((one) => one.number === number) ?? {};
    if (!role || fate === "open") return;
    desk.watched = desk.watched.filter((one) => one.number !== number);
    const text = `#${number} was ${fate}.`;
    logEvent(desk, turn.now, { kind: `${role} proposal`, text });
    if (fate === "declined") noteRejected(upkeep, role, text, "proposals");
    else noteAccepted(upkeep, role, "proposals");
  },
};
