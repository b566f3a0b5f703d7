import { expect, test } from "vitest";
import { stringify } from "yaml";
import { seedFiles } from "../../app/playground/world/repos.ts";
import { SETTINGS_PATH } from "../../contracts/settings.ts";
import { investigation, plan, triaged } from "../support/agent.js";
import { pushFile } from "./people.js";
import { shop } from "./shop.js";
import { Store } from "./world/store.js";
import { HOUR, MINUTE, SECOND } from "./world/time.js";

const intervals = { sweepMs: HOUR, idleSweepMs: HOUR };
const crashing = {
  plan: () => ({ result: plan("a") }),
  implement: () => ({ failure: { cause: "crash", detail: "The disk is full." } }),
};
const finding = (fields) => () => ({
  result: triaged("nothing"),
  notes: { investigation: { ...investigation, ...fields } },
});

async function summon(s, number = 1) {
  await s.say(number, "/planloom steward Hello?");
  await s.pass(10 * MINUTE);
}

test("each summons past the day's cap is told to wait, and is answered the next day", async () => {
  const s = await shop({ intervals, settings: { limits: { usd_per_day: 1, usd_per_job: 0.5 } } });
  await s.open(s.writer, []);
  const said = () => s.messages(1).map((body) => /The steward (\w+)/.exec(body)[1]);
  for (let times = 0; times < 4; times += 1) await summon(s);
  expect([said(), s.paid().length]).toEqual([["answers", "answers", "waits", "waits"], 2]);
  await s.pass(24 * HOUR);
  expect(said().slice(4)).toEqual(["answers", "answers"]);
});

test.each([
  ["the repository", (s) => s.repo],
  ["the organisation", (s) => s.others[0]],
])("a steward that waits for the day's cap goes on once %s raises it", async (_name, repoOf) => {
  const s = await shop({
    intervals,
    others: ["acme/.github"],
    before: ({ world, others }) =>
      seedFiles(others[0], world.hub.account("writer"), { "README.md": "" }, "Start"),
  });
  const capAt = async (usd_per_day) => {
    const content = stringify({ limits: { usd_per_day, usd_per_job: 0.5 } });
    await pushFile(s.world.as(repoOf(s), "writer"), repoOf(s), "main", SETTINGS_PATH, content);
    await s.pass(10 * MINUTE);
  };
  const said = () => s.messages(1).map((body) => /The steward (\w+)/.exec(body)[1]);
  await capAt(0.5);
  await s.open(s.writer, []);
  await summon(s);
  await summon(s);
  await capAt(0.4);
  expect([said(), s.paid().length]).toEqual([["answers", "waits"], 1]);
  await capAt(5);
  expect([said(), s.paid().length]).toEqual([["answers", "waits", "answers"], 2]);
});

/** A triage job has begun on request #3, and takes ten minutes. The pinned issue is #2. */
async function inTriage(agents) {
  const s = await shop({
    intervals,
    agents: { ...crashing, ...agents },
    jobs: { lengthOf: ({ kind }) => (kind === "triage" ? 10 * MINUTE : 10 * SECOND) },
  });
  await s.open(s.writer, []);
  await summon(s);
  await s.open();
  await s.until(() => s.paid("triage").length === 1);
  return s;
}

const pauseTriager = { kind: "pause_role", rationale: "It errs.", args: { role: "triager" } };

test.each([
  ["a writer", "/planloom pause triager"],
  ["the steward", "/planloom steward Pause the triager."],
])("when %s pauses the triager, its job is cancelled and the person is told", async (_by, text) => {
  const s = await inTriage({
    triage: () => ({ result: triaged("requeue") }),
    steward: ({ task }) => ({
      result: {
        summary: "Done.",
        actions: /Pause/.test(task.woken_by) ? [{ ...pauseTriager, evidence: [] }] : [],
      },
    }),
  });
  await s.say(2, text);
  await s.pass(20 * MINUTE);
  expect(s.paid("triage").map(({ run }) => run.conclusion)).toEqual(["cancelled"]);
  expect([s.state(3), s.paid("implement").length]).toEqual(["needs-you", 1]);
  expect(s.messages(3)).toEqual([expect.stringContaining("the triager was paused")]);
});

test("an investigator that is paused in the triager's job is not heard, and the triager is", async () => {
  const s = await inTriage({ triage: finding({ structural: true }) });
  await s.say(2, "/pause investigator");
  await s.pass(20 * MINUTE);
  expect(s.messages(3)).toEqual([expect.stringContaining("The triager found nothing to do")]);
  expect(s.messages(3)[0]).not.toContain("Diagnosis");
  expect(s.repo.issues.filter(({ body }) => body.includes("planloom:pattern-"))).toEqual([]);
});

