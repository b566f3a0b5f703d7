import type { Db } from "./schema.ts";

/** A repository's last whole sweep. */
export interface Swept {
  /** When it began. */
  at: number;
  /** How each thing that plans were waiting on stood then. */
  seen: Record<string, string>;
}

export async function loadSwept(db: Db, repo: number): Promise<Swept | undefined> {
  const row = await db.selectFrom("sweeps").selectAll().where("repo", "=", repo).executeTakeFirst();
  return row && { at: row.at, seen: JSON.parse(row.body) as Swept["seen"] };
}

export async function saveSwept(db: Db, repo: number, { at, seen }: Swept): Promise<void> {
  const row = { at, body: JSON.stringify(seen) };
  await db
    .insertInto("sweeps")
    .values({ repo, ...row })
    .onConflict((conflict) => conflict.column("repo").doUpdateSet(row))
    .execute();
}
