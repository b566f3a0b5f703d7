import { NOTHING_USED, type Used } from "../github/allowance.ts";
import type { Ledger } from "../github/pacer.ts";
import type { Db } from "./schema.ts";

/** An installation belongs to one App, so the reviewer's has a row of its own. */
export function ledgerOf(db: Db, installation: number): Ledger {
  return {
    async read() {
      const row = await db
        .selectFrom("pacing")
        .select(["version", "body"])
        .where("installation", "=", installation)
        .executeTakeFirst();
      return {
        version: row?.version ?? 0,
        used: row ? (JSON.parse(row.body) as Used) : NOTHING_USED,
      };
    },

    async write({ version, used }) {
      const row = { version, body: JSON.stringify(used) };
      const { numInsertedOrUpdatedRows } = await db
        .insertInto("pacing")
        .values({ installation, ...row })
        .onConflict((conflict) =>
          conflict
            .column("installation")
            .doUpdateSet(row)
            .where("pacing.version", "=", version - 1),
        )
        .executeTakeFirstOrThrow();
      return numInsertedOrUpdatedRows === 1n;
    },
  };
}
