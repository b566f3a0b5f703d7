import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { Activity } from "../../../app/effects/activity.ts";
import { periodic } from "../../../app/effects/every.ts";
import { Performer } from "../../../app/effects/performer.ts";
import { newPlan } from "../../../app/flow/planning/request.ts";
import { addEffects } from "../../../app/store/effects.ts";
import { addFact, isDelivered, markDecided, undecidedFacts } from "../../../app/store/facts.ts";
import { saveJob } from "../../../app/store/jobs.ts";
import { openStore } from "../../../app/store/open.ts";
import { ledgerOf } from "../../../app/store/pacing.ts";
import { loadPlan, plansOn, savePlan, usdPerPoint } from "../../../app/store/plans.ts";
import { activeRepos, addRepo } from "../../../app/store/repos.ts";
import { forgetBefore } from "../../../app/store/retention.ts";
import { saveSwept } from "../../../app/store/sweeps.ts";
import { addEntries } from "../../../app/store/trail.ts";
import { latch } from "../../support/agent.js";
import { folderWith } from "../../support/folders.js";
import { freshPostgres, POSTGRES } from "../../support/postgres.js";

const log = pino({ level: "silent" });
const fact = { type: "checks-changed", head: "abc" };
const freshDatabase = async () => (await freshPostgres()) ?? join(folderWith(), "test.sqlite");

async function opened(database) {
  const store = await openStore(database ?? (await freshDatabase()), log);
  onTestFinished(() => store.close());
  return store;
}

function planWith(fields) {
  const request = {
    repo: "acme/shop",
    repoId: 2 ** 40,
    number: 1,
    title: "a\0b",
    body: "",
    labels: [],
  };
  return { ...newPlan({ planId: "p", installation: 2 ** 41, by: "ann", request }), ...fields };
}

function activityForTest() {
  const activity = new Activity(log);
  onTestFinished(() => activity.stop());
  return activity;
}

test("large ids, exact amounts and NUL characters come back as they went in", async () => {
  const { db } = await opened();
  const repo = {
    id: 2 ** 40,
    installation: 2 ** 41,
    slug: "a/b",
    state: "active",
    since: Date.now(),
  };
  const children = [{ end: "landed", planned: { points: 1 } }];
  const plan = planWith({ end: "merged", spent: { usd: 1234.567_891 }, children });
  await addRepo(db, repo);
  await savePlan(db, "1#1", plan);

  expect(await activeRepos(db)).toMatchObject([repo]);
  expect(await loadPlan(db, "1#1")).toEqual(plan);
  expect(await usdPerPoint(db, 2 ** 40)).toBe(1234.567_891);
  expect(await plansOn(db, ["1:a\0b"])).toEqual([]);
  expect(await loadPlan(db, "\0")).toBeUndefined();
});

test("a delivery is stored once, and decided once", async () => {
  const { db } = await opened();
  await addFact(db, "1#1", fact, "delivery");
  await addFact(db, "1#1", fact, "delivery");
  const facts = await undecidedFacts(db, "1#1");

  expect(facts).toEqual([{ id: expect.any(Number), fact }]);
  await markDecided(db, facts);
  await expect(markDecided(db, facts)).rejects.toThrow("decided twice");
});

test("a database from a newer release is refused", async () => {
  const database = await freshDatabase();
  const store = await openStore(database, log);
  await sql`insert into kysely_migration values ('999-later', '2999-01-01')`.execute(store.db);
  await store.close();

  await expect(openStore(database, log)).rejects.toThrow("newer release");
});

test("retention takes only what is old and over, and keeps every plan", async () => {
  const { db } = await opened();
  const ends = {
    "1#0": undefined,
    "1#1": undefined,
    "1#2": "merged",
    "1#3": "merged",
    "1#4": "cancelled",
  };
  for (const [key, end] of Object.entries(ends)) {
    await savePlan(db, key, planWith({ end }));
    await saveJob(db, key, `job ${key}`, "{}");
    await addFact(db, key, fact);
    await addEntries(db, key, [{ kind: "job", text: "Ran" }]);
  }
  await db.updateTable("trail").set({ at: 1 }).execute();
  await addFact(db, "no plan", fact);
  await db.updateTable("facts").set({ at: 1, decided: 1 }).execute();
  await addFact(db, "1#2", fact, "undecided");
  await db.updateTable("facts").set({ at: 1 }).execute();
  await db.updateTable("plans").set({ changed: 1 }).where("key", "<>", "1#3").execute();
  await addEffects(db, [{ plan: "1#4", effect: { id: "read-usage" }, attempts: 0, due: 0 }]);

  await forgetBefore(db, 1000);

  const left = async (table, column = "plan") =>
    (await db.selectFrom(table).select(column).orderBy(column).execute()).map((row) => row[column]);
  expect(await left("facts")).toEqual(["1#1", "1#2", "1#3", "1#4"]);
  expect(await undecidedFacts(db, "1#2")).toHaveLength(1);
  expect(await left("facts", "decided")).toEqual([0, 1, 1, 1]);
  expect(await left("trail")).toEqual(["1#1", "1#3", "1#4"]);
  expect(await left("jobs")).toEqual(["1#0", "1#1", "1#3", "1#4"]);
  expect(await left("plans", "key")).toEqual(Object.keys(ends));
});

