import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { appendFile, chmod } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { Octokit } from "@octokit/core";
import { Hono } from "hono";
import { html } from "hono/html";
import { timingSafeEqual } from "hono/utils/buffer";
import { messageOf } from "../../contracts/text.ts";
import { webUrlOf } from "../github/viewer.ts";
import { readAppManifest } from "./installed.ts";
import { UsageError } from "./usage.ts";

export const ENV_FILE = ".env";

const WEBHOOK_PATH = "/api/github/webhooks";
const NAME_LIMIT = 34;
const CREDENTIALS = [
  "APP_ID",
  "WEBHOOK_SECRET",
  "PRIVATE_KEY",
  "CLIENT_ID",
  "CLIENT_SECRET",
] as const;
const NOT_INVITED = "Open the link that `planloom serve` printed.";

interface Registration {
  org?: string;
  webhookUrl?: string;
  host: string;
  port: number;
  apiUrl: string;
}

/** Takes a person through GitHub's manifest flow, and saves the new App's credentials. */
export async function register({
  org,
  webhookUrl = "",
  host,
  port,
  apiUrl,
}: Registration): Promise<void> {
  if (!/^https?:\/\//.test(webhookUrl) || !URL.canParse(webhookUrl)) {
    throw new UsageError(
      "there is no APP_ID, so an App must be registered. Pass --webhook-url with the http(s) address at which GitHub can reach this server.",
    );
  }
  const hook = new URL(webhookUrl);
  if (hook.pathname === "/") hook.pathname = WEBHOOK_PATH;
  await requireSomewhereToSave();
  // Only whoever can read this process's output learns the key, and only the key shows the state.
  const [key, state] = [randomUUID(), randomUUID()];
  const manifest = await readAppManifest();
  const form = `${webUrlOf(apiUrl)}${org ? `/organizations/${encodeURIComponent(org)}` : ""}/settings/apps/new?state=${state}`;

  const pages = new Hono<{ Bindings: HttpBindings }>();
  const listener = getRequestListener(pages.fetch, { overrideGlobalObjects: false });
  const server = createServer((request, response) => void listener(request, response));

  pages.get("/register", async (http) => {
    if (!(await timingSafeEqual(http.req.query("key") ?? "", key))) return http.notFound();
    // Behind a proxy, the request does not show the address that the browser used.
    const origin = http.req.query("direct") === undefined ? hook : http.req.url;
    const filled = {
      ...manifest,
      // No two Apps on GitHub may have one name.
      name: `Planloom ${org ?? state.slice(0, 6)}`.slice(0, NAME_LIMIT),
      url: hook.origin,
      hook_attributes: { url: hook.href },
      redirect_url: new URL("/registered", origin).href,
      callback_urls: [`${hook.origin}/auth/callback`],
    };
    http.header("cache-control", "no-store");
    return http.html(
      html`<!doctype html><title>Register Planloom</title>
        <form method="post" action="${form}">
          <input type="hidden" name="manifest" value="${JSON.stringify(filled)}" />
          <button>Register a private Planloom App for ${org ?? "your account"}</button>
        </form>`,
    );
  });

  pages.get("/registered", async (http) => {
    if (!(await timingSafeEqual(http.req.query("state") ?? "", state))) return http.notFound();
    // Probot's client would blame an expired code on credentials that cannot exist yet.
    const octokit = new Octokit({ baseUrl: apiUrl });
    const { data } = await octokit.request("POST /app-manifests/{code}/conversions", {
      code: http.req.query("code") ?? "",
    });
    await save({
      APP_ID: String(data.id),
      WEBHOOK_SECRET: data.webhook_secret ?? "",
      PRIVATE_KEY: `"${data.pem}"`,
      CLIENT_ID: data.client_id,
      CLIENT_SECRET: data.client_secret,
      PUBLIC_URL: hook.origin,
    });
    console.error(
      `Saved the App's credentials in ${ENV_FILE}. Install it at ${data.html_url}/installations/new`,
    );
    // A browser's spare connections would keep the port from the App.
    http.env.outgoing.once("close", () => server.close().closeAllConnections());
    return http.redirect(`${data.html_url}/installations/new`);
  });

  pages.notFound((http) => http.text(NOT_INVITED, 403));
  pages.onError((error, http) =>
    http.text(`The App could not be registered: ${messageOf(error)}\n${NOT_INVITED}`, 500),
  );

  await once(server.listen(port, host), "listening");
  const near = ["0.0.0.0", "::"].includes(host)
    ? "127.0.0.1"
    : host.includes(":")
      ? `[${host}]`
      : host;
  console.error(
    `To register the App, open one of these links. Keep them to yourself.
  From anywhere:      ${hook.origin}/register?key=${key}
  From this machine:  http://${near}:${(server.address() as AddressInfo).port}/register?key=${key}&direct`,
  );
  await once(server, "close");
}

/** GitHub hands the credentials over only once, so this is asked before it does. */
async function requireSomewhereToSave(): Promise<void> {
  const hiding = CREDENTIALS.filter((name) => process.env[name]);
  if (hiding.length > 0)
    throw new UsageError(`set APP_ID, or unset ${hiding.join(" and ")} to register a new App.`);
  try {
    await appendFile(ENV_FILE, "");
    await chmod(ENV_FILE, 0o600);
  } catch (error) {
    throw new UsageError(`${messageOf(error)}. Registering needs a folder that it can write to.`);
  }
}

function save(values: Record<(typeof CREDENTIALS)[number] | "PUBLIC_URL", string>): Promise<void> {
  const lines = Object.entries(values).map(([name, value]) => `${name}=${value}\n`);
  return appendFile(ENV_FILE, `\n${lines.join("")}`);
}
