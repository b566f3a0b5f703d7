import { createPublicKey } from "node:crypto";
import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { assembleApp, GITHUB_INTERVALS } from "../../app/cli/assemble-app.ts";
import { readAppManifest } from "../../app/cli/installed.ts";
import { startPlayground } from "../../app/playground/playground.ts";
import { addRepos, install, removeRepos } from "../../app/playground/world/installations.ts";
import { createRepo } from "../../app/playground/world/repos.ts";
import { allRepos } from "../../app/store/repos.ts";
import { openSqlite } from "../../app/store/sqlite.ts";
import { folderWith } from "../support/folders.js";
import { privateKey } from "../support/mock-github.js";
import { clientFor } from "../support/person.js";

test("a repository is announced when it is new, chosen, back in reach, or due a newer Action", async () => {
  const playground = await startPlayground(folderWith(), { env: {}, toolCache: "", startUpMs: 0 });
  const { hub, webhooks } = playground;
  const { default_permissions: permissions, default_events: events } = await readAppManifest();
  const identity = hub.addApp("planloom", {
    permissions,
    events,
    publicKey: createPublicKey(privateKey),
    webhook: {},
    everywhere: false,
  });
  const db = await openSqlite(":memory:");
  const start = (ref) =>
    assembleApp({
      db,
      appId: identity.id,
      privateKey,
      secret: "dummy",
      baseUrl: hub.url,
      action: { uses: `acme/planloom/action@${ref}` },
      intervals: { ...GITHUB_INTERVALS, writeGapMs: 0 },
      log: pino({ level: "silent" }),
    });
  let app = await start("v1");
  onTestFinished(async () => {
    await app.stop();
    await playground.stop();
    await db.destroy();
  });
  const received = [];
  webhooks.carry = (delivery) => received.push(app.receive(delivery));
  let last = 0;
  async function announced() {
    await Promise.all(received);
    await vi.waitUntil(() => !app.isBusy(), { timeout: 30_000 });
    const rows = await db
      .selectFrom("facts")
      .selectAll()
      .where("id", ">", last)
      .orderBy("id")
      .execute();
    last = rows.at(-1)?.id ?? last;
    return rows
      .map(({ body }) => JSON.parse(body))
      .filter(({ type }) => type === "repo-seen")
      .map(({ repo, invited }) => [repo, invited]);
  }
  const create = (slug) => createRepo(hub, { slug, defaultBranch: "main" });

  const shop = await create("acme/shop");
  const installation = install(hub, identity, "acme");
  expect(await announced()).toEqual([["acme/shop", false]]);

  const api = await create("acme/api");
  api.roles.set("writer", "write");
  await clientFor(hub, api, { account: hub.account("writer") }).open({ labels: [] });
  expect(await announced()).toEqual([["acme/api", false]]);
  const { since } = (await allRepos(db)).find(({ id }) => id === api.id);
  expect(since).toBeLessThanOrEqual(Date.parse(api.issues[0].createdAt));

  removeRepos(hub, installation, shop);
  expect(await announced()).toEqual([["acme/api", true]]);
  addRepos(hub, installation, shop);
  expect(await announced()).toEqual([["acme/shop", true]]);

  for (const [ref, count] of [
    ["v1", 0],
    ["v2", 2],
  ]) {
    await app.stop();
    app = await start(ref);
    expect(await announced()).toHaveLength(count);
  }
});
