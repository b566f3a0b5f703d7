import { randomUUID } from "node:crypto";
import type { Watch } from "../../flow/watch.ts";
import type { RepoClient } from "../../github/client.ts";
import type { Conditional } from "../../github/conditional.ts";
import type { Arrival } from "../../store/inbox.ts";
import type { Db } from "../../store/schema.ts";
import type { Swept } from "../../store/sweeps.ts";
import type { Repository, Routed } from "../routing.ts";

/** One sweep of one repository. */
export interface Look {
  db: Db;
  client: RepoClient;
  reads: Conditional;
  repository: Repository & { id: number };
  installation: number;
  /** What its open plans waited on before GitHub was read. */
  watches: Watch[];
  /** What happened before this has been stored, or is too old to count. */
  from: number;
  /** The App's own words may come from a plan that a new or restored database lacks. */
  doubtsStore: boolean;
  /** Nothing if this database has never swept it. */
  last: Swept | undefined;
  seen: Swept["seen"];
  found: Arrival[];
}

export function tell({ found }: Look, routed: Routed | false): void {
  if (routed) found.push({ delivery: randomUUID(), ...routed });
}

/** Remembers how something stands, and tells of it if the last sweep saw it otherwise. */
export function tellIfNew(look: Look, name: string, state: string, routed: Routed): void {
  look.seen[name] = state;
  if (look.last?.seen[name] !== state) tell(look, routed);
}
