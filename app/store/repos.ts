import type { Selectable } from "kysely";
import type { Db, Tables } from "./schema.ts";

/** A repository on which the App is installed, or once was. */
export interface KnownRepo {
  id: number;
  installation: number;
  /** Its name now. A plan keeps the name under which it first met it. */
  slug: string;
  state: "active" | "archived" | "suspended" | "removed" | "deleted";
  /** When this database first knew it. Nothing that people did there before then starts a plan. */
  since: number;
}

/** With what its upkeep was last told: 1 if it was chosen by name, and the build of the Action. */
export type RepoRow = Selectable<Tables["repos"]>;

export function allRepos(db: Db): Promise<RepoRow[]> {
  return db.selectFrom("repos").selectAll().execute();
}

export function reposById(db: Db, ids: readonly number[]): Promise<RepoRow[]> {
  return db.selectFrom("repos").selectAll().where("id", "in", ids).execute();
}

/** Returns false, and does nothing, if the repository has a row already. */
export async function addRepo(db: Db, repo: KnownRepo | RepoRow): Promise<boolean> {
  const added = await db
    .insertInto("repos")
    .values(repo)
    .onConflict((conflict) => conflict.doNothing())
    .returning("id")
    .execute();
  return added.length > 0;
}

/** Returns false, and does nothing, if the row has changed since it was read as `from`. */
export async function replaceRepo(db: Db, from: RepoRow, to: RepoRow): Promise<boolean> {
  const replaced = await db
    .updateTable("repos")
    .set(to)
    .where((where) => where.and(from))
    .returning("id")
    .execute();
  return replaced.length > 0;
}

export function activeRepos(db: Db): Promise<KnownRepo[]> {
  return db.selectFrom("repos").selectAll().where("state", "=", "active").execute();
}
