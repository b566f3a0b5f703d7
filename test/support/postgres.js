import { randomUUID } from "node:crypto";
import pg from "pg";

/** A server on which tests may create databases. `.ci/with-postgres` starts one. */
export const POSTGRES = process.env.TEST_POSTGRES_URL;

export async function query(url, text, values) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** The URL of an empty database, if there is a server. It lasts as long as the server. */
export async function freshPostgres() {
  if (!POSTGRES) return undefined;
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await query(POSTGRES, `create database ${name}`);
  return Object.assign(new URL(POSTGRES), { pathname: name }).href;
}
