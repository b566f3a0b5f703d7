import { randomBytes } from "node:crypto";
import { clip } from "../../contracts/text.ts";
import type { Entry, EntryKind } from "../views/trail/entry.ts";
import type { Sight } from "./cards.ts";
import type { Db } from "./schema.ts";

export interface StoredEntry extends Entry {
  id: string;
  plan: string;
  time: number;
}

const TEXT_LIMIT = 500;
const EVIDENCE_LIMIT = 2000;

let lastTick = 0;

/** Ids sort by time. Within a process they only grow, and the random end keeps replicas apart. */
function nextId(now: number): string {
  lastTick = Math.max(lastTick + 1, now * 1000);
  return `${String(lastTick).padStart(16, "0")}${randomBytes(4).toString("hex")}`;
}

export async function addEntries(db: Db, plan: string, entries: readonly Entry[]): Promise<void> {
  if (entries.length === 0) return;
  const at = Date.now();
  const rows = entries.map(({ kind, text, evidence, ...rest }) => ({
    id: nextId(at),
    plan,
    at,
    kind,
    body: JSON.stringify({
      ...rest,
      text: clip(text, TEXT_LIMIT),
      evidence: evidence ? clip(evidence, EVIDENCE_LIMIT) : undefined,
    }),
  }));
  await db.insertInto("trail").values(rows).execute();
}

/** The newest entries that are older than the one named `before`. */
export async function findEntries(
  { db, scopes }: Sight,
  filter: { kinds: EntryKind[]; plan?: string; before?: string },
  limit: number,
): Promise<StoredEntry[]> {
  if (!scopes.some(Boolean)) return [];
  let query = db
    .selectFrom("trail")
    .selectAll()
    .where("kind", "in", filter.kinds)
    // Asked of each entry, so that the search goes from the newest and stops at the limit.
    .where(
      (entry) =>
        entry.selectFrom("cards").select("scope").whereRef("cards.plan", "=", "trail.plan"),
      "in",
      scopes,
    );
  if (filter.plan) query = query.where("plan", "=", filter.plan);
  if (filter.before) query = query.where("id", "<", filter.before);
  const rows = await query.orderBy("id", "desc").limit(limit).execute();
  return rows.map(({ body, at, ...rest }) => ({
    ...(JSON.parse(body) as Entry),
    ...rest,
    time: at,
  }));
}
