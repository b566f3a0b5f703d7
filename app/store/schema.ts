import type { Generated, Kysely } from "kysely";
import type { Listing } from "../views/card.ts";
import type { EntryKind } from "../views/trail/entry.ts";
import type { KnownRepo } from "./repos.ts";

/** Columns named `body` hold JSON. Times are milliseconds since 1970. */
export interface Tables {
  /** Kept after they are decided, to recognise a repeated delivery. */
  facts: {
    id: Generated<number>;
    plan: string;
    delivery: string | null;
    body: string;
    at: number;
    decided: number;
  };
  /** The columns beside `body` repeat parts of it, to be searched by. */
  plans: {
    key: string;
    /** JSON, for the sweep. */
    watches: string;
    body: string;
    installation: number;
    repo: number;
    state: "open" | "merged" | "cancelled" | "unstarted";
    /** When it was last saved. */
    changed: number;
    points: number;
    usd: number;
  };
  repos: KnownRepo & { invited: Generated<number>; action: Generated<string> };
  sweeps: { repo: number; at: number; body: string };
  routes: { route: string; plan: string };
  /** `begun` is 1 from before an attempt until its outcome is stored. */
  effects: {
    id: string;
    plan: string;
    body: string;
    attempts: number;
    due: number;
    begun: Generated<number>;
  };
  /** When each piece of periodic work last began. */
  chores: { name: string; began: number };
  claims: { job: string; plan: string; installation: number; body: string };
  /** `day` counts UTC days since 1970. */
  daily_use: { installation: number; day: number; usd: number; minutes: number };
  /** What each installation has used of GitHub's rate limits. */
  pacing: { installation: number; version: number; body: string };
  /** What each job was sent, and what it returned. */
  jobs: { id: string; plan: string; body: string; artifact: string | null };
  /** `scope` lists the ids of every repository that the plan has involved. */
  cards: {
    plan: string;
    scope: string;
    installation: number;
    repo: number;
    number: number;
    listing: Listing;
    updated: number;
    body: string;
  };
  /** The audit trail. No row is ever changed. */
  trail: { id: string; plan: string; at: number; kind: EntryKind; body: string };
  /** What no role accounts for has the role "". */
  spend: { plan: string; day: number; role: string; usd: number; minutes: number };
}

export type Db = Kysely<Tables>;
