import type { Event } from "../../../contracts/stewardship.ts";
import { count } from "../../../contracts/text.ts";
import type { WatchTask } from "../../../contracts/watching.ts";
import { DAY_MS } from "../jobs/budget.ts";
import type { Turn } from "../turn.ts";
import type { Upkeep } from "../upkeep/upkeep.ts";
import type { Grounds } from "./filing.ts";
import { record } from "./record.ts";

const USUAL_DAYS = 7;

/** Trouble that the recognizer has chosen to wait out. */
export interface Deferral {
  signature: string;
  rationale: string;
  until: number;
  /** How often it had come by then. Once it has come more often than that again, it has worsened. */
  known: number;
  recurrences: number;
}

export function defer(
  turn: Turn,
  upkeep: Upkeep,
  { signature = "", days = USUAL_DAYS }: { signature?: string; days?: number },
  grounds: Grounds,
  seen: readonly Event[],
): void {
  const standing = inForce(upkeep, turn.now);
  const text = `decided to defer the signal ${signature} for ${count(days, "day")}`;
  // To renew it would keep it from ever expiring or worsening.
  if (standing.some((one) => one.signature === signature))
    return record(turn, { ...grounds, text, dropped: "It is deferred already." });
  const known = seen.filter((event) => event.signature === signature).length;
  const until = turn.now + days * DAY_MS;
  const { rationale } = grounds;
  upkeep.deferrals = [...standing, { signature, rationale, until, known, recurrences: 0 }];
  record(turn, { ...grounds, text });
}

/** Counts one more signal against its deferral, and says whether it is still to wake nobody. */
export function suppress(upkeep: Upkeep, signature: string | undefined, now: number): boolean {
  const deferral = inForce(upkeep, now).find((one) => one.signature === signature);
  if (deferral) deferral.recurrences += 1;
  return deferral !== undefined && !hasWorsened(deferral);
}

/** For a task's `suppressed`. */
export function suppressedSignals(upkeep: Upkeep, now: number): WatchTask["suppressed"] {
  return inForce(upkeep, now).map(({ signature, rationale, until, recurrences }) => ({
    signature,
    rationale,
    until: new Date(until).toISOString(),
    recurrences,
  }));
}

function inForce({ deferrals = [] }: Upkeep, now: number): Deferral[] {
  return deferrals.filter((one) => one.until > now && !hasWorsened(one));
}

function hasWorsened({ known, recurrences }: Deferral): boolean {
  return recurrences > known;
}
