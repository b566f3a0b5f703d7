import { inline } from "../../views/markdown.ts";
import type { Turn } from "../turn.ts";
import type { Upkeep } from "../upkeep/upkeep.ts";
import type { Signal } from "./act.ts";
import { suppress } from "./deferrals.ts";
import { announce, deskOf } from "./desk.ts";
import { isTrouble, logEvent } from "./events.ts";
import { noteAccepted, noteRejected } from "./pausing.ts";

/** Logs what a plan tells. What is a role's own doing, or deferred, gets a kind that wakes nobody. */
export function takeSignal(turn: Turn, upkeep: Upkeep, signal: Signal): void {
  const desk = deskOf(upkeep);
  const { kind, role, text, signature, chosenBy, stale } = signal;
  const whose = kind === "passed-on" ? undefined : role;
  const prefix =
    whose ?? (isTrouble(signal) && suppress(upkeep, signature, turn.now) && "deferred");
  logEvent(desk, turn.now, { ...signal, kind: prefix ? `${prefix} ${kind}` : kind });

  if (chosenBy) announce(desk, `@${chosenBy} You chose to ${inline(text, 600)}.`);
  if (role && kind === "accepted") noteAccepted(upkeep, role);
  if (role && kind === "rejected" && !stale) noteRejected(upkeep, role, text);
}
