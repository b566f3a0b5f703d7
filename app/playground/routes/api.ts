import type { Context, Hono } from "hono";
import { decodeJwt, jwtVerify } from "jose";
import type * as z from "zod";
import type { Hub } from "../hub.ts";
import type { Actor, GitHubApp, Installation, Level, Repo } from "../model.ts";
import { found, Refusal, refuseIf } from "../refusal.ts";
import { covers } from "../world/installations.ts";
import type { Scene } from "../world/issues.ts";
import { tagged } from "./etags.ts";

export type Need = `${string}:${Level}`;

export interface Call extends Scene {
  actor: Actor;
  http: Context;
  param(name: string): string;
  query(name: string): string | undefined;
  body<Shape>(schema: z.ZodType<Shape>): Promise<Shape>;
  /** One page of `rows`, with the `link` header that leads to the next. */
  page<Row>(rows: readonly Row[]): Row[];
}

/** Declares a route below `/repos/:owner/:repo`. A handler returns the body, or a whole response. */
export type Route = (
  route: string,
  need: Need,
  handle: (call: Call) => unknown,
  status?: 201 | 202,
) => void;

export function repoRoutes(server: Hono, hub: Hub): Route {
  return (route, need, handle, status) => {
    const [method = "", path = ""] = route.split(" ");
    server.on(method, `/repos/:owner/:repo${path}`, async (http) => {
      const actor = authenticate(hub, http);
      const repo = authorize(
        actor,
        hub.repo(http.req.param("owner"), http.req.param("repo")),
        need,
      );
      const named = `${http.req.param("owner")}/${http.req.param("repo")}`;
      if (!hub.repos.has(named.toLowerCase())) {
        const moved = http.req.url.replace(`/repos/${named}`, `/repositories/${repo.id}`);
        return http.redirect(moved, method === "GET" ? 301 : 307);
      }
      const answer = await handle({
        hub,
        repo,
        actor,
        http,
        by: actor.account,
        param: (name) => http.req.param(name) ?? "",
        query: (name) => http.req.query(name),
        body: async (schema) => schema.parse(JSON.parse((await http.req.text()) || "{}")),
        page: (rows) => pageOf(http, rows),
      });
      if (answer instanceof Response) return answer;
      if (method === "GET" && answer !== undefined) return tagged(http, answer);
      return answer === undefined ? http.body(null, 204) : http.json(answer, status ?? 200);
    });
  };
}

/** GitHub serves each of a repository's routes by its id too, which is where redirects lead. */
export function urlByName(hub: Hub, url: string): string {
  const [path, id] = /^\/repositories\/(\d+)/.exec(new URL(url).pathname) ?? [];
  if (!path) return url;
  const repo = hub.repos.values().find((one) => one.id === Number(id));
  return url.replace(path, `/repos/${repo?.slug ?? `-/${id}`}`);
}

export function byName(hub: Hub, request: Request): Request {
  const named = urlByName(hub, request.url);
  if (named === request.url) return request;
  const { method, headers, body } = request;
  return new Request(named, { method, headers, body, duplex: "half" });
}

export function tokenOf(http: Context): string {
  const [scheme = "", value = ""] = (http.req.header("authorization") ?? "").split(" ");
  return /^basic$/i.test(scheme) ? (atob(value).split(":")[1] ?? "") : value;
}

export function authenticate(hub: Hub, http: Context): Actor {
  const actor = hub.actorFor(tokenOf(http));
  if (!actor || actor.installation?.state === "deleted") throw new Refusal(401, "Bad credentials");
  refuseIfSuspended(actor.installation);
  return actor;
}

export function refuseIfSuspended(installation: Installation | undefined): void {
  refuseIf(installation?.state === "suspended", "This installation has been suspended", 403);
}

export async function authenticateApp(hub: Hub, http: Context): Promise<GitHubApp> {
  try {
    const app = found(
      hub.apps.find(({ id }) => String(id) === String(decodeJwt(tokenOf(http)).iss)),
    );
    await jwtVerify(tokenOf(http), found(app.publicKey));
    return app;
  } catch {
    throw new Refusal(401, "A JSON web token could not be decoded");
  }
}

/** A repository that an actor may not see does not exist for them. */
export function authorize(
  { account, permissions, only, installation }: Actor,
  wanted: Repo | undefined,
  need: Need,
): Repo {
  const repo = found(wanted);
  const [name = "", level] = need.split(":");
  refuseIf(installation && !covers(installation, repo), "Not Found", 404);
  refuseIf(repo.archived && level === "write", "Repository was archived so is read-only.", 403);
  if (permissions) {
    refuseIf(only && only !== repo, "Not Found", 404);
    const granted =
      name === "metadata" || permissions[name] === "write" || permissions[name] === level;
    refuseIf(!granted, "Resource not accessible by integration", 403);
    return repo;
  }
  const role = repo.roles.get(account.login);
  refuseIf(!role && repo.private, "Not Found", 404);
  // Anyone who can see a repository can open issues, comment and review.
  const open = level === "read" || name === "issues" || name === "pull_requests";
  refuseIf(!open && (role ?? "read") === "read", "Must have push access to repository", 403);
  return repo;
}

export function pageOf<Row>(http: Context, rows: readonly Row[]): Row[] {
  const size = Math.min(Number(http.req.query("per_page") ?? 30), 100);
  const page = Number(http.req.query("page") ?? 1);
  if (rows.length > page * size) {
    const next = new URL(http.req.url);
    next.searchParams.set("page", String(page + 1));
    http.header("link", `<${next.href}>; rel="next"`);
  }
  return rows.slice((page - 1) * size, page * size);
}
