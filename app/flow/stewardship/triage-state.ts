import type { TriageRow } from "../../../contracts/roles/triager/contract.ts";
import type {
  Dossier,
  Investigation,
} from "../../../contracts/roles/wedge_investigator/contract.ts";
import type { Event } from "../../../contracts/stewardship.ts";
import type { Item, ItemBase, Plan } from "../plan.ts";
import type { Stop } from "../stop.ts";

/** The rungs below a person, lowest first. */
export const LADDER = ["triager", "wedge_investigator"] as const;
export type Rung = (typeof LADDER)[number];

/** Runs a plan's triage jobs, one at a time. It never stops for a person itself. */
export interface Triage extends ItemBase {
  kind: "triage";
  sitting?: Sitting;
  /** By the id of each item that has been stuck. */
  histories: Record<string, History>;
}

/** One look at one stop. */
export interface Sitting {
  item: string;
  since: number;
  /** Unknown until it has been read which roles are paused. */
  roles?: Rung[];
  /** Those paused since it began. A reading that was under way may lack them. */
  paused?: Rung[];
  /** As the job was given it. */
  findings?: Findings;
}

export type Findings = Required<Pick<Dossier, "stuck" | "neighbours" | "events" | "logs">>;

export interface History {
  jobs: number;
  /** The roles that have had their look at each cause. */
  seen: Record<string, Rung[]>;
  /** In plain text. */
  tried: string[];
  diagnosis?: Investigation & { cause: Stop["cause"] };
}

/** A stop that has entered triage. It is forgotten once the item goes on. */
export interface Stuck {
  cause: Stop["cause"];
  /** What the triager leaves to a person. */
  proposals: Move[];
  ask?: { text: string; options: string[] };
  /** Until then, its message is held back. */
  told?: boolean;
  offer?: Offer;
}

/** A row of the triager's, with what it rests on. */
export interface Move {
  row: TriageRow;
  version: string;
  evidence: Event[];
  /** The issue that already covers the one that it would file. */
  twin?: number;
  /** Why it was left to a person although the triager was sure. */
  held?: string;
  /** A person has chosen it. */
  made?: boolean;
}

export interface Offer {
  question: number;
  choices: Choice[];
  /** The id of the comment that shows it. */
  shownIn?: number;
}

/** A lettered option: a proposal, words for the work, or a command of the person's own. */
export type Choice = { move: Move } | { direction: string } | { verb: "retry" | "cancel" };

export function rungName(rung: Rung): string {
  return rung.replace("wedge_", "");
}

export function stuckOf({ stop, stuck }: Item): Stuck | undefined {
  return stop && stuck?.cause === stop.cause ? stuck : undefined;
}

export function isInTriage(item: Item): boolean {
  const stuck = stuckOf(item);
  return stuck !== undefined && !stuck.told;
}

export function awaitsPerson(item: Item): boolean {
  return item.stop !== undefined && !isInTriage(item);
}

export function diagnosisOf({ triage }: Plan, { id, stop }: Item): Investigation | undefined {
  const diagnosis = triage?.histories[id]?.diagnosis;
  return diagnosis?.cause === stop?.cause ? diagnosis : undefined;
}

export function triageOf(plan: Plan): Triage {
  return (plan.triage ??= { kind: "triage", id: "triage", repo: plan.request.repo, histories: {} });
}

export function historyOf(plan: Plan, { id }: Item): History {
  return (triageOf(plan).histories[id] ??= { jobs: 0, seen: {}, tried: [] });
}
