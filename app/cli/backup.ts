import { existsSync, rmSync, writeFileSync } from "node:fs";
import { messageOf } from "../../contracts/text.ts";
import { copySqlite } from "../store/sqlite.ts";
import { readEnvironment } from "./environment.ts";
import { UsageError } from "./usage.ts";

export function backUp(file: string): boolean {
  const { DATABASE_URL: url, PLANLOOM_DATABASE: database } = readEnvironment();
  if (url)
    throw new UsageError(
      'DATABASE_URL is set. Back PostgreSQL up with: pg_dump --format=custom --file=FILE "$DATABASE_URL"',
    );
  if (!existsSync(database))
    throw new UsageError(
      `there is no ${database}. Run this where serve runs, or set PLANLOOM_DATABASE.`,
    );
  try {
    // It holds private repositories' code, and must replace no other file.
    writeFileSync(file, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    throw new UsageError(`cannot create ${file}: ${messageOf(error)}`);
  }
  try {
    copySqlite(database, file);
    return true;
  } catch (error) {
    rmSync(file);
    console.error(`planloom: the backup failed: ${messageOf(error)}`);
    return false;
  }
}
