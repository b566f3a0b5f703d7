import type { Db } from "./schema.ts";

export async function choreBegan(db: Db, name: string): Promise<number> {
  const row = await db
    .selectFrom("chores")
    .select("began")
    .where("name", "=", name)
    .executeTakeFirst();
  return row?.began ?? 0;
}

export async function beginChore(db: Db, name: string, began: number): Promise<void> {
  await db
    .insertInto("chores")
    .values({ name, began })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ began }))
    .execute();
}
