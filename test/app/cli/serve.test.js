import { createHmac, generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { readAppManifest } from "../../../app/cli/installed.ts";
import { startPlayground } from "../../../app/playground/playground.ts";
import { createRepo, seedFiles } from "../../../app/playground/world/repos.ts";
import { planloom, printed } from "../../support/cli.js";
import { folderWith } from "../../support/folders.js";
import { clientFor } from "../../support/person.js";

const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
const pem = keys.privateKey.export({ type: "pkcs1", format: "pem" });
const ADDRESS = /http:\/\/127\.0\.0\.1:[\w/]+/;
const credentials = { APP_ID: "1", PRIVATE_KEY: pem, WEBHOOK_SECRET: "dummy" };

function serve(env, { args = [], cwd } = {}) {
  const local = { PORT: "0", GITHUB_API_URL: "http://127.0.0.1:9" };
  return planloom(["serve", ...args], { cwd, env: { ...local, ...env } });
}

async function listening(answer) {
  const server = createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}

/** Sends a webhook, signed if there is a secret, and returns the status of the answer. */
async function deliver(url, secret, { name = "ping", payload = {} } = {}) {
  const body = JSON.stringify(payload);
  const headers = {
    "content-type": "application/json",
    "x-github-event": name,
    "x-github-delivery": "delivery-1",
    ...(secret && {
      "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
    }),
  };
  return (await fetch(url, { method: "POST", headers, body })).status;
}

test.each([
  ["no webhook secret", { ...credentials, WEBHOOK_SECRET: "" }, "WEBHOOK_SECRET"],
  ["a key that is cut short", { ...credentials, PRIVATE_KEY: pem.slice(0, 500) }, "PRIVATE_KEY"],
  [
    "a public address with a path",
    { ...credentials, PUBLIC_URL: "https://example.com/app" },
    "PUBLIC_URL",
  ],
  ["no App and no address to register", {}, "--webhook-url"],
])("with %s, it refuses to start", async (_, env, words) => {
  expect(await serve(env)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(words) });
});

test("a port that is taken is named in one line", async () => {
  const port = await listening();

  expect(await serve({ ...credentials, PORT: String(port) })).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(new RegExp(`^planloom: .*${port}.*PORT.*$`)),
  });
});

test("it acts on a webhook only when the signature is right", async () => {
  const playground = await startPlayground(folderWith(), { env: {}, toolCache: "", startUpMs: 0 });
  onTestFinished(() => playground.stop());
  const { hub } = playground;
  const { default_permissions: permissions, default_events: events } = await readAppManifest();
  const app = hub.addApp("planloom", { permissions, events, publicKey: keys.publicKey });
  const repo = await createRepo(hub, { slug: "acme/shop", defaultBranch: "main" });
  repo.roles.set("writer", "write");
  await seedFiles(repo, hub.account("writer"), { "README.md": "# Shop\n" }, "Start the shop");

  const running = serve({
    ...credentials,
    APP_ID: String(app.id),
    PRIVATE_KEY: pem.replaceAll("\n", "\\n"),
    GITHUB_API_URL: hub.url,
  });
  const url = await printed(running.stdout, ADDRESS);
  app.webhook = { url, secret: credentials.WEBHOOK_SECRET };
  const labels = [];
  playground.webhooks.carry = (one) => one.payload.action === "labeled" && labels.push(one);
  const writer = clientFor(hub, repo, { account: hub.account("writer") });
  await writer.open({ title: "Forged", body: "" });
  await writer.open({ title: "Signed", body: "" });

  // "development" is the secret that Probot falls back on.
  expect(await deliver(url, "development", labels[0])).toBe(400);
  expect(await deliver(url, undefined, labels[0])).toBe(400);
  expect(await labels[1].send()).toBe(200);
  await expect
    .poll(() => repo.issues[1].comments.map(({ body }) => body).join(), { timeout: 60_000 })
    .toContain("the request is empty");
  expect(repo.issues[0]).toMatchObject({ comments: [], labels: ["planloom"] });

  running.kill("SIGTERM");
  expect((await running).exitCode).toBe(0);
});

test("with no App, it registers one for whoever has its link, and serves its installation", async () => {
  const playground = await startPlayground(folderWith(), { env: {}, toolCache: "", startUpMs: 0 });
  onTestFinished(() => playground.stop());
  const { hub } = playground;
  const [shop, other] = await Promise.all(
    ["acme/shop", "acme/other"].map((slug) => createRepo(hub, { slug, defaultBranch: "main" })),
  );
  const cwd = folderWith({ ".env": "LOG_LEVEL=info\nAPP_ID=\nWEBHOOK_SECRET=stale" });
  const running = serve(
    { GITHUB_API_URL: hub.url },
    { cwd, args: ["--org", "acme", "--webhook-url", "https://hooks.example"] },
  );
  const link = await printed(running.stderr, /http:\/\/127\S+/);
  const home = new URL(link).origin;
  async function formAt(url) {
    const page = await (await fetch(url)).text();
    const manifest = /value="(.*?)"/.exec(page)[1].replaceAll("&quot;", '"');
    return { action: /action="(.*?)"/.exec(page)[1], manifest };
  }

  for (const path of ["/", "/register", "/register?key=guess", "/registered?code=a&state=b"])
    expect((await fetch(home + path)).status).toBe(403);
  expect(JSON.parse((await formAt(link.replace("&direct", ""))).manifest)).toMatchObject({
    default_permissions: (await readAppManifest()).default_permissions,
    hook_attributes: { url: "https://hooks.example/api/github/webhooks" },
    redirect_url: "https://hooks.example/registered",
    callback_urls: ["https://hooks.example/auth/callback"],
  });

  const { action, manifest } = await formAt(link);
  const post = (url, fields) =>
    fetch(url, { method: "POST", body: new URLSearchParams(fields), redirect: "manual" });
  const back = (await post(action, { manifest })).headers.get("location");
  expect(await (await fetch(back.replace("code=", "code=expired"))).text()).toContain("Not Found");
  const [url, installing] = await Promise.all([printed(running.stdout, ADDRESS), fetch(back)]);
  expect(await installing.text()).toContain("Install planloom-acme on acme");

  const app = hub.apps.at(-1);
  const saved = join(cwd, ".env");
  expect(statSync(saved).mode & 0o777).toBe(0o600);
  expect(parseEnv(readFileSync(saved, "utf8"))).toMatchObject({
    LOG_LEVEL: "info",
    APP_ID: String(app.id),
    CLIENT_ID: app.oauth.clientId,
    CLIENT_SECRET: app.oauth.clientSecret,
    PUBLIC_URL: "https://hooks.example",
  });

  // In place of the proxy that the public address would have.
  app.webhook.url = url;
  await post(installing.url, { target: "selected", "repos[]": "shop" });
  for (const repo of [other, shop]) {
    repo.roles.set("writer", "write");
    await clientFor(hub, repo, { account: hub.account("writer") }).open({ body: "" });
  }
  await expect.poll(() => shop.issues[0].comments, { timeout: 60_000 }).toHaveLength(1);
  expect(other.issues[0].comments).toEqual([]);
});

test("without a variable of its sign-in, it says why the dashboard is off", async () => {
  const running = serve({ ...credentials, CLIENT_ID: "Iv1", PUBLIC_URL: "https://example.com" });
  const line = await printed(running.stdout, /.*dashboard is off.*/);

  expect(JSON.parse(line).missing).toEqual(["CLIENT_SECRET"]);
  running.kill("SIGTERM");
  await running;
});
