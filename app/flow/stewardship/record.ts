import { type Deed, entryFor } from "../../views/trail/agents.ts";
import type { Turn } from "../turn.ts";

/** Puts what a role did, or wanted to do, in the audit trail of a plan or of the upkeep record. */
export function record(turn: Turn, deed: Deed): void {
  turn.entries.push(entryFor(deed));
}
