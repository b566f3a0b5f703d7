import { join } from "node:path";
import { pino } from "pino";
import { expect, onTestFinished, test, vi } from "vitest";
import { dashboard } from "../../../app/dashboard/dashboard.ts";
import { dayOf } from "../../../app/flow/jobs/budget.ts";
import { webUrlOf } from "../../../app/github/viewer.ts";
import { startPlayground } from "../../../app/playground/playground.ts";
import { createRepo } from "../../../app/playground/world/repos.ts";
import { saveCard } from "../../../app/store/cards.ts";
import { openStore } from "../../../app/store/open.ts";
import { addSpend } from "../../../app/store/spend.ts";
import { addEntries } from "../../../app/store/trail.ts";
import { folderWith } from "../../support/folders.js";

const origin = "https://planloom.test";
const log = pino({ level: "silent" });
const cookieOf = ({ headers }) => headers.getSetCookie().at(-1).split(";")[0];

async function setUp() {
  const playground = await startPlayground(folderWith(), { env: {}, toolCache: "", startUpMs: 0 });
  const store = await openStore(join(folderWith(), "store.sqlite"), log);
  onTestFinished(() => Promise.all([playground.stop(), store.close()]));
  const { hub } = playground;
  const client = { clientId: "Iv1", clientSecret: "dummy" };
  const oauth = { ...client, callback: `${origin}/auth/callback` };
  hub.addApp("planloom", { permissions: {}, events: [], oauth });
  const repo = await createRepo(hub, { slug: "acme/shop", defaultBranch: "main" });
  repo.roles.set("reader", "read");
  const replica = (changes) =>
    dashboard(store.db, { ...client, origin, apiUrl: hub.url, webUrl: hub.url, log, ...changes });
  const app = replica();
  const get = (path, cookie = "", from = app) => from.request(path, { headers: { cookie } });
  async function authorize(to = "/") {
    const begun = await get(`/auth/login?to=${encodeURIComponent(to)}`);
    const { headers } = await fetch(begun.headers.get("location"), {
      method: "POST",
      body: new URLSearchParams({ login: "reader" }),
      redirect: "manual",
    });
    return [headers.get("location"), cookieOf(begun)];
  }
  async function addPlans(count) {
    const summary = {
      state: "building",
      startedBy: "writer",
      landed: 0,
      children: 2,
      usd: 1,
      needs: [],
    };
    await store.db.transaction().execute(async (tx) => {
      for (let number = 1; number <= count; number += 1) {
        const plan = `${repo.id}#${number}`;
        await saveCard(tx, { plan, installation: 1, repo: repo.id, number }, [], {
          title: `Plan ${number}.`,
          summary,
        });
        await addEntries(tx, plan, [{ kind: "plan", text: "planned" }]);
        await addSpend(tx, { plan, day: dayOf(Date.now()), role: "planner", usd: 1, minutes: 1 });
      }
    });
  }
  return { app, get, authorize, replica, repo, addPlans };
}

test("sign-in needs the state that this browser was given, and returns only to the dashboard", async () => {
  const { get, authorize, replica } = await setUp();
  const [callback, cookie] = await authorize("/plans?show=merged");
  const [, another] = await authorize();
  for (const wrong of ["", another]) expect((await get(callback, wrong)).status).toBe(400);

  const answer = await get(callback, cookie, replica());
  expect(answer.headers.get("location")).toBe(`${origin}/plans?show=merged`);
  expect(answer.headers.getSetCookie().at(-1)).toMatch(/^__Host-.*HttpOnly; Secure; SameSite=Lax/);
  expect((await get(callback, cookie)).status).toBe(400);
  for (const to of [
    "//other.test",
    "/\\other.test",
    "https://other.test",
    "@other.test",
    "/auth/login",
  ])
    expect((await get(...(await authorize(to)))).headers.get("location")).toBe(`${origin}/`);
});

test("a session works on any replica until it expires, and follows what GitHub allows", async () => {
  const { app, get, authorize, replica, repo, addPlans } = await setUp();
  await addPlans(1);
  const cookie = cookieOf(await get(...(await authorize())));
  const page = await get("/", cookie, replica());
  expect(await page.text()).toContain("Plan 1.");
  expect(page.headers.get("content-security-policy")).toMatch(/^default-src 'none'/);
  expect(page.headers.get("cache-control")).toBe("no-store");
  expect((await get("/", cookie.slice(0, -3))).status).toBe(401);
  expect((await get("/", cookie, replica({ clientSecret: "another" }))).status).toBe(401);
  const elsewhere = { method: "POST", headers: { cookie, origin: "https://other.test" } };
  expect((await app.request("/auth/logout", elsewhere)).status).toBe(403);

  repo.roles.delete("reader");
  expect(await (await get("/", cookie)).text()).not.toContain("Plan 1.");
  vi.setSystemTime(Date.now() + 8 * 3_600_000 + 1000);
  onTestFinished(() => vi.useRealTimers());
  expect((await get("/", cookie)).status).toBe(401);
});

test("long lists come in pages, with every row once", async () => {
  const { get, authorize, addPlans } = await setUp();
  await addPlans(70);
  const cookie = cookieOf(await get(...(await authorize())));
  for (const first of ["/plans", "/audit"]) {
    const pages = [];
    for (let path = first; path;) {
      pages.push(await (await get(path, cookie)).text());
      path = /href="([^"]+)">Older/.exec(pages.at(-1))?.[1];
    }
    const titles = pages.join().match(/Plan \d+\./g);
    expect([pages.length > 1, titles.length, new Set(titles).size]).toEqual([true, 70, 70]);
  }
  const odd = await get("/plans?page=-1&show=constructor&repo=1e99", cookie);
  expect(await odd.text()).toMatch(/Plan \d+\./);
});

test.each([
  ["https://api.github.com", "https://github.com"],
  ["https://git.example.com/api/v3", "https://git.example.com"],
])("with the API at %s, people sign in at %s", (api, site) => {
  expect(webUrlOf(api)).toBe(site);
});
