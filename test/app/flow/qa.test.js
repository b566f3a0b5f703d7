import { expect, test } from "vitest";
import { readyMessage } from "../../../app/views/messages.ts";
import { qaSection } from "../../../app/views/qa.ts";
import { screenshots } from "../../../contracts/qa.ts";
import { implementer } from "../../../contracts/roles/implementer/contract.ts";
import { planner } from "../../../contracts/roles/planner/contract.ts";
import { settingsSchema } from "../../../contracts/settings.ts";
import { done, plan, referBack, verdict } from "../../support/agent.js";
import { CART_TEST, QA } from "../../support/shop-app.js";
import { Simulation } from "../../support/simulation.js";

const IDS = ["a", "b", "c"];
const PHASES = { qa: true, discovery: false, panel: false, second_opinion: false };

/** Each round gives the statuses of the tests that ran, or else the job's whole outcome. */
function planWith(rounds, review = ({ task }) => verdict(task, "merge")) {
  const jobs = [];
  const of = (kind) => jobs.filter((job) => job.kind === kind);
  const agents = {
    plan: () => ({ result: planner.result.parse(plan(of("plan").length === 1 ? "a" : "b")) }),
    implement: ({ id }) => ({
      result: implementer.result.parse(done),
      change: [{ path: `${id}.txt`, before: null, after: { mode: "100644", sha: id } }],
    }),
    review: (job) => ({ result: review(job, of("review").length) }),
    qa({ tests }) {
      const round = rounds[of("qa").length - 1];
      if (round.notes ?? round.failure) return round;
      const { cutBy, ...statuses } = round;
      const runs = Object.entries(statuses).map(([id, status]) => ({
        ...CART_TEST,
        id,
        result: status && { status, observed: `Saw ${id}.`, findings: [`About ${id}.`] },
      }));
      const planned = tests.length === 0 ? IDS.map((id) => ({ ...CART_TEST, id })) : undefined;
      return { failure: cutBy && { cause: cutBy, detail: "" }, notes: { qa: { planned, runs } } };
    },
  };
  const simulation = new Simulation({
    settings: { phases: PHASES, qa: QA, merge: "auto" },
    agent: (job) => (jobs.push(job), agents[job.kind](job)),
    pick: ([first]) => first,
  });
  simulation.surprise = () => false;
  function settle() {
    while (simulation.step());
    return simulation.plans.get(1).planPulls[0];
  }
  simulation.label(1);
  return {
    work: settle(),
    of,
    plan: () => simulation.plans.get(1),
    kinds: () => jobs.slice(2).map(({ kind }) => kind),
    add: () => (simulation.command(1, "add", "Also b"), settle()),
    edit: (fields) => (simulation.settings = { ...simulation.settings, ...fields }),
    retry: () => (simulation.command(1, "retry"), settle()),
  };
}

const ALL_PASS = { a: "passed", b: "passed", c: "passed" };

test("a blocked test and a gap are shown as such, and a finished QA is not repeated", () => {
  const { work, kinds } = planWith([{ a: "passed", b: "blocked", c: undefined }], ({ task }, nth) =>
    nth === 1 ? referBack(task) : verdict(task, "merge"),
  );
  expect(kinds()).toEqual(["qa", "review", "implement", "review"]);
  expect(qaSection(work)).toMatch(
    /1 passed, 1 blocked\. Coverage: 2\/3\..*Later commits were not tested[\s\S]*\*\*Blocked\*\*[\s\S]*\*\*No result\*\*/,
  );
});

test.each([
  [ALL_PASS, undefined],
  [{ ...ALL_PASS, c: undefined }, "2 passed. Coverage: 2/3"],
  [{ a: "blocked", b: "blocked", c: "blocked" }, "3 blocked. Coverage: 3/3"],
])("under merge: auto, only a QA that passed lets the plan merge itself: %j", (round, tally) => {
  const { work, plan: stored } = planWith([round]);
  expect(work.end).toBe(tally ? undefined : "landed");
  if (tally)
    expect(readyMessage(stored(), [work])).toContain(
      `ready for you to merge. **QA has not passed it** (${tally})`,
    );
});

