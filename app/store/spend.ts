import type { Amounts } from "../flow/jobs/budget.ts";
import type { Sight } from "./cards.ts";
import type { Db, Tables } from "./schema.ts";

const GROUPS = {
  day: "spend.day",
  role: "spend.role",
  plan: "spend.plan",
  repo: "cards.repo",
  installation: "cards.installation",
} as const;

export interface Total extends Amounts {
  key: string;
}

export async function addSpend(db: Db, spend: Tables["spend"]): Promise<void> {
  await db
    .insertInto("spend")
    .values(spend)
    .onConflict((conflict) =>
      conflict.columns(["plan", "day", "role"]).doUpdateSet((row) => ({
        usd: row("spend.usd", "+", spend.usd),
        minutes: row("spend.minutes", "+", spend.minutes),
      })),
    )
    .execute();
}

/** The largest totals first. `since` is a day. */
export async function spendBy(
  { db, scopes }: Sight,
  group: keyof typeof GROUPS,
  { since = 0, plan, limit = 100 }: { since?: number; plan?: string; limit?: number },
): Promise<Total[]> {
  let query = db
    .selectFrom("spend")
    .innerJoin("cards", "cards.plan", "spend.plan")
    .where("scope", "in", scopes)
    .where("day", ">=", since);
  if (plan) query = query.where("spend.plan", "=", plan);
  const rows = await query
    .select(({ fn }) => [
      `${GROUPS[group]} as key`,
      fn.sum("usd").as("usd"),
      fn.sum("minutes").as("minutes"),
    ])
    .groupBy(GROUPS[group])
    .orderBy("usd", "desc")
    .orderBy("key")
    .limit(limit)
    .execute();
  return rows.map((row) => ({
    key: String(row.key),
    usd: Number(row.usd),
    minutes: Number(row.minutes),
  }));
}
