import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

/** The server ends a session that has been silent this long, and so frees its locks. */
export const SILENCE_MS = 15_000;
/** A replica trusts its locks for less time than the server keeps them. */
const TRUST_MS = 10_000;
const HEARTBEAT_MS = 2000;
const WAIT_MS = 100;

/** The one connection that holds a replica's advisory locks. It is never replaced. */
export class LockSession {
  readonly lost: Promise<unknown>;
  readonly #client: pg.Client;
  #lose: (reason: unknown) => void = () => {};
  #isLost = false;
  #trustedUntil = 0;
  #lastQuery: Promise<unknown> = Promise.resolve();
  #heartbeat: NodeJS.Timeout | undefined;

  static async open(connection: pg.ClientConfig): Promise<LockSession> {
    const client = new pg.Client({ ...connection, query_timeout: TRUST_MS });
    const session = new LockSession(client);
    await client.connect();
    await session.#ask("set_config('idle_session_timeout', $1, false)", String(SILENCE_MS));
    session.#heartbeat = setInterval(() => void session.#ask("true").catch(() => {}), HEARTBEAT_MS);
    return session;
  }

  private constructor(client: pg.Client) {
    this.#client = client;
    this.lost = new Promise((resolve) => {
      this.#lose = (reason) => {
        this.#isLost = true;
        resolve(reason);
      };
    });
    client.on("error", this.#lose);
  }

  async ifFree(name: string, work: () => Promise<void>): Promise<boolean> {
    if (!(await this.#ask("pg_try_advisory_lock(hashtextextended($1, 0))", name))) return false;
    try {
      await work();
      return true;
    } finally {
      await this.#ask("pg_advisory_unlock(hashtextextended($1, 0))", name);
    }
  }

  /** Asks again and again, since a query that waited would hold up the heartbeat. */
  async inTurn(name: string, work: () => Promise<void>): Promise<void> {
    while (!(await this.ifFree(name, work))) await sleep(WAIT_MS);
  }

  requireAlive(): void {
    if (this.#isLost || Date.now() > this.#trustedUntil)
      throw new Error("This replica is out of touch with the database.");
  }

  async close(): Promise<void> {
    clearInterval(this.#heartbeat);
    await this.#lastQuery;
    await this.#client.end();
  }

  /** After any failure it is unknown which locks are held, so all count as lost. */
  #ask(expression: string, ...values: string[]): Promise<unknown> {
    const answer = this.#lastQuery.then(async () => {
      const sent = Date.now();
      const { rows } = await this.#client.query<{ answer: unknown }>(
        `select ${expression} as answer`,
        values,
      );
      this.#trustedUntil = sent + TRUST_MS;
      return rows[0]?.answer;
    });
    this.#lastQuery = answer.catch(this.#lose);
    return answer;
  }
}
