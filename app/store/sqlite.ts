import Database from "better-sqlite3";
import { Kysely, SqliteDialect, type SqliteStatement } from "kysely";
import { migrate } from "./migrations/index.ts";
import type { Tables } from "./schema.ts";

export async function openSqlite(file: string): Promise<Kysely<Tables>> {
  const database = new Database(file);
  database.pragma("journal_mode = WAL");
  // A webhook is acknowledged only once its fact would survive a power cut.
  database.pragma("synchronous = FULL");
  const statements = new Map<string, SqliteStatement>();
  const prepare = (sql: string): SqliteStatement => {
    const statement = statements.get(sql) ?? database.prepare(sql);
    statements.set(sql, statement);
    return statement;
  };
  const dialect = new SqliteDialect({ database: { prepare, close: () => database.close() } });
  const db = new Kysely<Tables>({ dialect });
  await migrate(db);
  return db;
}
