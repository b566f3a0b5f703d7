import { existsSync, realpathSync } from "node:fs";
import Database from "better-sqlite3";
import { Kysely, SqliteDialect, type SqliteStatement } from "kysely";
import { LRUCache } from "lru-cache";
import { migrate } from "./migrations/index.ts";
import type { Store } from "./open.ts";
import { noPeers } from "./peers.ts";
import type { Tables } from "./schema.ts";

export async function openSqlite(file: string): Promise<Kysely<Tables>> {
  const database = new Database(file);
  database.pragma("journal_mode = WAL");
  // A webhook is acknowledged only once its fact would survive a power cut.
  database.pragma("synchronous = FULL");
  // A longer log is copied back less often, and each page in it only once.
  database.pragma("wal_autocheckpoint = 4000");
  const statements = new LRUCache<string, SqliteStatement>({
    max: 300,
    memoMethod: (sql) => database.prepare(sql),
  });
  const dialect = new SqliteDialect({
    database: { prepare: (sql) => statements.memo(sql), close: () => database.close() },
  });
  const db = new Kysely<Tables>({ dialect });
  await migrate(db);
  return db;
}

export async function sqliteStore(file: string): Promise<Store> {
  const lock = lockBeside(file);
  const db = await openSqlite(file).catch((error: unknown) => {
    lock.close();
    throw error;
  });
  return {
    db,
    peers: noPeers(),
    async close() {
      await db.destroy();
      lock.close();
    },
  };
}

/** The system frees this lock when the process dies. Its own file leaves the database open to backups. */
function lockBeside(file: string): Database.Database {
  const lock = new Database(`${existsSync(file) ? realpathSync(file) : file}-lock`, { timeout: 0 });
  try {
    return lock.exec("BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    if (!(error instanceof Database.SqliteError) || error.code !== "SQLITE_BUSY") throw error;
    throw new Error(`Another Planloom is using ${file}. Replicas need DATABASE_URL.`, {
      cause: error,
    });
  }
}

/** Writes the database as it stood at one moment, while the App goes on writing to it. */
export function copySqlite(file: string, copy: string): void {
  const database = new Database(file, { readonly: true });
  try {
    database.prepare("VACUUM INTO ?").run(copy);
  } finally {
    database.close();
  }
}
