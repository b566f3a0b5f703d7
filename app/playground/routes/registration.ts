import { generateKeyPair, randomUUID } from "node:crypto";
import { promisify } from "node:util";
import type { Context, Hono } from "hono";
import { html } from "hono/html";
import * as z from "zod";
import type { Hub } from "../hub.ts";
import { appJson, type Json } from "../json/basics.ts";
import type { Account } from "../model.ts";
import { found, refuseIf } from "../refusal.ts";
import { install } from "../world/installations.ts";

const appManifest = z.object({
  name: z.string().max(34),
  url: z.url(),
  redirect_url: z.url(),
  hook_attributes: z.object({ url: z.url() }),
  callback_urls: z.array(z.url()).default([]),
  default_permissions: z.record(z.string(), z.enum(["read", "write"])),
  default_events: z.array(z.string()),
});

const choice = z.object({
  target: z.enum(["all", "selected"]),
  "repos[]": z.array(z.string()).default([]),
});

/** Registering an App from a manifest, and installing it. Whoever asks counts as an owner. */
export function registrationRoutes(server: Hono, hub: Hub): void {
  const conversions = new Map<string, Json>();
  const owners = new Map<string, Account>();

  async function create(http: Context): Promise<Response> {
    const sent = z.object({ manifest: z.string() }).parse(await http.req.parseBody());
    const manifest = appManifest.parse(JSON.parse(sent.manifest));
    const slug = manifest.name.toLowerCase().replaceAll(/[^a-z\d]+/g, "-");
    refuseIf(
      hub.apps.some((app) => app.slug === slug),
      "Name is already taken",
    );
    const keys = await promisify(generateKeyPair)("rsa", { modulusLength: 2048 });
    const [code, secret, clientId, clientSecret] = [
      randomUUID(),
      randomUUID(),
      randomUUID(),
      randomUUID(),
    ];
    const [callback] = manifest.callback_urls;
    const app = hub.addApp(slug, {
      permissions: manifest.default_permissions,
      events: manifest.default_events,
      publicKey: keys.publicKey,
      webhook: { url: manifest.hook_attributes.url, secret },
      oauth: callback ? { clientId, clientSecret, callback } : undefined,
      everywhere: false,
    });
    const org = http.req.param("org");
    // Nobody is signed in, so "your account" is the one that has the first repository.
    owners.set(
      slug,
      org ? hub.account(org, "Organization") : found([...hub.repos.values()][0]).owner,
    );
    conversions.set(code, {
      ...appJson(hub, app),
      pem: keys.privateKey.export({ type: "pkcs1", format: "pem" }),
      webhook_secret: secret,
      client_id: clientId,
      client_secret: clientSecret,
    });
    const back = new URL(manifest.redirect_url);
    back.search = new URLSearchParams({ code, state: http.req.query("state") ?? "" }).toString();
    return http.redirect(back);
  }
  server.on("POST", ["/settings/apps/new", "/organizations/:org/settings/apps/new"], create);

  server.post("/app-manifests/:code/conversions", (http) => {
    const converted = found(conversions.get(http.req.param("code")));
    conversions.delete(http.req.param("code"));
    return http.json(converted, 201);
  });

  server.on(["GET", "POST"], "/apps/:slug/installations/new", async (http) => {
    const app = found(hub.apps.find(({ slug }) => slug === http.req.param("slug")));
    const owner = found(owners.get(app.slug));
    const repos = [...hub.repos.values()].filter((repo) => repo.owner === owner);
    if (http.req.method === "POST") {
      const { target, "repos[]": names } = choice.parse(await http.req.parseBody());
      const selected = repos.filter(({ name }) => names.includes(name));
      refuseIf(target === "selected" && selected.length === 0, "Select at least one repository.");
      install(hub, app, owner.login, target === "all" ? undefined : selected);
      return http.text(`${app.slug} is installed on ${owner.login}.`);
    }
    const boxes = repos.map(
      ({ name }) =>
        html`<p>
          <label><input type="checkbox" name="repos[]" value="${name}" /> ${name}</label>
        </p>`,
    );
    return http.html(
      html`<!doctype html><title>Playground</title>
        <h1>Install ${app.slug} on ${owner.login}</h1>
        <form method="post">
          ${boxes}
          <button name="target" value="selected">Install on the selected repositories</button>
          <button name="target" value="all">Install on all repositories</button>
        </form>`,
    );
  });
}