test("retention keeps the deliveries that the next sweep will meet again", async () => {
  const { db } = await opened();
  await savePlan(db, "1#1", planWith({ end: "cancelled" }));
  await addFact(db, "1#1", fact, "review 1");
  await db.updateTable("facts").set({ decided: 1 }).execute();
  const later = Date.now() + 86_400_000;
  const keptAfterSweepAt = async (at) => {
    await saveSwept(db, 2 ** 40, { at, seen: {} });
    await forgetBefore(db, later);
    return isDelivered(db, "review 1");
  };

  expect([await keptAfterSweepAt(Date.now()), await keptAfterSweepAt(later)]).toEqual([
    true,
    false,
  ]);
});

test("an effect whose outcome could not be stored is reported once the store is back", async () => {
  const { db, peers } = await opened();
  await savePlan(db, "1#1", planWith());
  const effect = { id: "e", type: "wake", repo: "acme/shop", input: {} };
  await addEffects(db, [{ plan: "1#1", effect, attempts: 0, due: 0 }]);
  await db.schema.alterTable("facts").renameTo("away").execute();
  const reported = latch();
  const services = { db, github: { repo: () => Promise.resolve({}) } };
  const vetting = { forbids: () => Promise.resolve(false) };
  const parts = { services, vetting, peers, activity: activityForTest(), log, retryMs: 5 };

  new Performer({ ...parts, onReported: reported.open }).start("e");
  const attempts = () => db.selectFrom("effects").select("attempts").executeTakeFirst();
  await expect
    .poll(async () => (await attempts()).attempts, { timeout: 30_000 })
    .toBeGreaterThan(0);
  await db.schema.alterTable("away").renameTo("facts").execute();
  await reported.opened;

  expect(await undecidedFacts(db, "1#1")).toMatchObject([{ fact: { type: "effect-done" } }]);
});

test("periodic work goes on after a failure, and never runs twice at once", async () => {
  const database = await freshDatabase();
  const stores = await Promise.all((POSTGRES ? [1, 2, 3] : [1]).map(() => opened(database)));
  const activity = activityForTest();
  const steps = [];
  for (const { db, peers } of [...stores, ...stores])
    periodic(db, peers, activity)("chore", 10, async () => {
      steps.push("(");
      await sleep(25);
      steps.push(")");
      throw new Error("It failed.");
    });

  await expect.poll(() => steps.length, { timeout: 30_000 }).toBeGreaterThan(20);
  await activity.stop();

  expect(steps.join("")).toMatch(/^(\(\))+$/);
});

test.runIf(POSTGRES)("a fact that commits after a later one is still decided", async () => {
  const { db } = await opened();
  const slow = await db.startTransaction().execute();
  await addFact(slow, "1#1", fact);
  await addFact(db, "1#1", fact);
  await markDecided(db, await undecidedFacts(db, "1#1"));
  await slow.commit().execute();

  expect(await undecidedFacts(db, "1#1")).toEqual([{ id: 1, fact }]);
});

test.runIf(POSTGRES)("a second transaction waits its turn", async () => {
  const { db, peers } = await opened();
  const first = await db.startTransaction().execute();
  await peers.takeTurn(first, "slots");
  const second = db.transaction().execute(async (tx) => {
    await peers.takeTurn(tx, "slots");
    return undecidedFacts(tx, "1#1");
  });
  await sleep(100);
  await addFact(first, "1#1", fact);
  await first.commit().execute();

  expect(await second).toHaveLength(1);
});

test("of two replicas that count requests on the same entry, one must read again", async () => {
  const { db } = await opened();
  const ledger = ledgerOf(db, 2 ** 41);
  const { used } = await ledger.read();
  for (const version of [1, 2]) {
    const entries = [1, 2].map((nextWriteAt) => ({ version, used: { ...used, nextWriteAt } }));
    const stored = await Promise.all(entries.map((entry) => ledger.write(entry)));
    expect(entries.filter((_, at) => stored[at])).toEqual([await ledger.read()]);
  }
});
