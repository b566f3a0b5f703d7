import type { Effect } from "../flow/effect.ts";
import type { Db } from "./schema.ts";

export interface StoredEffect {
  plan: string;
  effect: Effect;
  /** Attempts that have failed, or that a restart may have cut short. */
  attempts: number;
  due: number;
}

export async function addEffects(db: Db, effects: readonly StoredEffect[]): Promise<void> {
  if (effects.length === 0) return;
  const rows = effects.map(({ effect, ...rest }) => ({
    ...rest,
    id: effect.id,
    body: JSON.stringify(effect),
  }));
  await db.insertInto("effects").values(rows).execute();
}

export function effectsDueBy(db: Db, time: number): Promise<{ id: string; due: number }[]> {
  return db
    .selectFrom("effects")
    .select(["id", "due"])
    .where("due", "<=", time)
    .orderBy("due")
    .execute();
}

/** A database restored from a backup does not know what was done since. */
export async function assumeAttempted(db: Db): Promise<void> {
  await db.updateTable("effects").set({ attempts: 1 }).where("attempts", "=", 0).execute();
}

/** Records that an attempt begins. Returns nothing unless the effect is due and not begun. */
export async function beginEffect(db: Db, id: string): Promise<StoredEffect | undefined> {
  const row = await db
    .updateTable("effects")
    .set({ begun: 1 })
    .where("id", "=", id)
    .where("begun", "=", 0)
    .where("due", "<=", Date.now())
    .returning(["plan", "body", "attempts", "due"])
    .executeTakeFirst();
  return (
    row && {
      plan: row.plan,
      attempts: row.attempts,
      due: row.due,
      effect: JSON.parse(row.body) as Effect,
    }
  );
}

export function effectState(
  db: Db,
  id: string,
): Promise<{ begun: number; due: number } | undefined> {
  return db.selectFrom("effects").select(["begun", "due"]).where("id", "=", id).executeTakeFirst();
}

/** Counts the attempt that was begun as one that may have reached GitHub. */
export async function postponeEffect(db: Db, id: string, due: number): Promise<void> {
  await db
    .updateTable("effects")
    .set((row) => ({ attempts: row("attempts", "+", 1), due, begun: 0 }))
    .where("id", "=", id)
    .execute();
}

/** Returns whether it was still there. */
export async function removeEffect(db: Db, id: string): Promise<boolean> {
  const { numDeletedRows } = await db
    .deleteFrom("effects")
    .where("id", "=", id)
    .executeTakeFirstOrThrow();
  return numDeletedRows > 0;
}
