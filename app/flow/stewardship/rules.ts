import type { Turn } from "../turn.ts";

/** Puts what a plain rule did into the audit trail, with what it saw. */
export function recordRule(turn: Turn, text: string, evidence: string): void {
  turn.entries.push({ kind: "plan", text, evidence });
}
