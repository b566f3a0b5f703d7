import { UPKEEP_KEYS } from "./plans.ts";
import type { Db } from "./schema.ts";

export interface Backlog {
  count: number;
  /** Since when the oldest has waited. */
  since: number | null;
}

export function factBacklog(db: Db): Promise<Backlog> {
  return db
    .selectFrom("facts")
    .select(({ fn }) => [
      fn.countAll<number>().as("count"),
      fn.min<number | null>("at").as("since"),
    ])
    .where("decided", "=", 0)
    .executeTakeFirstOrThrow();
}

export function effectBacklog(db: Db): Promise<Backlog> {
  return db
    .selectFrom("effects")
    .select(({ fn }) => [
      fn.countAll<number>().as("count"),
      fn.min<number | null>("due").as("since"),
    ])
    .where("due", "<=", Date.now())
    .executeTakeFirstOrThrow();
}

export function planCounts(db: Db): Promise<{ state: string; count: number }[]> {
  return db
    .selectFrom("plans")
    .select(({ fn }) => ["state", fn.countAll<number>().as("count")])
    .where("key", "not like", UPKEEP_KEYS)
    .groupBy("state")
    .execute();
}
