import type { Migration } from "kysely/migration";

export const dashboard: Migration = {
  async up({ schema }) {
    await schema
      .createTable("cards")
      .addColumn("plan", "text", (column) => column.primaryKey())
      .addColumn("scope", "text", (column) => column.notNull())
      .addColumn("installation", "bigint", (column) => column.notNull())
      .addColumn("repo", "bigint", (column) => column.notNull())
      .addColumn("number", "integer", (column) => column.notNull())
      .addColumn("listing", "text", (column) => column.notNull())
      .addColumn("updated", "bigint", (column) => column.notNull())
      .addColumn("body", "text", (column) => column.notNull())
      .execute();
    await schema.createIndex("cards_by_scope").on("cards").columns(["scope", "listing"]).execute();

    await schema
      .createTable("trail")
      .addColumn("id", "text", (column) => column.primaryKey())
      .addColumn("plan", "text", (column) => column.notNull())
      .addColumn("at", "bigint", (column) => column.notNull())
      .addColumn("kind", "text", (column) => column.notNull())
      .addColumn("body", "text", (column) => column.notNull())
      .execute();
    await schema.createIndex("trail_by_plan").on("trail").columns(["plan", "id"]).execute();
    await schema.createIndex("trail_by_kind").on("trail").columns(["kind", "id"]).execute();

    await schema
      .createTable("spend")
      .addColumn("plan", "text", (column) => column.notNull())
      .addColumn("day", "integer", (column) => column.notNull())
      .addColumn("role", "text", (column) => column.notNull())
      .addColumn("usd", "double precision", (column) => column.notNull())
      .addColumn("minutes", "double precision", (column) => column.notNull())
      .addPrimaryKeyConstraint("spend_key", ["plan", "day", "role"])
      .execute();
  },
};