test("code that changed after QA passed does not merge itself", () => {
  const { work, plan: stored } = planWith([ALL_PASS], ({ task }, nth) =>
    nth === 1 ? referBack(task) : verdict(task, "merge"),
  );
  expect(work.end).toBeUndefined();
  expect(readyMessage(stored(), [work])).toContain("Coverage: 3/3, before the last refer-back");
});

test("a round goes on after a job's cap, and stops only when a job finishes no test", () => {
  const { work, of, retry } = planWith([
    { a: "passed", cutBy: "time-limit" },
    { cutBy: "spend-limit" },
    { b: "passed", c: "passed" },
  ]);
  expect(work.stop.cause).toBe("spend-limit");
  expect(qaSection(retry())).toContain("3 passed. Coverage: 3/3. Round 1");
  expect(of("qa").map(({ tests, ran }) => [tests.length, ran.length])).toEqual([
    [0, 0],
    [3, 1],
    [3, 1],
  ]);
});

test("children that a plan gains after its QA are tested too", () => {
  const { of, add } = planWith([{ ...ALL_PASS, c: "blocked" }, ALL_PASS]);
  expect(qaSection(add())).toContain("3 passed. Coverage: 3/3. Round 1");
  expect(of("qa").map(({ tests }) => tests)).toEqual([[], []]);
});

test("stops after three rounds, and goes on without a fourth", () => {
  const failing = { ...ALL_PASS, b: "failed" };
  const { work, of, kinds, retry } = planWith([failing, { b: "failed" }, failing]);
  expect(work.stop).toEqual({ cause: "qa", concerns: ['The browser test "b" failed. About b.'] });
  expect(of("qa").map(({ last }) => last)).toEqual([false, false, true]);
  expect(of("qa")[2].tests.map(({ result }) => result.status)).toEqual(Object.values(failing));

  retry();
  expect(kinds()).toEqual(["qa", "implement", "qa", "implement", "qa", "implement", "review"]);
  expect(of("review")[0].task.qa[1].result.status).toBe("failed");
});

test("a job that stops costs no round, and an app that the change broke is referred back", () => {
  const { work, of, retry } = planWith([
    { failure: { cause: "qa-start", detail: "No browser." } },
    { notes: { qa: { runs: [], start_failure: "SyntaxError" } } },
    ALL_PASS,
  ]);
  expect(work.stop.cause).toBe("qa-start");
  expect(qaSection(retry())).toContain("3 passed. Coverage: 3/3. Round 2");
  expect(of("implement")[1].task.concerns).toMatchObject([
    { source: "qa", evidence: "SyntaxError" },
  ]);
});

test("/retry takes the mended way to start the app", () => {
  const { of, edit, retry } = planWith([{ failure: { cause: "qa-start", detail: "" } }, ALL_PASS]);
  const { qa } = settingsSchema.parse({ qa: { ...QA, start: "npm run serve" } });
  edit({ qa });
  retry();
  expect(of("qa")[1].settings.qa).toEqual(qa);
});

test.each([
  [{ phases: { qa: true } }, "is needed, with `start` and `url`"],
  [{ qa: { ...QA, url: "localhost:3000" } }, "such as http://localhost:3000"],
  [{ qa: { ...QA, url: "http://localhost.example.com" } }, "such as http://localhost:3000"],
])("refuses the settings %j", (settings, message) => {
  expect(settingsSchema.safeParse(settings).error.issues[0].message).toContain(message);
});

test("an artifact's screenshots are PNGs within the limit", () => {
  const start = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
  const files = [start, Buffer.from("<svg/>"), Buffer.concat([start, Buffer.alloc(2 ** 20)])];
  const accepted = files.map(
    (file) => screenshots.safeParse([{ test: "a", base64: file.toString("base64") }]).success,
  );
  expect(accepted).toEqual([true, false, false]);
});
