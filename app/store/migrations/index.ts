import type { Kysely } from "kysely";
import { Migrator } from "kysely/migration";
import { messageOf } from "../../../contracts/text.ts";
import type { Tables } from "../schema.ts";
import { dashboard } from "./dashboard.ts";
import { pacing } from "./pacing.ts";
import { plans } from "./plans.ts";
import { replicas } from "./replicas.ts";
import { repos } from "./repos.ts";
import { sweeps } from "./sweeps.ts";

/** They run in the order of their names. One that has been released never changes. */
const migrations = {
  "001-plans": plans,
  "002-repos": repos,
  "003-replicas": replicas,
  "004-dashboard": dashboard,
  "005-pacing": pacing,
  "006-sweeps": sweeps,
};

export async function migrate(db: Kysely<Tables>): Promise<void> {
  const provider = { getMigrations: () => Promise.resolve(migrations) };
  const { error } = await new Migrator({ db, provider }).migrateToLatest();
  if (/previously executed migration .* is missing/.test(String(error)))
    throw new Error(
      "It was written by a newer release of Planloom. Run that release, or restore a backup from before the upgrade.",
    );
  if (error) throw new Error(`A migration failed: ${messageOf(error)}`, { cause: error });
}
