import { expect, test } from "vitest";
import { stringify } from "yaml";
import { SETTINGS_PATH } from "../../contracts/settings.ts";
import { shop } from "./shop.js";
import { notebookOf } from "./view.js";
import { HOUR, MINUTE } from "./world/time.js";

const DAY = 24 * HOUR;
const intervals = { sweepMs: HOUR, idleSweepMs: HOUR };
const settings = { stewardship: { triage: false } };
const failSetup = () => ({ failure: { cause: "setup", detail: "$ npm ci\nENOTFOUND registry" } });

const wakes = (s) => [s.paid("recognize").length, s.paid("steward").length];
const timers = (s) => Object.values(s.plan(0).pending).filter(({ type }) => type === "wake");

/** Says something, and returns the App's comments on that issue in the next ten minutes. */
async function tell(s, number, body) {
  const before = s.messages(number).length;
  await s.say(number, body);
  await s.pass(10 * MINUTE);
  return s.messages(number).slice(before).join("\n");
}

test("a repository whose plans go well wakes nobody, sets no timer and gets no pinned issue", async () => {
  const s = await shop({ intervals, settings: { merge: "auto", stewardship: {} } });
  await s.open();
  await s.until(() => s.plan()?.end === "merged");
  await s.pass(MINUTE);
  expect(timers(s)).toEqual([]);
  await s.pass(2 * DAY);
  expect([wakes(s), notebookOf(s.repo)]).toEqual([[0, 0], undefined]);
});

