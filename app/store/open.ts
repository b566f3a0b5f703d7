import type { Logger } from "probot";
import { messageOf } from "../../contracts/text.ts";
import type { Peers } from "./peers.ts";
import type { Db } from "./schema.ts";

export interface Store {
  db: Db;
  peers: Peers;
  /** Resolves, with the reason, if this replica loses its locks. It must then end at once. */
  lost?: Promise<unknown>;
  close(): Promise<void>;
}

/** The message tells an operator why. It never holds the URL, which may hold a password. */
export class StoreRefused extends Error {}

export const POSTGRES_URL = /^postgres(ql)?:\/\//;

/** Opens a PostgreSQL URL or an SQLite file, and loads only the driver that it needs. */
export async function openStore(database: string, log: Logger): Promise<Store> {
  try {
    return POSTGRES_URL.test(database)
      ? await (await import("./postgres.ts")).postgresStore(database, log)
      : await (await import("./sqlite.ts")).sqliteStore(database);
  } catch (error) {
    throw new StoreRefused(`the database cannot be opened. ${messageOf(error)}`, { cause: error });
  }
}
