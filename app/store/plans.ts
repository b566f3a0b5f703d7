import type { SelectQueryBuilder } from "kysely";
import type { Plan } from "../flow/plan.ts";
import { route } from "../flow/routes.ts";
import { watchesOf, type Watch } from "../flow/watch.ts";
import { inStatements } from "./in-statements.ts";
import type { Db, Tables } from "./schema.ts";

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
    watches: JSON.stringify(watchesOf(plan)),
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
  return [...new Set([...(await plansByRoute(db, routes)).values()].flat())];
}

/** The plans on each route that has any. */
export async function plansByRoute(
  db: Db,
  routes: readonly string[],
): Promise<Map<string, string[]>> {
  const plans = new Map<string, string[]>();
  for (const some of inStatements([...new Set(routes)])) {
    const rows = await db
      .selectFrom("routes")
      .select(["route", "plan"])
      .where("route", "in", some)
      .execute();
    for (const { route: name, plan } of rows) plans.getOrInsert(name, []).push(plan);
  }
  return plans;
}

/** The plans that an issue or a pull request belongs to. */
export async function loadPlansAt(db: Db, repo: number, number: number): Promise<Plan[]> {
  const rows = await onRoute(db, route.issue(repo, number)).select("body").execute();
  return rows.map(({ body }) => JSON.parse(body) as Plan);
}

/** One for each open plan with an interest in the repository. */
export async function watchesIn(db: Db, repo: number): Promise<Watch[]> {
  const rows = await onRoute(db, route.repo(repo)).select("watches").execute();
  return rows.flatMap(({ watches }) => (JSON.parse(watches) as Record<number, Watch>)[repo] ?? []);
}

function onRoute(db: Db, name: string): SelectQueryBuilder<Tables, "routes" | "plans", object> {
  return db
    .selectFrom("routes")
    .innerJoin("plans", "plans.key", "routes.plan")
    .where("route", "=", name);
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
