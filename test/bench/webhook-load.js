import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import { GITHUB_INTERVALS } from "../../app/cli/assemble-app.ts";
import { decide } from "../../app/flow/decide.ts";
import { worksOf } from "../../app/flow/lookup.ts";
import { route, routesOf } from "../../app/flow/routes.ts";
import { openStore } from "../../app/store/open.ts";
import { loadPlan, savePlan, saveRoutes } from "../../app/store/plans.ts";
import { addRepo, reposById } from "../../app/store/repos.ts";
import { loadSwept, saveSwept } from "../../app/store/sweeps.ts";
import { freshPostgres } from "../support/postgres.js";
import { SECRET, until } from "../support/served.js";
import { millisecondsOf } from "./figures.js";
import { range, scratchFolder } from "./inputs.js";

const METRICS_TOKEN = "dummy-dummy-dummy";
const FIRST_REPO = 1_000_000;
const PLANS_PER_REPO = 50;

async function inStore(database, work) {
  const store = await openStore(database, pino({ level: "error" }));
  return work(store.db).finally(() => store.close());
}

/** Runs a plan until it waits for a person. Returns it, and the webhook for a child's closing. */
export async function sampleOf(world) {
  const { webhooks } = world.playground;
  const { carry } = webhooks;
  let payload;
  webhooks.carry = (delivery) => {
    if (delivery.name === "issues" && delivery.payload.action === "closed")
      ({ payload } = delivery);
    return carry(delivery);
  };
  const app = await world.serve({ METRICS_TOKEN });
  const repo = await world.request();
  await world.finished();
  await until(async () => (await metric(app, 'planloom_backlog{kind="effects"}')) === 0);
  app.signal("SIGTERM");
  await app.ended;
  // Each start sweeps, so this leaves a record of the repository as it now stands.
  const again = await world.serve();
  await sleep(3000);
  again.signal("SIGTERM");
  await again.ended;
  return inStore(join(world.folder, "planloom.sqlite"), async (db) => ({
    repo,
    payload,
    plan: await loadPlan(db, route.issue(repo.id, 1)),
    row: (await reposById(db, [repo.id]))[0],
    swept: await loadSwept(db, repo.id),
  }));
}

/** Where the copy numbered `at` is: its repository, and how far its issues' numbers are shifted. */
function placeOf({ repo }, at) {
  const id = FIRST_REPO + Math.floor(at / PLANS_PER_REPO);
  return { id, slug: `acme/copy-${id}`, shift: (at % PLANS_PER_REPO) * repo.issues.length };
}

/** Starts `serve` on a database with copies of the plan, in repositories that the sweep can read. */
export async function serveCopies(world, sample, copies) {
  const { repo } = sample;
  const issues = range(PLANS_PER_REPO, (at) =>
    repo.issues.map((issue) => ({
      ...issue,
      number: issue.number + placeOf(sample, at).shift,
      comments: [],
      parentId: undefined,
      updatedAt: "2020-01-01T00:00:00Z",
    })),
  ).flat();
  const url = await freshPostgres();
  const file = join(scratchFolder(), "copies.sqlite");
  await inStore(url ?? file, (db) =>
    db.transaction().execute(async (tx) => {
      for (const at of range(copies, (one) => one)) {
        const { id, slug, shift } = placeOf(sample, at);
        world.playground.hub.repos.set(slug, {
          ...repo,
          id,
          slug,
          name: slug.split("/")[1],
          issues,
        });
        const plan = JSON.parse(JSON.stringify(sample.plan).replaceAll(repo.slug, slug));
        Object.assign(plan, { id: `copy${at}`, sites: undefined });
        plan.request.repoId = plan.repos[slug].id = id;
        for (const numbered of [
          plan.request,
          ...worksOf(plan).flatMap(({ issue, pull }) => [issue, pull]),
        ])
          if (numbered) numbered.number += shift;
        // The sweep reads the checks of a fresh commit, and no installation pushes 10,000 at once.
        for (const { pull } of worksOf(plan)) if (pull) pull.triggeredAt -= 3_600_000;
        const key = route.issue(id, plan.request.number);
        if (shift === 0) {
          await addRepo(tx, { ...sample.row, id, slug });
          await saveSwept(tx, id, sample.swept);
        }
        // Its views have changed with its numbers. They count as shown.
        const { plan: shown } = decide(plan, { type: "checks-changed", head: "" }, Date.now(), {
          ...GITHUB_INTERVALS,
          statusMs: 0,
        });
        await savePlan(tx, key, { ...shown, pending: {} });
        await saveRoutes(tx, key, routesOf(plan));
      }
    }),
  );
  const app = await world.serve({ DATABASE_URL: url, PLANLOOM_DATABASE: file, METRICS_TOKEN });
  // The sweep at its start reads every repository in full, which is no cost of any event.
  const answered = () => metric(app, 'planloom_github_requests_total{status="200"}');
  for (let before = -1; before !== (before = await answered());) await sleep(1500);
  return app;
}

export async function metric({ url }, name) {
  const headers = { authorization: `Bearer ${METRICS_TOKEN}` };
  const lines = (await (await fetch(new URL("/metrics", url), { headers })).text()).split("\n");
  return Number(lines.find((line) => line.startsWith(`${name} `))?.slice(name.length) ?? 0);
}

/** GitHub's are version 1 UUIDs, which start with the low bits of a clock that ticks each 100 ns. */
function deliveryId() {
  const ticks = Math.round(performance.now() * 10_000) % 2 ** 32;
  return `${ticks.toString(16).padStart(8, "0")}${randomUUID().slice(8)}`;
}

/** Sends `count` signed webhooks, spread over the plans, and waits until all are decided. */
export async function sendLoad(app, sample, { plans, count, connections }) {
  const { payload } = sample;
  const bodies = range(Math.min(plans, count), (at) => {
    // A prime stride spreads the events over the whole table.
    const { id, slug, shift } = placeOf(sample, (at * 7919) % plans);
    const repository = { ...payload.repository, id, full_name: slug };
    const issue = { ...payload.issue, number: payload.issue.number + shift };
    const body = Buffer.from(JSON.stringify({ ...payload, repository, issue }));
    return { body, signature: `sha256=${createHmac("sha256", SECRET).update(body).digest("hex")}` };
  });
  const agent = new Agent({ keepAlive: true });
  const send = ({ body, signature }) =>
    new Promise((resolve, reject) => {
      const headers = {
        "content-type": "application/json",
        "x-github-event": "issues",
        "x-github-delivery": deliveryId(),
        "x-hub-signature-256": signature,
      };
      request(app.url, { method: "POST", agent, headers }, (response) =>
        response.resume().on("end", () => resolve(response.statusCode)),
      )
        .on("error", reject)
        .end(body);
    });

  const cpuBefore = await metric(app, "process_cpu_seconds_total");
  const waits = [];
  let sent = 0;
  async function keepSending() {
    while (sent < count) {
      const next = bodies[(sent += 1) % bodies.length];
      waits.push(await millisecondsOf(async () => assert.equal(await send(next), 200)));
    }
  }
  const ms = await millisecondsOf(() => Promise.all(range(connections, keepSending)));
  const lagMs = await millisecondsOf(() =>
    until(async () => (await metric(app, 'planloom_backlog{kind="facts"}')) === 0 || sleep(250)),
  );
  agent.destroy();
  const cpuMs = (((await metric(app, "process_cpu_seconds_total")) - cpuBefore) * 1000) / count;
  return { perSecond: (count / ms) * 1000, waits, lagMs, cpuMs, bytes: bodies[0].body.length };
}
