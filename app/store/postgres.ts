import { Logger as WorkerLogger, run, runMigrations, type Runner } from "graphile-worker";
import { Kysely, PostgresDialect, sql } from "kysely";
import pg from "pg";
import type { Logger } from "probot";
import { migrate } from "./migrations/index.ts";
import type { Store } from "./open.ts";
import { noPeers, type Call, type Peers } from "./peers.ts";
import { LockSession, SILENCE_MS } from "./postgres-locks.ts";
import type { Tables } from "./schema.ts";
import { withoutNul } from "./without-nul.ts";

/** Ids and times are far below 2^53, but pg would hand them over as text. */
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.NUMERIC, Number);

export async function postgresStore(connectionString: string, log: Logger): Promise<Store> {
  const connection = {
    connectionString,
    application_name: "planloom",
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    // A replica that goes silent in a transaction must not keep its rows.
    idle_in_transaction_session_timeout: SILENCE_MS,
  };
  const poolOf = (options: pg.PoolConfig): pg.Pool =>
    new pg.Pool({ ...connection, ...options })
      // The pool replaces a broken connection, and a query that was on it fails by itself.
      .on("error", (error) => log.warn({ reason: error.message }, "A database connection broke"))
      .on("connect", (client) => client.on("error", () => {}));
  const locks = await LockSession.open(connection);
  const dialect = new PostgresDialect({ pool: poolOf({ max: 8, types }) });
  const db = new Kysely<Tables>({ dialect, plugins: [withoutNul] });
  const worker = {
    pgPool: poolOf({ max: 3 }),
    logger: new WorkerLogger(() => (level, message) => {
      if (["error", "warning"].includes(level)) log.warn(message);
    }),
  };
  let runner: Runner | undefined;
  async function close(): Promise<void> {
    await runner?.stop();
    await Promise.all([db.destroy(), worker.pgPool.end()]);
    await locks.close();
  }

  try {
    await locks.inTurn("migration", async () => {
      await migrate(db);
      await runMigrations(worker);
    });
  } catch (error) {
    await close();
    throw error;
  }

  // A session may take its own lock twice, so the process keeps a list too.
  const here = noPeers();
  const peers: Peers = {
    async alone(name, work) {
      let done = false;
      await here.alone(name, async () => {
        done = await locks.ifFree(name, work);
      });
      return done;
    },
    async takeTurn(tx, name) {
      await sql`select pg_advisory_xact_lock(hashtextextended(${name}, 0))`.execute(tx);
    },
    requireLocks: () => locks.requireAlive(),
    queue: {
      async send(call, at) {
        await sql`select 1 from graphile_worker.add_job('call', ${JSON.stringify(call)}::json, run_at := ${new Date(at)})`.execute(
          db,
        );
      },
      async listen(answer) {
        runner = await run({
          ...worker,
          // A job only passes its call on: graphile-worker would keep a killed worker's jobs for hours.
          taskList: { call: (call) => answer(call as Call) },
          parsedCronItems: [],
          pollInterval: 500,
          noHandleSignals: true,
        });
      },
    },
  };
  return { db, peers, lost: locks.lost, close };
}
