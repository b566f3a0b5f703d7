/** SQLite's codes, PostgreSQL's classes and the socket's errors for trouble that may pass. */
const PASSING =
  /^(SQLITE_(BUSY|LOCKED|FULL|IOERR|READONLY|CANTOPEN)|(08|25|40|53|57|58)\w{3}$|E(CONN|PIPE|TIMEDOUT|NOTFOUND|AI_AGAIN|HOSTUNREACH))/;

/** pg gives these no code. */
const BROKEN_CONNECTION =
  /^(Connection terminated|timeout exceeded|Query read timeout|Client has encountered)/;

export function isStoreOutage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return "code" in error ? PASSING.test(String(error.code)) : BROKEN_CONNECTION.test(error.message);
}
