import * as z from "zod";

const failedRequest = z.object({
  status: z.number(),
  response: z.object({ headers: z.record(z.string(), z.unknown()) }).optional(),
});

const failedQuery = z.object({
  errors: z.array(z.object({ type: z.string().optional(), message: z.string() })),
});

/** When GitHub names no time itself, it asks for a minute, and for longer after each refusal. */
const FIRST_LIMIT_WAIT_MS = 60_000;
const LONGEST_LIMIT_WAIT_MS = 900_000;
const SHORTEST_LIMIT_WAIT_MS = 1000;

interface Answer {
  status: number;
  headers: Record<string, unknown>;
  data: unknown;
}

/** Thrown in place of sending a write that the plan no longer wants. */
export class Withdrawn extends Error {}

/** There is no answer yet, though a later attempt may get one. */
export class NotYet extends Error {}

class CutOff extends Error {}

/** Octokit hands over a body that broke off as an empty one, which would read as an empty list. */
export function requireWhole({ status, headers, data }: Answer): void {
  const isBroken = String(headers["content-type"]).startsWith("application/json")
    ? typeof data === "string"
    : data instanceof ArrayBuffer && data.byteLength === 0;
  if (isBroken && (status === 200 || status === 201))
    throw new CutOff("GitHub's answer was cut off.");
}

export function hasStatus(error: unknown, ...statuses: number[]): error is Error {
  return statuses.includes(failedRequest.safeParse(error).data?.status ?? 0);
}

/** Whether this is how GitHub would answer if the repository were out of reach. */
export function isRefusal(error: unknown): boolean {
  const types = failedQuery.safeParse(error).data?.errors.map(({ type }) => type) ?? [];
  return (
    hasStatus(error, 401, 403, 404) || types.includes("NOT_FOUND") || types.includes("FORBIDDEN")
  );
}

/** For `.catch`: turns the given statuses into `undefined`. */
export function ignoring(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, ...statuses)) throw error;
    return undefined;
  };
}

/** For `.catch`: turns GraphQL's answer that a node does not exist into `undefined`. */
export function ignoringMissingNode(error: unknown): undefined {
  if (!failedQuery.safeParse(error).data?.errors.every(({ type }) => type === "NOT_FOUND"))
    throw error;
  return undefined;
}

/** A query for several nodes still answers for those that exist. */
export function withoutMissingNodes<Data>(query: Promise<Data>): Promise<Data> {
  return query.catch((error: { data: Data }) => ignoringMissingNode(error) ?? error.data);
}

/** Whether trying again could help. The request may or may not have taken effect. */
export function isTransient(error: unknown): boolean {
  if (error instanceof CutOff || error instanceof NotYet) return true;
  // The pacer waits these out for an installation, but not for the App as itself.
  if (limitWaitMs(error, 0) !== undefined) return true;
  if (error instanceof Error && ["AbortError", "TimeoutError"].includes(error.name)) return true;
  const status = failedRequest.safeParse(error).data?.status;
  if (status !== undefined) return status >= 500 || status === 401;
  return (
    failedQuery
      .safeParse(error)
      .data?.errors.some(({ message }) => /something went wrong|timeout/i.test(message)) ?? false
  );
}

export function headersOf(error: unknown): Record<string, unknown> {
  return failedRequest.safeParse(error).data?.response?.headers ?? {};
}

/** How long to wait if this is a rate limit's refusal, after which it is safe to send again. */
export function limitWaitMs(error: unknown, refusals: number): number | undefined {
  if (!hasStatus(error, 403, 429)) return undefined;
  const headers = headersOf(error);
  const limited =
    /rate limit/i.test(error.message) ||
    hasStatus(error, 429) ||
    "retry-after" in headers ||
    headers["x-ratelimit-remaining"] === "0";
  return limited ? waitFrom(headers, refusals) : undefined;
}

/** GraphQL reports its limits inside a successful response. */
export function queryLimitWaitMs(response: Answer, refusals: number): number | undefined {
  const limited = failedQuery
    .safeParse(response.data)
    .data?.errors.some(({ type }) => type?.startsWith("RATE_LIMIT"));
  return limited ? waitFrom(response.headers, refusals) : undefined;
}

function waitFrom(headers: Record<string, unknown>, refusals: number): number {
  const untilReset =
    headers["x-ratelimit-remaining"] === "0"
      ? Number(headers["x-ratelimit-reset"]) * 1000 - Date.now()
      : NaN;
  const named = [Number(headers["retry-after"]) * 1000, untilReset].find(Number.isFinite);
  return named === undefined
    ? Math.min(FIRST_LIMIT_WAIT_MS * 2 ** refusals, LONGEST_LIMIT_WAIT_MS)
    : Math.max(named, SHORTEST_LIMIT_WAIT_MS);
}
