import { PostgresAdapter } from "kysely";
import type { Migration } from "kysely/migration";

export const plans: Migration = {
  async up(db) {
    const { schema } = db;
    // SQLite numbers an integer key by itself, and no other kind.
    const isPostgres = db.getExecutor().adapter instanceof PostgresAdapter;
    await schema
      .createTable("facts")
      .addColumn("id", isPostgres ? "bigserial" : "integer", (column) => column.primaryKey())
      .addColumn("plan", "text", (column) => column.notNull())
      .addColumn("delivery", "text")
      .addColumn("body", "text", (column) => column.notNull())
      .addColumn("at", "bigint", (column) => column.notNull())
      .addColumn("decided", "integer", (column) => column.notNull())
      .addUniqueConstraint("facts_once", ["delivery", "plan"])
      .execute();
    await schema.createIndex("facts_to_decide").on("facts").columns(["decided", "plan"]).execute();

    await schema
      .createTable("plans")
      .addColumn("key", "text", (column) => column.primaryKey())
      // SQLite reads through a row's earlier columns to reach a later one.
      .addColumn("watches", "text", (column) => column.notNull())
      .addColumn("body", "text", (column) => column.notNull())
      .addColumn("installation", "bigint", (column) => column.notNull())
      .addColumn("repo", "bigint", (column) => column.notNull())
      .addColumn("state", "text", (column) => column.notNull())
      .addColumn("points", "double precision", (column) => column.notNull())
      .addColumn("usd", "double precision", (column) => column.notNull())
      .execute();
    await schema.createIndex("plans_by_state").on("plans").columns(["state", "key"]).execute();
    await schema.createIndex("plans_by_repo").on("plans").columns(["repo", "state"]).execute();

    await schema
      .createTable("routes")
      .addColumn("route", "text", (column) => column.notNull())
      .addColumn("plan", "text", (column) => column.notNull())
      .addPrimaryKeyConstraint("routes_key", ["route", "plan"])
      .execute();
    await schema.createIndex("routes_by_plan").on("routes").column("plan").execute();

    await schema
      .createTable("effects")
      .addColumn("id", "text", (column) => column.primaryKey())
      .addColumn("plan", "text", (column) => column.notNull())
      .addColumn("body", "text", (column) => column.notNull())
      .addColumn("attempts", "integer", (column) => column.notNull())
      .addColumn("due", "bigint", (column) => column.notNull())
      .execute();

    await schema
      .createTable("claims")
      .addColumn("job", "text", (column) => column.primaryKey())
      .addColumn("plan", "text", (column) => column.notNull())
      .addColumn("installation", "bigint", (column) => column.notNull())
      .addColumn("body", "text", (column) => column.notNull())
      .execute();
    await schema
      .createIndex("claims_by_installation")
      .on("claims")
      .column("installation")
      .execute();
    await schema.createIndex("claims_by_plan").on("claims").column("plan").execute();

    await schema
      .createTable("daily_use")
      .addColumn("installation", "bigint", (column) => column.notNull())
      .addColumn("day", "integer", (column) => column.notNull())
      .addColumn("usd", "double precision", (column) => column.notNull())
      .addColumn("minutes", "double precision", (column) => column.notNull())
      .addPrimaryKeyConstraint("daily_use_key", ["installation", "day"])
      .execute();

    await schema
      .createTable("jobs")
      .addColumn("id", "text", (column) => column.primaryKey())
      .addColumn("plan", "text", (column) => column.notNull())
      .addColumn("body", "text", (column) => column.notNull())
      .addColumn("artifact", "text")
      .execute();
  },
};
