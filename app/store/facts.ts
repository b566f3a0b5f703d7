import type { Fact } from "../flow/fact.ts";
import { inStatements } from "./in-statements.ts";
import type { Db } from "./schema.ts";

export interface StoredFact {
  id: number;
  fact: Fact;
}

export interface NewFact {
  plan: string;
  fact: Fact;
  delivery?: string;
}

export function addFact(db: Db, plan: string, fact: Fact, delivery?: string): Promise<void> {
  return addFacts(db, [{ plan, fact, delivery }]);
}

/** Skips a delivery that is already stored. */
export async function addFacts(db: Db, facts: readonly NewFact[]): Promise<void> {
  const at = Date.now();
  for (const some of inStatements(facts))
    await db
      .insertInto("facts")
      .values(
        some.map(({ plan, fact, delivery = null }) => ({
          plan,
          delivery,
          body: JSON.stringify(fact),
          at,
          decided: 0,
        })),
      )
      .onConflict((conflict) => conflict.doNothing())
      .execute();
}

/** Ids may commit out of order, so the mark and not a position tells what is left. */
export async function undecidedFacts(db: Db, plan: string): Promise<StoredFact[]> {
  const rows = await db
    .selectFrom("facts")
    .select(["id", "body"])
    .where("decided", "=", 0)
    .where("plan", "=", plan)
    .orderBy("id")
    // Few enough that deciding them keeps no webhook waiting for long.
    .limit(25)
    .execute();
  return rows.map(({ id, body }) => ({ id, fact: JSON.parse(body) as Fact }));
}

export async function plansWithUndecidedFacts(db: Db): Promise<string[]> {
  const rows = await db
    .selectFrom("facts")
    .select("plan")
    .distinct()
    .where("decided", "=", 0)
    .execute();
  return rows.map(({ plan }) => plan);
}

/** Throws if another replica got to any of them first, so that this decision is not stored. */
export async function markDecided(db: Db, facts: readonly StoredFact[]): Promise<void> {
  const ids = facts.map(({ id }) => id);
  const { numUpdatedRows } = await db
    .updateTable("facts")
    .set({ decided: 1 })
    .where("id", "in", ids)
    // Spelled so that SQLite finds the rows by their ids.
    .where("decided", "<>", 1)
    .executeTakeFirstOrThrow();
  if (Number(numUpdatedRows) !== ids.length) throw new Error("A fact was decided twice.");
}

export async function isDelivered(db: Db, delivery: string): Promise<boolean> {
  const rows = await db
    .selectFrom("facts")
    .select("id")
    .where("delivery", "=", delivery)
    .limit(1)
    .execute();
  return rows.length > 0;
}
