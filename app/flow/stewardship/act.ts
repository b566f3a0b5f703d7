import type { Event, StewardshipRole } from "../../../contracts/stewardship.ts";

/** All that an agent can do to a plan. Each is a command that people have too. */
export type Operation =
  | { verb: "retry" }
  | { verb: "cancel" }
  /** Closes a child whose work is found to be done already. */
  | { verb: "close" }
  | { verb: "amend"; text: string }
  | { verb: "replan"; text: string }
  | { verb: "link" | "unlink"; other: number }
  /** Puts a child behind these issues, in place of those that it waits for. */
  | { verb: "move"; after: number[] }
  | { verb: "priority"; level: number };

/** An operation on a request or a child, with what it rests on. */
export interface Act {
  role: StewardshipRole;
  operation: Operation;
  issue: number;
  /** The item's version in the role's task. */
  version: string;
  rationale: string;
  evidence: Event[];
  /** The writer who chose it with `/approve` or `/answer`. */
  approvedBy?: string;
}

/** What a plan tells its repository's upkeep record, which gives it an id and a time. */
export interface Signal extends Pick<Event, "request" | "text" | "signature"> {
  kind: "failure" | "passed-on" | "recovered" | "ended" | "accepted" | "rejected";
  /** For `accepted` and `rejected`: whose result it was. */
  role?: StewardshipRole;
  /** For `failure`: it has stopped its item, which is an alert for the steward. */
  stops?: boolean;
  /** For `rejected`: the item had moved on, which is no fault of the role's. */
  stale?: boolean;
  /** The writer who chose the act with `/answer`, and is told how it went. */
  chosenBy?: string;
}
