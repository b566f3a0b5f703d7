import { expect, test } from "vitest";
import { issueJson } from "../../app/playground/json/issues.ts";
import { child, plan } from "../support/agent.js";
import { shop } from "./shop.js";
import { usualAgents } from "./world/agents.js";
import { HOUR, MINUTE } from "./world/time.js";

const stewardship = { triage: false, recognizer: false, steward: false };
/** Hours and days pass here, so the sweep is slower than usual. */
const intervals = { sweepMs: 10 * MINUTE, idleSweepMs: 10 * MINUTE };

function shopWith({ limits, agents, ...options } = {}) {
  return shop({
    intervals,
    settings: { stewardship, limits },
    agents: { plan: () => ({ result: plan("a") }), ...agents },
    ...options,
  });
}

const trail = (s) =>
  JSON.stringify(s.world.app.store.database.prepare("select * from trail").all());
const jobRuns = (s) => s.repo.runs.filter(({ event }) => event === "workflow_dispatch");

/** Until `isOver`, the App sees its first run in this status, whatever becomes of it. */
function freezeFirstRun(s, status, isOver = () => false) {
  s.world.webhooks.carry = (delivery) => {
    if (delivery.payload.workflow_run?.id !== jobRuns(s)[0]?.id || !delivery.payload.workflow_run)
      setTimeout(() => void s.world.deliver(delivery), 100);
  };
  s.world.intercept(async (request, forward) => {
    const response = await forward();
    if (isOver() || response.status !== 200 || !/\/actions\/runs(\/\d+$|\?)/.test(request.url))
      return response;
    const body = await response.json();
    for (const run of body.workflow_runs ?? [body])
      if (run.id === jobRuns(s)[0]?.id) Object.assign(run, { status, conclusion: null });
    return Response.json(body);
  });
}

test("a lost run is run again once, a second in a row stops, and /retry starts afresh", async () => {
  let runs = 0;
  const s = await shopWith({
    jobs: { upload: (_run, zip) => ([1, 3, 4, 5].includes((runs += 1)) ? undefined : zip) },
  });
  await s.open();
  await s.reach("needs-you");
  expect(s.paid().map(({ job }) => job.kind)).toEqual(["plan", "plan", "implement", "implement"]);
  expect(s.messages(1)).toEqual([expect.stringContaining("The run before it was lost too.")]);
  expect(s.plan().spent.usd).toBe(30.5);
  expect(trail(s)).toMatch(/since its run was lost.*gave up on a second lost run/);

  await s.say(1, "/retry");
  await s.reach("ready");
});

test("a lost run is not run again past the plan's budget", async () => {
  const s = await shopWith({ limits: { usd_per_plan: 10 }, jobs: { upload: () => undefined } });
  await s.open();
  await s.reach("needs-you");
  expect([s.paid().length, s.messages(1)]).toEqual([1, [expect.stringContaining("budget")]]);
});

test.each([
  ["a person cancelled", (run) => run.cancel.abort(), "was cancelled"],
  ["left a broken artifact", (_run, zip) => zip.subarray(0, 40), "cannot be used"],
])("a run that %s is not run again", async (_, upload, said) => {
  const s = await shopWith({ jobs: { upload } });
  await s.open();
  await s.reach("needs-you");
  expect([s.paid().length, s.messages(1)]).toEqual([1, [expect.stringContaining(said)]]);
});

test("a run that was deleted is run again", async () => {
  const s = await shopWith();
  await s.open();
  await s.until(() => s.paid().length === 1);
  s.repo.runs.splice(s.repo.runs.indexOf(jobRuns(s)[0]), 1);
  await s.reach("ready");
  expect([s.paid("plan").length, trail(s)]).toEqual([2, expect.stringMatching(/no longer exists/)]);
});

test("a silent job loses its slot though its run never ends, and is run again", async () => {
  const s = await shopWith({ limits: { parallel_jobs: 1 }, jobs: { lengthOf: () => MINUTE } });
  freezeFirstRun(s, "in_progress");
  await s.open();
  await s.pass(89 * MINUTE);
  expect(s.paid()).toHaveLength(1);
  await s.reach("ready");
  expect([s.paid("plan").length, s.plan().spent.usd]).toEqual([2, 11.5]);
  expect(trail(s)).toMatch(/well past its time limit/);
});

