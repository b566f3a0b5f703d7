import type { Hono } from "hono";
import { timestamp, type Hub } from "../hub.ts";
import { appJson, installationJson, repoJson } from "../json/basics.ts";
import { found } from "../refusal.ts";
import { installationFor, installationsOf, reposOf } from "../world/installations.ts";
import { authenticate, authenticateApp, pageOf, refuseIfSuspended } from "./api.ts";

const TOKEN_LIFE_MS = 3_600_000;

export function appRoutes(server: Hono, hub: Hub): void {
  server.get("/app", async (http) => http.json(appJson(hub, await authenticateApp(hub, http))));

  server.get("/app/hook/deliveries", async (http) => {
    const { deliveries = [] } = await authenticateApp(hub, http);
    return http.json(
      deliveries.map(({ at, status, ...delivery }) => ({
        ...delivery,
        delivered_at: timestamp(at),
        status_code: status,
        status:
          status === 0
            ? "failed to connect to host"
            : status < 300
              ? "OK"
              : `Invalid HTTP Response: ${status}`,
        redelivery: deliveries.some(({ id, guid }) => guid === delivery.guid && id < delivery.id),
        duration: 0,
        action: null,
        installation_id: null,
        repository_id: null,
      })),
    );
  });

  server.get("/repos/:owner/:repo/installation", async (http) => {
    const app = await authenticateApp(hub, http);
    const repo = found(hub.repo(http.req.param("owner"), http.req.param("repo")));
    return http.json(installationJson(hub, found(installationFor(hub, app, repo))));
  });

  server.get("/app/installations", async (http) => {
    const all = installationsOf(hub, await authenticateApp(hub, http));
    return http.json(pageOf(http, all).map((one) => installationJson(hub, one)));
  });

  server.get("/installation/repositories", (http) => {
    const installation = found(authenticate(hub, http).installation);
    const all = reposOf(hub, installation);
    return http.json({
      total_count: all.length,
      repository_selection: installation.selected ? "selected" : "all",
      repositories: pageOf(http, all).map((repo) => repoJson(hub, repo)),
    });
  });

  server.post("/app/installations/:id/access_tokens", async (http) => {
    const app = await authenticateApp(hub, http);
    const installation = found(
      installationsOf(hub, app).find(({ id }) => id === Number(http.req.param("id"))),
    );
    refuseIfSuspended(installation);
    const { permissions } = app;
    const expiresAt = Date.now() + TOKEN_LIFE_MS;
    const token = hub.issueToken({ account: app.bot, app, installation, permissions, expiresAt });
    return http.json(
      {
        token,
        permissions,
        expires_at: timestamp(expiresAt),
        repository_selection: installation.selected ? "selected" : "all",
      },
      201,
    );
  });
}
