import type { Plan } from "../flow/plan.ts";
import type { Db } from "./schema.ts";

/** For `like`: the keys of the repositories' upkeep records, which stay open for ever. */
export const UPKEEP_KEYS = "%#0";

export async function loadPlan(db: Db, key: string): Promise<Plan | undefined> {
  const row = await db.selectFrom("plans").select("body").where("key", "=", key).executeTakeFirst();
  return row && (JSON.parse(row.body) as Plan);
}

export async function savePlan(db: Db, key: string, plan: Plan): Promise<void> {
  const points = plan.children.reduce(
    (sum, { end, planned }) => sum + (end === "landed" ? planned.points : 0),
    0,
  );
  const { installation, request, spent } = plan;
  const row = {
    body: JSON.stringify(plan),
    installation,
    repo: request.repoId,
    state: plan.end ?? ("open" as const),
    changed: Date.now(),
    points,
    usd: spent.usd,
  };
  await db
    .insertInto("plans")
    .values({ key, ...row })
    .onConflict((conflict) => conflict.column("key").doUpdateSet(row))
    .execute();
}

export async function saveRoutes(db: Db, plan: string, routes: readonly string[]): Promise<void> {
  await db.deleteFrom("routes").where("plan", "=", plan).execute();
  if (routes.length === 0) return;
  await db
    .insertInto("routes")
    .values([...new Set(routes)].map((route) => ({ route, plan })))
    .execute();
}

export async function plansOn(db: Db, routes: readonly string[]): Promise<string[]> {
  const rows = await db
    .selectFrom("routes")
    .select("plan")
    .distinct()
    .where("route", "in", routes)
    .execute();
  return rows.map(({ plan }) => plan);
}

export async function loadPlansOn(db: Db, route: string): Promise<Plan[]> {
  const rows = await db
    .selectFrom("routes")
    .innerJoin("plans", "plans.key", "routes.plan")
    .select("body")
    .where("route", "=", route)
    .execute();
  return rows.map(({ body }) => JSON.parse(body) as Plan);
}

export async function loadOpenPlans(db: Db, installation: number): Promise<Plan[]> {
  const rows = await db
    .selectFrom("plans")
    .select("body")
    .where("installation", "=", installation)
    .where("state", "=", "open")
    .execute();
  return rows.map(({ body }) => JSON.parse(body) as Plan);
}

/** What a point has cost in a repository's merged plans. */
export async function usdPerPoint(db: Db, repo: number): Promise<number | undefined> {
  const { usd, points } = await db
    .selectFrom("plans")
    .select(({ fn }) => [
      fn.sum<number | null>("usd").as("usd"),
      fn.sum<number | null>("points").as("points"),
    ])
    .where("repo", "=", repo)
    .where("state", "=", "merged")
    .executeTakeFirstOrThrow();
  return points ? (usd ?? 0) / points : undefined;
}
