import { setImmediate as nextTurn } from "node:timers/promises";
import { UPKEEP_KEYS } from "./plans.ts";
import type { Db } from "./schema.ts";

/** SQLite's statements block the process, so webhooks get their turn between batches. */
const BATCH = 500;
/** Well over the time by which a sweep overlaps the last. */
const SWEPT_AGAIN_MS = 10 * 60_000;

/**
 * Removes the jobs, decided facts and audit trail of plans that were over before `time`, and others
 * of that age that belong to no request's plan. The plans stay, since their spend carries over.
 */
export async function forgetBefore(db: Db, time: number): Promise<void> {
  // A plan that has ended may still be counting what its cancelled jobs spent.
  const inUse = db
    .selectFrom("plans")
    .select("key")
    .where((plan) =>
      plan.or([
        plan("state", "=", "open"),
        plan("changed", ">=", time),
        plan("key", "in", db.selectFrom("effects").select("plan")),
      ]),
    );

  await inBatches(() =>
    db
      .deleteFrom("facts")
      .where("id", "in", (facts) =>
        facts
          .selectFrom("facts")
          .select("id")
          .where("decided", "<>", 0)
          .where("at", "<", time)
          .where("plan", "not in", inUse.where("key", "not like", UPKEEP_KEYS))
          // The next sweep must recognise these, however long the App was down or the repository away.
          .where((fact) =>
            fact.not(
              fact.exists(
                fact
                  .selectFrom("plans")
                  .innerJoin("sweeps", "sweeps.repo", "plans.repo")
                  .select("plans.key")
                  .whereRef("plans.key", "=", "facts.plan")
                  .where("facts.delivery", "is not", null)
                  .where((row) => row("facts.at", ">", row("sweeps.at", "-", SWEPT_AGAIN_MS))),
              ),
            ),
          )
          .orderBy("id")
          .limit(BATCH),
      )
      .executeTakeFirstOrThrow(),
  );
  await inBatches(() =>
    db
      .deleteFrom("trail")
      .where("id", "in", (trail) =>
        trail
          .selectFrom("trail")
          .select("id")
          .where("at", "<", time)
          .where("plan", "not in", inUse.where("key", "not like", UPKEEP_KEYS))
          .limit(BATCH),
      )
      .executeTakeFirstOrThrow(),
  );
  await inBatches(() =>
    db
      .deleteFrom("jobs")
      .where("id", "in", (jobs) =>
        jobs.selectFrom("jobs").select("id").where("plan", "not in", inUse).limit(BATCH),
      )
      .executeTakeFirstOrThrow(),
  );
}

async function inBatches(remove: () => Promise<{ numDeletedRows: bigint }>): Promise<void> {
  while ((await remove()).numDeletedRows > 0) await nextTurn();
}
