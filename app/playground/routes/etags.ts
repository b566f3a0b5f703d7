import { createHash } from "node:crypto";
import type { Context } from "hono";

/** Answers a read, or says that the client has the answer. As on GitHub, an ETag holds for one token only. */
export function tagged(http: Context, answer: unknown): Response {
  const body = JSON.stringify(answer);
  const hash = createHash("sha256").update(`${http.req.header("authorization")} ${body}`);
  const etag = `W/"${hash.digest("hex")}"`;
  return http.req.header("if-none-match") === etag
    ? http.body(null, 304, { etag })
    : http.body(body, 200, { etag, "content-type": "application/json" });
}