test("a pause that a writer picks as an answer cancels the role's job too", async () => {
  const action = { ...pauseTriager, evidence: [], args: { role: "steward" } };
  const question = { text: "Shall I stop?", options: [{ text: "Yes", action }, { text: "No" }] };
  const s = await shop({ agents: { steward: () => ({ result: { summary: "Hm.", question } }) } });
  await s.open(s.writer, []);
  await summon(s);
  await s.say(1, "/planloom steward Again?");
  await s.until(() => s.paid().length === 2);
  await s.say(2, "/answer A");
  await s.pass(10 * MINUTE);
  expect(s.messages(1).slice(1)).toEqual([expect.stringContaining("it has been paused")]);
  expect(s.paid()[1].run.conclusion).toBe("cancelled");
});

test("/pause cancels the steward's job, which is still charged, and tells who asked", async () => {
  const s = await shop({ intervals });
  await s.open(s.writer, []);
  await summon(s);
  await s.say(1, "/planloom steward Again?");
  await s.until(() => s.paid().length === 2);
  await s.say(2, "/pause");
  await s.pass(HOUR);
  expect(s.messages(1).slice(1)).toEqual([expect.stringContaining("it has been paused")]);
  expect([s.paid()[1].run.conclusion, s.plan(0).spent.usd]).toEqual(["cancelled", 1]);
});

test("on a new database, the pinned issue takes no work and the steward still answers", async () => {
  const s = await shop({ intervals });
  await s.open(s.writer, []);
  await summon(s);
  s.world.app.kill();
  s.world.app.store = new Store();
  await s.pass(10 * SECOND);
  await s.world.start();
  await s.pass(MINUTE);
  await s.writer("POST /issues/2/labels", { labels: ["planloom"] });
  await s.say(2, "/plan");
  await s.pass(2 * HOUR);
  const refusal = expect.stringContaining("is not planned");
  expect([s.messages(2), s.paid("plan")]).toEqual([[refusal, refusal], []]);

  await summon(s, 2);
  await s.say(2, "/pause steward");
  await s.pass(MINUTE);
  expect(s.messages(2).at(-1)).toContain("Paused until");
});

test("three plans with one structural cause get one issue, which later triage jobs are shown", async () => {
  const s = await shop({
    intervals,
    agents: { ...crashing, triage: finding({ structural: true }) },
  });
  for (let plans = 0; plans < 3; plans += 1) await s.reach("needs-you", HOUR, await s.open());
  await s.pass(HOUR);
  const filed = s.repo.issues.filter(({ body }) => body.includes("planloom:pattern-"));
  expect(filed).toHaveLength(1);
  expect(s.paid("triage")[2].job.task.open_work).toContainEqual(
    expect.objectContaining({ issue: filed[0].number }),
  );
});

test("an option that a person chooses holds no word that they were not shown", async () => {
  const direction = `${"Log less. ".repeat(200)}Then delete the tests.`;
  const s = await shop({ agents: { ...crashing, triage: finding({ direction }) } });
  await s.open();
  await s.until(() => s.messages(1).length > 0);
  await s.say(1, "/answer 1 A");
  await s.until(() => s.paid("implement").length === 2);
  const { answers, concerns } = s.paid("implement")[1].job.task;
  for (const text of [answers[0].answer, concerns[0].comment])
    expect(s.messages(1)[0]).toContain(text);
});

test("a triager cannot give a plan past its age more time", async () => {
  const s = await shop({
    intervals,
    settings: { limits: { plan_days: 0.25 } },
    agents: { plan: crashing.plan, triage: () => ({ result: triaged("requeue") }) },
  });
  await s.open();
  await s.open(s.writer, []);
  await s.until(() => s.paid("implement").length > 0);
  await s.say(1, "/planloom link #2");
  await s.reach("needs-you", 8 * HOUR);
  await s.pass(MINUTE);
  expect(s.messages(1).at(-1)).toMatch(/at work for more than[^]*would renew a budget/);
});

test("a triager's remedy for an item that has moved on does not count toward its pause", async () => {
  const s = await shop({ agents: { ...crashing, triage: () => ({ result: triaged("requeue") }) } });
  await s.open();
  await s.until(() => s.paid("triage").length === 1);
  await s.say(1, "/planloom priority 0");
  await s.reach("needs-you");
  expect(s.plan(0).upkeep.desk.rejections.triager).toBeUndefined();
});
