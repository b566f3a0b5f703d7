import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { GitHub } from "../github/client.ts";
import { openSqlite } from "../store/sqlite.ts";
import { assembleApp, type AppSettings } from "./assemble-app.ts";

export interface AppOptions extends AppSettings {
  host?: string;
  port: number;
  database: string;
}

export interface RunningApp {
  webhookUrl: string;
  github: GitHub;
  isBusy(): boolean;
  stop(): Promise<void>;
}

/** Opens the database, and puts the App behind an HTTP server. */
export async function startApp(options: AppOptions): Promise<RunningApp> {
  const db = await openSqlite(options.database);
  const app = await assembleApp({ ...options, db });
  const pages = getRequestListener(app.pages.fetch, { overrideGlobalObjects: false });
  const server = createServer(
    (request, response) =>
      void app.webhooks(request, response, () => void pages(request, response)),
  );
  await once(server.listen(options.port, options.host), "listening");

  return {
    webhookUrl: `http://${options.host ?? "localhost"}:${(server.address() as AddressInfo).port}${app.webhookPath}`,
    github: app.github,
    isBusy: () => app.isBusy(),
    async stop() {
      await new Promise((resolve) => server.close(resolve));
      await app.stop();
      await db.destroy();
    },
  };
}
