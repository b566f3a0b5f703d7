import type { Artifact } from "../../contracts/artifact.ts";
import type { Db } from "./schema.ts";

/** Kept as the exact text that was sent, since the artifact must echo its hash. */
export async function saveJob(db: Db, plan: string, id: string, json: string): Promise<void> {
  await db
    .insertInto("jobs")
    .values({ id, plan, body: json })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function loadJob(db: Db, id: string): Promise<string> {
  return (await db.selectFrom("jobs").select("body").where("id", "=", id).executeTakeFirstOrThrow())
    .body;
}

export async function saveArtifact(db: Db, id: string, artifact: Artifact): Promise<void> {
  await db
    .updateTable("jobs")
    .set({ artifact: JSON.stringify(artifact) })
    .where("id", "=", id)
    .execute();
}

export async function loadArtifact(db: Db, id: string): Promise<Artifact> {
  const { artifact } = await db
    .selectFrom("jobs")
    .select("artifact")
    .where("id", "=", id)
    .where("artifact", "is not", null)
    .executeTakeFirstOrThrow();
  return JSON.parse(String(artifact)) as Artifact;
}

export async function hasJob(db: Db, id: string): Promise<boolean> {
  return (await db.selectFrom("jobs").select("id").where("id", "=", id).execute()).length > 0;
}
