import type { Migration } from "kysely/migration";

export const repos: Migration = {
  async up({ schema }) {
    await schema
      .createTable("repos")
      .addColumn("id", "bigint", (column) => column.primaryKey())
      .addColumn("installation", "bigint", (column) => column.notNull())
      .addColumn("slug", "text", (column) => column.notNull())
      .addColumn("state", "text", (column) => column.notNull())
      .addColumn("since", "bigint", (column) => column.notNull())
      .addColumn("invited", "integer", (column) => column.notNull().defaultTo(0))
      .addColumn("action", "text", (column) => column.notNull().defaultTo(""))
      .execute();
  },
};