test("three alike failures wake the recognizer at once and the steward later, and their own retries wake neither again", async () => {
  const s = await shop({
    intervals,
    settings,
    agents: {
      plan: failSetup,
      recognize: () => ({ result: { findings: ["Setup fails. @everyone <img src=x>"] } }),
      steward: ({ task }) => ({
        result: {
          summary: "I retried them.",
          notes: "Watch the registry.",
          actions: task.items.map(({ issue }) => ({
            kind: "rearm",
            rationale: "It may be back.",
            evidence: [task.events[0].id],
            args: { issue },
          })),
        },
      }),
    },
  });
  await s.open();
  await s.open();
  await s.pass(5 * MINUTE);
  expect(wakes(s)).toEqual([0, 0]);
  await s.open();
  await s.pass(10 * MINUTE);
  expect(wakes(s)).toEqual([1, 0]);
  expect(notebookOf(s.repo).body).toMatch(/Recent findings.*Setup fails\./s);
  expect(notebookOf(s.repo).body).not.toMatch(/@everyone| <img/);

  await s.pass(HOUR);
  expect([wakes(s), s.paid("plan").length]).toEqual([[1, 1], 6]);
  await s.pass(3 * DAY);
  expect([wakes(s), timers(s)]).toEqual([[1, 1], []]);
  const spend = "select usd from spend where role = 'steward' and plan like '%#0'";
  expect(s.world.app.store.database.prepare(spend).pluck().all()).toEqual([0.5]);

  await tell(s, 1, "/planloom steward And now?");
  const { notes, flow, woken_by } = s.paid("steward")[1].job.task;
  expect([notes, woken_by]).toEqual(["Watch the registry.", ["writer wrote on #1: And now?"]]);
  expect(flow.join("\n")).toMatch(/#3 is blocked: .*3 × failure .*waking nobody/s);
});

test("one failure wakes the recognizer after a day, and settings as they are by then switch the steward off", async () => {
  const s = await shop({ intervals, settings, agents: { plan: failSetup } });
  await s.open();
  await s.pass(5 * MINUTE);
  await s.push({ [SETTINGS_PATH]: stringify({ stewardship: { steward: false } }) });
  await s.pass(23 * HOUR);
  expect(wakes(s)).toEqual([0, 0]);
  await s.pass(2 * HOUR);
  expect([wakes(s), notebookOf(s.repo)]).toEqual([[1, 0], undefined]);
  expect(await tell(s, 1, "/planloom steward Hello?")).toMatch(/All is well/);
});

test("a summons with no webhook and no plan is obeyed once, and the pinned issue takes no work", async () => {
  const s = await shop({ webhooks: false });
  await s.open(s.writer, []);
  await s.say(1, "/Planloom Steward Why so slow?");
  await s.pass(2 * HOUR);
  expect(s.messages(1)).toEqual([expect.stringMatching(/^@writer The steward.*> All is well/s)]);

  const { number, pinned } = notebookOf(s.repo);
  await s.writer(`POST /issues/${number}/labels`, { labels: ["planloom"] });
  await s.say(number, "/plan");
  await s.pass(2 * HOUR);
  expect(s.messages(number)).toEqual([
    expect.stringContaining("is not planned"),
    expect.stringContaining("Nothing was done. On this issue"),
  ]);
  expect([pinned, s.paid().length]).toEqual([true, 1]);
});

test("an answer applies the bound action as the writer's, unless it is stale, and free text reaches the steward", async () => {
  let level = 0;
  const steward = () => {
    const args = { issue: 1, level: level++ };
    const action = { kind: "reprioritise", rationale: "It is late.", evidence: [], args };
    const options = [{ text: "Leave it" }, { text: "Hurry", action }];
    return { result: { summary: "Your call.", question: { text: "Hurry #1?", options } } };
  };
  const s = await shop({ settings, agents: { steward } });
  await s.open();
  await s.reach("ready");
  await tell(s, s.pullFrom("planloom/plan-1").number, "/planloom steward Is it late?");
  const { number } = notebookOf(s.repo);
  expect(s.issue(number).body).toMatch(/Question 1.*\*\*B\.\*\* Hurry \(.*priority 0\)/s);
  expect(await tell(s, number, "/answer z")).toMatch(/has no option Z/);
  expect(await tell(s, number, "/answer (b)")).toMatch(/@writer You chose to .*: done/);
  expect(s.plan().priority).toBe(0);
  expect(s.issue(number).body).not.toMatch(/Question/);

  await tell(s, number, "/planloom steward Again.");
  await tell(s, 1, "/planloom priority 3");
  expect(await tell(s, number, "/answer 1 b")).toMatch(/Question 1 is not open/);
  expect(await tell(s, number, "/answer 2 b")).toMatch(/dropped, because #1 has changed/);
  expect(s.plan().priority).toBe(3);

  await tell(s, number, "/planloom steward Again.");
  await tell(s, number, "/answer Only after Friday.");
  expect(s.paid("steward").at(-1).job.task.woken_by.join()).toMatch(/Hurry #1.*after Friday/);
});

test("a crashed job is tried twice, and a steward with no valid result three times is paused until /resume", async () => {
  let product = { failure: { cause: "crash", detail: "Out of memory." } };
  const s = await shop({ agents: { steward: () => product } });
  await s.open(s.writer, []);
  const summon = () => tell(s, 1, "/planloom steward Hello?");
  expect(await summon()).toMatch(/could not answer.*Out of memory/);
  expect([wakes(s), notebookOf(s.repo)]).toEqual([[0, 2], undefined]);

  product = { result: { summary: "" } };
  for (let times = 0; times < 3; times += 1) expect(await summon()).toMatch(/could not answer/);
  expect(await summon()).toMatch(/is paused. Comment `\/resume steward` on #2/);
  expect(s.messages(2)).toEqual([expect.stringContaining("rejected 3 times in a row")]);
  expect([wakes(s), s.issue(2).body]).toEqual([[0, 5], expect.stringContaining("Paused roles")]);

  product = { result: { summary: "Back." } };
  expect(await tell(s, 2, "/resume")).toMatch(/Resumed: Planloom's steward\./);
  expect(s.issue(2).body).not.toContain("Paused roles");
  expect(await summon()).toMatch(/Back\./);
  await tell(s, 2, "/pause the Investigator");
  expect(Object.keys(s.plan(0).upkeep.desk.paused)).toEqual(["wedge_investigator"]);

  s.repo.variables.PLANLOOM_STOP = "true";
  expect(await summon()).toMatch(/could not answer.*PLANLOOM_STOP/);
});

test("the recognizer wakes four times in a day at most, and is paused once three of its issues are declined", async () => {
  const faults = ["apple", "birch", "cedar", "daisy", "elder"];
  const s = await shop({
    intervals,
    settings: { stewardship: { triage: false, steward: false } },
    agents: {
      plan: ({ task }) => ({ failure: { cause: "setup", detail: `$ make ${task.title}` } }),
      recognize({ task }) {
        const cited = task.events.filter(({ kind }) => kind === "failure").slice(-2);
        const args = { title: `Mend ${cited[0].signature}`, text: "It fails." };
        const evidence = cited.map(({ id }) => id);
        return {
          result: { actions: [{ kind: "file_issue", rationale: "Thrice.", evidence, args }] },
        };
      },
    },
  });
  for (const fault of faults) {
    for (let plans = 0; plans < 3; plans += 1) await s.open(s.writer, ["planloom"], fault);
    await s.pass(15 * MINUTE);
  }
  const filed = s.repo.issues.filter(({ title }) => title.startsWith("Mend"));
  expect([wakes(s), filed.length]).toEqual([[4, 0], 4]);

  for (const { number } of filed.slice(0, 3))
    await s.writer(`PATCH /issues/${number}`, { state: "closed", state_reason: "not_planned" });
  await s.pass(2 * DAY);
  expect(wakes(s)).toEqual([4, 0]);
  expect(notebookOf(s.repo).body).toMatch(/recognizer: Its proposals were rejected 3 times/);
});
