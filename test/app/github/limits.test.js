// The real client and its ledger against the playground's limits, in simulated time.
import { setImmediate as nextTurn } from "node:timers/promises";
import { pino } from "pino";
import { Probot } from "probot";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { GitHub, PlainOctokit, sendAs } from "../../../app/github/client.ts";
import { markReady } from "../../../app/github/pulls.ts";
import { Hub } from "../../../app/playground/hub.ts";
import { limitRates } from "../../../app/playground/rate-limits.ts";
import { ledgerOf } from "../../../app/store/pacing.ts";
import { openSqlite } from "../../../app/store/sqlite.ts";
import { API, privateKey } from "../../support/mock-github.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const START = Date.parse("2030-01-01T00:00:00Z");

beforeEach(() => {
  vi.useFakeTimers({ now: START, toFake: ["Date", "setTimeout", "clearTimeout"] });
  // The clock would run on for as long as another thread took to sign a token's renewal.
  vi.spyOn(crypto.subtle, "importKey").mockResolvedValue({});
  vi.spyOn(crypto.subtle, "sign").mockResolvedValue(new ArrayBuffer(8));
});
afterEach(() => void vi.useRealTimers().restoreAllMocks());

const times = (count, send) => Promise.all(Array.from({ length: count }, () => send()));
const cosmetic = (work) => sendAs({ priority: "cosmetic" }, work);
const after = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Lets time pass until `work` is done, and returns how much did. */
async function timed(work) {
  const began = Date.now();
  const state = { done: false };
  const finished = work.finally(() => (state.done = true));
  for (await nextTurn(); !state.done; await nextTurn()) vi.advanceTimersToNextTimer();
  await finished;
  return Date.now() - began;
}

/** A GitHub that has limits and tokens that expire, and otherwise agrees to anything. */
async function limitedGitHub() {
  const hub = new Hub("");
  const { enforce, report } = limitRates(hub);
  const apps = ["one", "two"].map((slug) => hub.addApp(slug, { permissions: {}, events: [] }));
  const tokenFor = (app) =>
    hub.issueToken({
      account: app.bot,
      app,
      installation: { id: app.installationId },
      expiresAt: Date.now() + HOUR,
    });
  const db = await openSqlite(":memory:");
  onTestFinished(() => db.destroy());

  function fetch(url, init) {
    const request = new Request(url, init);
    const app = apps.find(({ installationId }) => url.includes(`/${installationId}/access_tokens`));
    if (app) return Response.json({ token: tokenFor(app), expires_at: "2100-01-01T00:00:00Z" });
    return enforce(request, async () => {
      if (request.headers.has("if-none-match")) return new Response(null, { status: 304 });
      const token = request.headers.get("authorization").split(" ")[1];
      const status = url.endsWith("/app") || hub.actorFor(token) ? 200 : 401;
      return Response.json({ data: {} }, { status });
    });
  }

  /** One process of the App. All share the database. */
  async function replica(gapMs = 1000) {
    const log = pino({ level: "silent" });
    const options = { appId: 1, privateKey, baseUrl: API, log, request: { fetch } };
    const probot = await new Probot({ ...options, Octokit: PlainOctokit }).ready();
    const github = new GitHub(probot, gapMs, (installation) => ledgerOf(db, installation));
    onTestFinished(() => github.close());
    async function callsOf({ installationId }) {
      const client = await github.repo(installationId, "acme/shop");
      const { octokit, at } = client;
      await octokit.auth({ type: "installation", installationId });
      return {
        read: () => octokit.rest.repos.get(at),
        comment: () => octokit.rest.issues.createComment({ ...at, issue_number: 1, body: "Hi" }),
        tree: () => octokit.rest.git.createTree({ ...at, tree: [] }),
        query: () => octokit.graphql("query { viewer { login } }"),
        mutate: () => markReady(client, "PR_1"),
      };
    }
    return { ...(await callsOf(apps[0])), other: await callsOf(apps[1]) };
  }

  /** A client with no pacing. */
  const raw = (method, path, { query, headers } = {}) =>
    fetch(API + path, {
      method,
      body: query && JSON.stringify({ query }),
      headers: { authorization: `token ${tokenFor(apps[0])}`, ...headers },
    });
  return { report, db, replica, raw };
}

const MUTATION = { query: "mutation { resolveReviewThread { id } }" };
const QUERY = { query: "query { a }" };
const DEAR_QUERY = { query: "query { a(first: 100) { b(first: 100) { c(first: 1) { d } } } }" };

