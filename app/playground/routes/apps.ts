import type { Hono } from "hono";
import { timestamp, type Hub } from "../hub.ts";
import { appJson, installationJson } from "../json/basics.ts";
import { found, refuseIf } from "../refusal.ts";
import { authenticateApp } from "./api.ts";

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
    return http.json(installationJson(hub, app, repo.owner));
  });

  server.post("/app/installations/:id/access_tokens", async (http) => {
    const app = await authenticateApp(hub, http);
    refuseIf(Number(http.req.param("id")) !== app.installationId, "Not Found", 404);
    const { permissions } = app;
    const expiresAt = Date.now() + TOKEN_LIFE_MS;
    const token = hub.issueToken({ account: app.bot, app, permissions, expiresAt });
    return http.json(
      { token, permissions, expires_at: timestamp(expiresAt), repository_selection: "all" },
      201,
    );
  });
}
