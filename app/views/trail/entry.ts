import type { Place } from "../../flow/fact.ts";

/**
 * `agent` is an action of a stewardship role, and `dropped` one of which nothing came.
 * `display` is a write that only shows the plan's state: its label, status comment and checks.
 */
export type EntryKind =
  | "person"
  | "ignored"
  | "agent"
  | "dropped"
  | "plan"
  | "job"
  | "write"
  | "display"
  | "failure";

/** One line of the audit trail. All of it is plain text. */
export interface Entry {
  kind: EntryKind;
  /** The login or the role of whoever did it. Without one, Planloom did. */
  by?: string;
  /** Completes a sentence that starts with their name. */
  text: string;
  /** Where to see it: an issue or pull request, or a job's run. */
  at?: Place;
  runUrl?: string;
  /** What was said, or what went wrong, as it was. */
  evidence?: string;
}