test.each([
  ["Content a minute", 80, 0, ["POST", "/repos/a/b/issues"], 403],
  ["Content an hour", 500, 1000, ["POST", "/graphql", MUTATION], 403],
  ["REST points a minute", 180, 0, ["POST", "/repos/a/b/git/trees"], 403],
  ["GraphQL points a minute", 2000, 0, ["POST", "/graphql", QUERY], 403],
  ["REST requests an hour", 5000, 100, ["GET", "/repos/a/b"], 403],
  ["GraphQL points an hour", 49, 0, ["POST", "/graphql", DEAR_QUERY], 200],
])("the playground enforces: %s", async (limit, allowed, apartMs, request, status) => {
  const { report, raw } = await limitedGitHub();
  for (let sent = 0; sent < allowed; sent++) {
    await raw(...request);
    vi.advanceTimersByTime(apartMs);
  }
  expect(report.refusals).toEqual([]);
  const { headers, ...refused } = await raw(...request).then((answer) => ({
    headers: answer.headers,
    status: answer.status,
  }));
  expect(refused).toEqual({ status });

  vi.setSystemTime(
    headers.has("retry-after")
      ? Date.now() + headers.get("retry-after") * 1000
      : headers.get("x-ratelimit-reset") * 1000,
  );
  await raw(...request);
  expect(report.refusals).toEqual([limit]);
});

test("the playground takes 100 requests at once, and charges nothing for a 304", async () => {
  const { report, raw } = await limitedGitHub();
  await times(101, () => raw("GET", "/repos/a/b"));
  const { headers } = await raw("GET", "/repos/a/b", { headers: { "if-none-match": '"x"' } });

  expect([report.refusals, headers.get("x-ratelimit-remaining")]).toEqual([
    ["Requests at once"],
    "4900",
  ]);
});

test("two replicas together keep within the points and the content that GitHub allows", async () => {
  const { report, replica } = await limitedGitHub();
  const flood = ({ read, comment, mutate }) =>
    Promise.all([times(460, read), times(250, comment), times(10, mutate)]);
  await timed(Promise.all([await replica(), await replica()].map(flood)));

  expect(report.refusals).toEqual([]);
  expect(report.peaks["Content an hour"].used).toBe(480);
});

test("requests wait for a primary budget to be renewed, and outlast their token", async () => {
  const { report, replica, raw } = await limitedGitHub();
  const { query, read } = await replica();
  for (let sent = 0; sent < 48; sent++) await raw("POST", "/graphql", DEAR_QUERY);
  const queries = times(150, query);

  expect(await timed(read())).toBe(0);
  expect(await timed(queries)).toBeGreaterThanOrEqual(HOUR);
  expect(report.refusals).toEqual([]);
});

test("a spent hour is known after a restart, and holds up neither other requests nor another installation", async () => {
  const { report, replica } = await limitedGitHub();
  expect(await timed(times(480, (await replica()).comment))).toBe(479_000);

  const restarted = await replica();
  const waiting = restarted.comment();
  const others = [restarted.read(), restarted.tree(), restarted.other.comment()];
  expect(await timed(Promise.all(others))).toBe(1000);
  expect(await timed(waiting)).toBeGreaterThan(50 * MINUTE);
  expect(report.refusals).toEqual([]);
});

test("cosmetic writes slow to a trickle, and leave work its reserve", async () => {
  const { report, replica } = await limitedGitHub();
  const { comment } = await replica();
  let shown = 0;
  cosmetic(() => times(600, () => comment().then(() => (shown += 1)))).catch(() => {});

  await timed(after(250_000));
  expect(shown).toBe(250);
  await timed(after(40 * MINUTE));
  expect(shown).toBe(350);
  expect(await timed(times(130, comment))).toBeLessThanOrEqual(130_000);
  await timed(after(5 * MINUTE));
  expect([shown, report.refusals]).toEqual([352, []]);
});

test("cosmetic writes go on while work takes all that it may", async () => {
  const { report, replica } = await limitedGitHub();
  const { comment } = await replica();
  let shown = 0;
  times(1500, comment).catch(() => {});
  await timed(after(10 * MINUTE));
  cosmetic(() => times(100, () => comment().then(() => (shown += 1)))).catch(() => {});

  await timed(after(44 * MINUTE));
  expect(shown).toBe(15);
  await timed(after(76 * MINUTE));
  expect(shown).toBeGreaterThan(30);
  expect(report.refusals).toEqual([]);
});

test("a refusal that one replica meets holds the other too", async () => {
  const { report, replica, raw } = await limitedGitHub();
  const [first, second] = [await replica(), await replica()];
  await times(80, () => raw("POST", "/repos/a/b/issues"));
  const timers = vi.getTimerCount();
  const refused = first.comment();
  // The clock stands still until the first replica has heard the refusal and begun its wait.
  while (report.refusals.length === 0 || vi.getTimerCount() <= timers) await nextTurn();

  expect(await timed(Promise.all([refused, after(5000).then(second.comment)]))).toBe(61_000);
  expect(report.refusals).toEqual(["Content a minute"]);
});

test("with no gap between writes, nothing waits and nothing is stored", async () => {
  const { db, replica } = await limitedGitHub();

  expect(await timed(times(50, (await replica(0)).comment))).toBe(0);
  expect(await db.selectFrom("pacing").selectAll().execute()).toEqual([]);
});
