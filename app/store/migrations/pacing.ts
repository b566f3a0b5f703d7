import type { Migration } from "kysely/migration";

export const pacing: Migration = {
  async up({ schema }) {
    await schema
      .createTable("pacing")
      .addColumn("installation", "bigint", (column) => column.primaryKey())
      .addColumn("version", "bigint", (column) => column.notNull())
      .addColumn("body", "text", (column) => column.notNull())
      .execute();
  },
};
