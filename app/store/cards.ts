import { listingOf, type Card, type Listing } from "../views/card.ts";
import type { Db, Tables } from "./schema.ts";

export type StoredCard = Omit<Tables["cards"], "body"> & Card;

/** The scopes that somebody may see. Every query for the dashboard takes one. */
export interface Sight {
  db: Db;
  scopes: string[];
}

/** A scope only grows, since the trail keeps what an earlier plan for the request did elsewhere. */
export async function saveCard(
  db: Db,
  at: Pick<Tables["cards"], "plan" | "installation" | "repo" | "number">,
  repos: readonly number[],
  card: Card,
): Promise<void> {
  const stored = await db
    .selectFrom("cards")
    .select(["scope", "installation", "body"])
    .where("plan", "=", at.plan)
    .executeTakeFirst();
  const ids = new Set([...(stored ? reposIn(stored.scope) : []), at.repo, ...repos]);
  const scope = [...ids].toSorted((a, b) => a - b).join();
  const body = JSON.stringify(card);
  if (stored?.scope === scope && stored.body === body && stored.installation === at.installation)
    return;
  const row = { ...at, scope, body, listing: listingOf(card), updated: Date.now() };
  await db
    .insertInto("cards")
    .values(row)
    .onConflict((conflict) => conflict.column("plan").doUpdateSet(row))
    .execute();
}

/** A plan is in sight only if all of its repositories are: its texts may quote any of them. */
export async function sightOf(db: Db, mayRead: (repo: number) => boolean): Promise<Sight> {
  const rows = await db.selectFrom("cards").select("scope").distinct().execute();
  const scopes = rows.map(({ scope }) => scope).filter((scope) => reposIn(scope).every(mayRead));
  // SQL has no empty list.
  return { db, scopes: ["", ...scopes] };
}

export async function findCards(
  { db, scopes }: Sight,
  filter: { listings?: Listing[]; plans?: string[]; repo?: number; installation?: number },
  { limit, offset = 0 }: { limit: number; offset?: number },
): Promise<StoredCard[]> {
  let query = db.selectFrom("cards").selectAll().where("scope", "in", scopes);
  if (filter.listings) query = query.where("listing", "in", filter.listings);
  if (filter.plans) query = query.where("plan", "in", ["", ...filter.plans]);
  if (filter.repo) query = query.where("repo", "=", filter.repo);
  if (filter.installation) query = query.where("installation", "=", filter.installation);
  const rows = await query
    .orderBy("updated", "desc")
    .orderBy("plan")
    .limit(limit)
    .offset(offset)
    .execute();
  return rows.map(({ body, ...rest }) => ({ ...rest, ...(JSON.parse(body) as Card) }));
}

export async function countCards({ db, scopes }: Sight): Promise<Map<Listing, number>> {
  const rows = await db
    .selectFrom("cards")
    .select(({ fn }) => ["listing", fn.countAll().as("cards")])
    .where("scope", "in", scopes)
    .groupBy("listing")
    .execute();
  return new Map(rows.map(({ listing, cards }) => [listing, Number(cards)]));
}

function reposIn(scope: string): number[] {
  return scope.split(",").map(Number);
}
