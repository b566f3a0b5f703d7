import type { Event, SeenItem, StewardshipRole } from "../../../contracts/stewardship.ts";
import type { Upkeep } from "../upkeep/upkeep.ts";
import type { Act, Signal } from "./act.ts";

/** They would pile up in a repository whose issues are switched off. */
const MOST_UNSAID = 10;

/** The roles that work for a repository, and not for one plan. */
export type Keeper = "recognizer" | "steward";

/** What a repository's steward and recognizer work from. */
export interface Desk {
  /** The oldest first. */
  events: Logged[];
  /** How many events there have ever been, which is the number in the latest one's id. */
  logged: number;
  /** For each role, `logged` when it was last woken. */
  seen: Record<Keeper, number>;
  /** The wakes of the last day that no person asked for. */
  wakes: { role: Keeper; at: number }[];
  /** The wake under way. */
  wake?: Wake;
  /** What writers have said that the steward has yet to hear. */
  summons: Summons[];
  paused: Partial<Record<StewardshipRole, Pause>>;
  rejections: Partial<Record<StewardshipRole, Partial<Record<Judged, Streak>>>>;
  /** The roles' issues and pull requests that are still open. */
  watched: { role: StewardshipRole; number: number }[];
  reflection?: string;
  /** The recognizer's, the oldest first. */
  findings: { at: number; text: string }[];
  /** What the steward left at its last wake. */
  last?: { at: number; summary: string; notes: string; states: Record<number, string> };
  questions: OpenQuestion[];
  /** How many questions there have ever been. No number is used twice. */
  asked: number;
  /** Comments that wait for the pinned issue to exist. */
  unsaid: string[];
}

interface Pause {
  why: string;
  /** The pinned issue has said so. */
  told?: boolean;
  /** The repository's plans have heard of it. */
  passedOn?: boolean;
}

export type Logged = Event & Pick<Signal, "stops">;

export type Judged = "results" | "actions" | "proposals";

/** Rejections in a row. */
export interface Streak {
  length: number;
  /** The wake that was counted last, by the role's `seen`. */
  wake?: number;
}

export interface Wake {
  at: number;
  role: Keeper;
  cause: "burst" | "alerts" | "timer" | "person";
  /** The role's `seen` before this wake. */
  since: number;
  summons: Summons[];
  /** Why each try so far has failed. */
  failures: string[];
  /** The open items, once they have been read. */
  items?: SeenItem[];
  /** The settings have changed since they were read for it. */
  unread?: boolean;
}

export interface Summons {
  author: string;
  text: string;
  /** The issue or pull request on which the answer is expected. */
  number: number;
  toldOfDelay?: boolean;
}

export interface OpenQuestion {
  number: number;
  text: string;
  options: { text: string; bound?: Bound }[];
}

/** What choosing an option does. */
export type Bound = { request: number; act: Act } | { pause: StewardshipRole; why: string };

/** A record has none until there is something to keep. */
export function deskOf(upkeep: Upkeep): Desk {
  return (upkeep.desk ??= {
    events: [],
    logged: 0,
    seen: { recognizer: 0, steward: 0 },
    wakes: [],
    summons: [],
    paused: {},
    rejections: {},
    watched: [],
    findings: [],
    questions: [],
    asked: 0,
    unsaid: [],
  });
}

/** Has the pinned issue say something, once it exists. */
export function announce(desk: Desk, text: string): void {
  desk.unsaid = [...desk.unsaid, text].slice(-MOST_UNSAID);
}
