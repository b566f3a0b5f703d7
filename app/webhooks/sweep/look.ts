import { randomUUID } from "node:crypto";
import { worksOf } from "../../flow/lookup.ts";
import type { Plan } from "../../flow/plan.ts";
import type { Work } from "../../flow/work-state.ts";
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
  /** The open plans with an interest in it, as they stood before GitHub was read. */
  plans: Plan[];
  /** What happened before this has been stored, or is too old to count. */
  from: number;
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

/** Whether an item is in the swept repository, under whatever name its plan knows that. */
export function isHere(
  { repository }: Look,
  { request, repos }: Plan,
  { repo }: { repo: string },
): boolean {
  return (repo === request.repo ? request.repoId : repos[repo]?.id) === repository.id;
}

export function openWorks(look: Look): Work[] {
  return look.plans.flatMap((plan) =>
    worksOf(plan).filter((work) => !work.end && isHere(look, plan, work)),
  );
}
