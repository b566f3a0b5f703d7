import { createHash, randomUUID } from "node:crypto";
import type { Context, Hono } from "hono";
import { html } from "hono/html";
import * as z from "zod";
import type { Hub } from "../hub.ts";
import { installationJson, repoJson, userJson } from "../json/basics.ts";
import type { Account, GitHubApp, Installation, Repo } from "../model.ts";
import { found, refuseIf } from "../refusal.ts";
import { installationsOf, reposOf } from "../world/installations.ts";
import { authenticate, pageOf, refuseIfSuspended, tokenOf } from "./api.ts";

const TOKEN_LIFE_SECONDS = 8 * 3600;

const exchange = z.object({
  client_id: z.string(),
  client_secret: z.string(),
  code: z.string(),
  code_verifier: z.string().default(""),
});

/** An App's web flow, and what its user tokens can list. Nobody has a password here. */
export function signInRoutes(server: Hono, hub: Hub): void {
  const codes = new Map<string, { app: GitHubApp; account: Account; challenge?: string }>();
  const issuers = new Map<string, GitHubApp>();

  server.on(["GET", "POST"], "/login/oauth/authorize", async (http) => {
    const { client_id, redirect_uri, state = "", code_challenge: challenge } = http.req.query();
    const app = found(hub.apps.find(({ oauth }) => oauth && oauth.clientId === client_id));
    const { callback } = found(app.oauth);
    refuseIf(
      (redirect_uri ?? callback) !== callback,
      "The redirect_uri is not this App's callback.",
    );
    if (http.req.method === "GET") {
      const people = new Set([...hub.repos.values()].flatMap(({ roles }) => [...roles.keys()]));
      const buttons = [...people].map(
        (login) => html`<p><button name="login" value="${login}">Continue as ${login}</button></p>`,
      );
      return http.html(
        html`<!doctype html><title>Playground</title><link rel="icon" href="data:," />
          <meta name="color-scheme" content="light dark" />
          <h1>Sign in to the playground</h1>
          <form method="post">${buttons}</form>`,
      );
    }
    const { login } = z.object({ login: z.string() }).parse(await http.req.parseBody());
    const code = randomUUID();
    codes.set(code, { app, account: hub.account(login), challenge });
    return http.redirect(`${callback}?${new URLSearchParams({ code, state }).toString()}`);
  });

  server.post("/login/oauth/access_token", async (http) => {
    const sent = exchange.parse(await http.req.json());
    const grant = codes.get(sent.code);
    codes.delete(sent.code);
    const proof = createHash("sha256").update(sent.code_verifier).digest("base64url");
    if (!grant || (grant.challenge ?? proof) !== proof)
      return http.json({ error: "bad_verification_code" });
    const { app, account } = grant;
    if (app.oauth?.clientId !== sent.client_id || app.oauth.clientSecret !== sent.client_secret)
      return http.json({ error: "incorrect_client_credentials" });
    const token = hub.issueToken({ account, expiresAt: Date.now() + TOKEN_LIFE_SECONDS * 1000 });
    issuers.set(token, app);
    return http.json({ access_token: token, expires_in: TOKEN_LIFE_SECONDS, token_type: "bearer" });
  });

  server.delete("/applications/:client/token", async (http) => {
    const { access_token } = z.object({ access_token: z.string() }).parse(await http.req.json());
    const { clientId, clientSecret } = found(issuers.get(access_token)?.oauth);
    const isClient = clientId === http.req.param("client") && clientSecret === tokenOf(http);
    refuseIf(!isClient, "Not Found", 404);
    found(hub.actorFor(access_token)).expiresAt = 0;
    return http.body(null, 204);
  });

  server.get("/user", (http) =>
    http.json({
      ...userJson(hub, authenticate(hub, http).account),
      name: null,
      company: null,
      blog: null,
      location: null,
      email: null,
      bio: null,
      hireable: null,
      public_repos: 0,
      public_gists: 0,
      followers: 0,
      following: 0,
      created_at: hub.startedAt,
      updated_at: hub.startedAt,
    }),
  );

  /** Only a role counts: a public repository is not listed to everyone. */
  function reachOf(http: Context): { installation: Installation; repos: Repo[] }[] {
    const { login } = authenticate(hub, http).account;
    return installationsOf(hub, found(issuers.get(tokenOf(http))))
      .map((installation) => ({
        installation,
        repos: reposOf(hub, installation).filter(({ roles }) => roles.has(login)),
      }))
      .filter(({ repos }) => repos.length > 0);
  }

  server.get("/user/installations", (http) => {
    const all = reachOf(http);
    return http.json({
      total_count: all.length,
      installations: pageOf(http, all).map(({ installation }) =>
        installationJson(hub, installation),
      ),
    });
  });

  server.get("/user/installations/:id/repositories", (http) => {
    const id = Number(http.req.param("id"));
    const { installation, repos } = found(reachOf(http).find((one) => one.installation.id === id));
    refuseIfSuspended(installation);
    return http.json({
      total_count: repos.length,
      repositories: pageOf(http, repos).map((repo) => repoJson(hub, repo)),
    });
  });
}
