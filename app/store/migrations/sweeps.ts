import type { Migration } from "kysely/migration";

export const sweeps: Migration = {
  async up({ schema }) {
    await schema
      .createTable("sweeps")
      .addColumn("repo", "bigint", (column) => column.primaryKey())
      .addColumn("at", "bigint", (column) => column.notNull())
      .addColumn("body", "text", (column) => column.notNull())
      .execute();
  },
};
