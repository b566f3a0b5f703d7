import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { sql } from "kysely";
import { dashboard } from "../dashboard/dashboard.ts";
import type { GitHub } from "../github/client.ts";
import { webUrlOf } from "../github/viewer.ts";
import { openStore, type Store } from "../store/open.ts";
import { assembleApp, type AppSettings } from "./assemble-app.ts";

/** GitHub waits no longer than this for the answer to a webhook. */
const ANSWER_MS = 10_000;

export interface AppOptions extends AppSettings {
  host?: string;
  port: number;
  /** An SQLite file, or a PostgreSQL URL. */
  database: string;
  /** The bearer token for `/metrics`. Without it, there is no such route. */
  metricsToken?: string;
  /** Switches the dashboard on. Without `publicUrl`, people reach it where the App listens. */
  signIn?: { clientId: string; clientSecret: string; publicUrl?: string };
}

export interface RunningApp extends Pick<Store, "lost"> {
  url: string;
  webhookUrl: string;
  github: GitHub;
  isBusy(): boolean;
  stop(): Promise<void>;
}

/** Opens the database, and puts the App behind an HTTP server. */
export async function startApp(options: AppOptions): Promise<RunningApp> {
  const store = await openStore(options.database, options.log);
  const { db, peers } = store;
  const metrics = options.metricsToken
    ? (await import("./metrics.ts")).startMetrics(db, options.metricsToken, options.fetch)
    : undefined;
  const app = await assembleApp({ ...options, db, peers, fetch: metrics?.fetch ?? options.fetch });

  metrics?.serveOn(app.pages);
  app.pages.get("/healthz", (http) => http.text("ok"));
  app.pages.get("/readyz", async (http) => {
    const ready = server.listening && (await canWork(store));
    return ready ? http.text("ok") : http.text("not ready", 503);
  });
  const pages = getRequestListener(app.pages.fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => {
    if (!server.listening) response.setHeader("connection", "close");
    if (request.url === app.webhookPath) metrics?.timeWebhook(response);
    app.webhooks(request, response, () => void pages(request, response));
  });
  await once(server.listen(options.port, options.host), "listening");
  const url = `http://${options.host ?? "localhost"}:${(server.address() as AddressInfo).port}`;
  const { signIn, baseUrl: apiUrl = "https://api.github.com", log } = options;
  if (signIn) {
    const { origin } = new URL(signIn.publicUrl ?? url);
    app.pages.route(
      "/",
      dashboard(db, { ...signIn, origin, apiUrl, webUrl: webUrlOf(apiUrl), log }),
    );
  }

  return {
    url,
    webhookUrl: url + app.webhookPath,
    github: app.github,
    lost: store.lost,
    isBusy: () => app.isBusy(),
    async stop() {
      const cutOff = setTimeout(() => server.closeAllConnections(), ANSWER_MS);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(cutOff);
      await app.stop();
      await store.close();
    },
  };
}

async function canWork({ db, peers }: Store): Promise<boolean> {
  try {
    peers.requireLocks();
    await sql`select 1`.execute(db);
    return true;
  } catch {
    return false;
  }
}
