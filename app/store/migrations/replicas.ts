import type { Migration } from "kysely/migration";

export const replicas: Migration = {
  async up({ schema }) {
    await schema
      .createTable("chores")
      .addColumn("name", "text", (column) => column.primaryKey())
      .addColumn("began", "bigint", (column) => column.notNull())
      .execute();
    await schema
      .alterTable("effects")
      .addColumn("begun", "integer", (column) => column.notNull().defaultTo(0))
      .execute();
    await schema
      .alterTable("plans")
      .addColumn("changed", "bigint", (column) => column.notNull().defaultTo(0))
      .execute();
    await schema.createIndex("jobs_by_plan").on("jobs").column("plan").execute();
    await schema.createIndex("effects_by_due").on("effects").column("due").execute();
  },
};
