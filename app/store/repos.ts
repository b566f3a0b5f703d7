import type { Db } from "./schema.ts";

/** A repository on which the App is installed, or once was. */
export interface KnownRepo {
  id: number;
  installation: number;
  /** Its name now. A plan keeps the name under which it first met it. */
  slug: string;
  state: "active" | "archived" | "suspended" | "removed";
  /** When this database first knew it. Nothing that people did there before then starts a plan. */
  since: number;
}

export function activeRepos(db: Db): Promise<KnownRepo[]> {
  return db.selectFrom("repos").selectAll().where("state", "=", "active").execute();
}

export async function saveRepo(db: Db, { id, since, ...now }: KnownRepo): Promise<void> {
  await db
    .insertInto("repos")
    .values({ id, since, ...now })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(now))
    .execute();
}