test("a cancelled plan's run that never ends gives up its slot", async () => {
  const s = await shopWith({ limits: { parallel_jobs: 1 } });
  freezeFirstRun(s, "in_progress");
  await s.open();
  await s.until(() => s.paid().length === 1);
  await s.say(1, "/cancel");
  await s.reach("ready", 3 * HOUR, await s.open());
  expect(trail(s)).toContain("was never seen to end");
});

test("a wait for a runner is said once, and after 23 hours the run is replaced at no charge", async () => {
  const s = await shopWith();
  freezeFirstRun(s, "queued");
  await s.open();
  await s.pass(22 * HOUR);
  expect(s.messages(1)).toEqual([expect.stringMatching(/waited 6\d minutes for a runner/)]);
  expect(jobRuns(s)).toHaveLength(1);
  await s.reach("ready", 2 * HOUR);
  expect(s.plan().spent.usd).toBe(1.5);
});

test.each(["deleted", "transferred"])(
  "a child's issue and then the request are %s, and neither is written to again",
  async (action) => {
    const s = await shopWith({
      agents: { plan: () => ({ result: plan("a", child("b", { depends_on: ["a"] })) }) },
    });
    const { hub } = s.world;
    const remove = (number) =>
      hub.emit("issues", s.repo, hub.account("writer"), {
        action,
        issue: issueJson(hub, s.repo, s.issue(number)),
      });
    await s.open();
    await s.until(() => s.paid("implement").length === 1);
    await remove(2);
    await s.reach("needs-you");
    expect(s.messages(1).at(-1)).toContain("taken out of the plan");

    await s.pass(MINUTE);
    const status = s.status();
    await remove(1);
    await s.pass(5 * MINUTE);
    expect([1, 2, 3].map((number) => s.issue(number).state)).toEqual(["open", "open", "closed"]);
    expect([s.plan().end, s.status()]).toEqual(["cancelled", status]);
    expect(trail(s)).toMatch(/took #2 as closed.*Its dependency.*took #1 as closed.*closed 1 of/);
  },
);

/** The plan for #1 waits for the open issue #2. */
async function waitingShop(limits) {
  let cycles = 0;
  const needs = { outcome: "prerequisite", summary: "It needs #2.", existing_issue: 2 };
  const s = await shopWith({
    limits,
    agents: {
      implement: (run) => ((cycles += 1) === 1 ? { result: needs } : usualAgents.implement(run)),
    },
  });
  await s.open();
  await s.open(s.writer, [], "The other thing");
  await s.until(() => s.issue(1).blockedBy.length > 0);
  await s.pass(MINUTE);
  return s;
}

test("a dependency that is closed as completed lets the work go on", async () => {
  const s = await waitingShop();
  await s.writer("PATCH /issues/2", { state: "closed", state_reason: "completed" });
  await s.reach("ready");
  expect(trail(s)).toContain("Its prerequisite #2 is done");
});

test("a dependency that is closed as not planned stops the work", async () => {
  const s = await waitingShop();
  await s.writer("PATCH /issues/2", { state: "closed", state_reason: "not_planned" });
  await s.reach("needs-you");
  expect(s.messages(1).at(-1)).toContain("it depends on #2, but it was closed as not planned");
  expect(s.paid("implement")).toHaveLength(1);
  await s.say(1, "/retry");
  await s.reach("ready");
});

test("a plan past its age says what it waits for; a pause does not count, and gets one reminder", async () => {
  const s = await waitingShop({ plan_days: 0.25 });
  await s.pass(4 * HOUR);
  await s.say(1, "/pause");
  await s.pass(20 * HOUR);
  expect(s.messages(1).filter((body) => body.includes("only reminder"))).toHaveLength(1);

  await s.say(1, "/resume");
  await s.pass(HOUR);
  expect(s.state()).toBe("building");
  await s.reach("needs-you", 2 * HOUR);
  expect(s.messages(1).at(-1)).toMatch(/at work for more than[^]*waiting for:\n\n- .*: #2/);
  expect(trail(s)).toMatch(/sent a reminder.*stopped the plan after/);

  const facts = s.factCount();
  await s.pass(12 * HOUR);
  expect(s.factCount()).toBeLessThanOrEqual(facts + 5);
  await s.say(1, "/retry");
  await s.pass(5 * HOUR);
  expect(s.state()).toBe("building");
  await s.reach("needs-you", 2 * HOUR);
  await s.writer("PATCH /issues/2", { state: "closed", state_reason: "completed" });
  await s.reach("ready");
});
