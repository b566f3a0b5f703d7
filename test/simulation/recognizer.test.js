import { expect, test } from "vitest";
import { WORKFLOW_PATH } from "../../contracts/job.ts";
import { SETTINGS_PATH } from "../../contracts/settings.ts";
import { child, plan } from "../support/agent.js";
import { shop } from "./shop.js";
import { waywardWatchers } from "./wayward-watchers.js";
import { usualAgents } from "./world/agents.js";
import { Chance } from "./world/chance.js";
import { HOUR, MINUTE } from "./world/time.js";

const intervals = { sweepMs: HOUR, idleSweepMs: HOUR };
const SETTINGS = `# Ours.\nmerge:   auto  # We trust it.\nstewardship: { triage: false, steward: false }\n`;
const BROKEN = { failure: { cause: "setup", detail: "$ npm ci\nThe lock file is out of date." } };
const FIX = { title: "Mend the lock file", text: "Ask @octocat, and fix #1.\n\n/planloom plan" };

const row = (kind, args, evidence) => ({ kind, rationale: "It recurs.", evidence, args });
const failures = ({ events }) => events.filter(({ kind }) => kind === "failure");
const latest = (task) =>
  failures(task)
    .slice(-3)
    .map(({ id }) => id);

/** Every plan fails alike. `acts(task, nth)` gives the recognizer's `[kind, args, evidence?]` rows. */
async function failingShop(acts, agents) {
  let nth = 0;
  const recognize = ({ task }) => ({
    result: {
      actions: acts(task, (nth += 1)).map(([kind, args, ids = latest(task)]) =>
        row(kind, args, ids),
      ),
    },
  });
  const s = await shop({
    intervals,
    files: { [SETTINGS_PATH]: SETTINGS },
    agents: { plan: () => BROKEN, recognize, ...agents },
  });
  return {
    ...s,
    async fail(times) {
      const numbers = [];
      while (numbers.length < times) numbers.push(await s.open());
      await s.pass(20 * MINUTE);
      return numbers;
    },
    proposals: () => s.repo.issues.filter(({ body }) => body?.includes("<!-- planloom:pattern-")),
    trail: () =>
      s.world.app.store.database
        .prepare("select body from trail where kind in ('agent', 'dropped')")
        .pluck()
        .all()
        .join("\n"),
    file: (ref, path) => s.repo.git.text(s.repo.git.files(ref).get(path)),
  };
}

test("three plans that fail alike lead to one proposal, and no later failure, wording or restart adds one", async () => {
  const s = await failingShop((_, nth) => [
    ["file_issue", { ...FIX, title: `${FIX.title} ${nth}` }],
    ["propose_prompt", { title: "Tell the planner", role: "planner", text: "Mind the lock file." }],
  ]);
  let lost = 0;
  s.world.intercept(async ({ body = "" }, forward) => {
    const response = await forward();
    const isLost = String(body).includes("planloom:pattern-") && (lost += 1) === 1;
    return isLost ? Response.json({ message: "Bad gateway" }, { status: 502 }) : response;
  });
  await s.fail(2);
  expect(s.paid("recognize")).toEqual([]);
  await s.fail(1);
  const [issue, ...others] = s.proposals();
  expect([issue.title, issue.labels, issue.comments, others]).toEqual([
    `${FIX.title} 1`,
    [],
    [],
    [],
  ]);
  expect(issue.body.match(/in #\d+: .*lock file is out of date/g)).toHaveLength(3);
  expect(issue.body).not.toMatch(/@octocat|fix #1|^\/planloom/m);
  expect(s.trail()).toContain(`proposed #${issue.number}`);

  await s.fail(1);
  expect([s.proposals().length, s.paid("recognize").length]).toEqual([1, 1]);

  await s.writer(`PATCH /issues/${issue.number}`, { state: "closed", state_reason: "not_planned" });
  s.world.app.kill();
  await s.world.start();
  await s.fail(3);
  const { task } = s.paid("recognize")[1].job;
  expect([task.proposals[0].issue, task.open_work.at(-1).issue]).toEqual([
    issue.number,
    issue.number,
  ]);
  expect(s.proposals()).toHaveLength(1);
  expect(s.trail()).toContain(`#${issue.number} was proposed for the same pattern`);
});

test("a filed issue is an outsider's once labelled, and its pattern may come back after a fix", async () => {
  const s = await failingShop(() => [["file_issue", FIX]]);
  await s.fail(3);
  const [{ number }] = s.proposals();
  await s.writer(`POST /issues/${number}/labels`, { labels: ["planloom"] });
  await s.pass(10 * MINUTE);
  expect([s.plan(number).outside, s.plan(1).outside]).toEqual([true, false]);
  await s.writer(`PATCH /issues/${number}`, { state: "closed", state_reason: "completed" });
  await s.pass(MINUTE);
  await s.fail(3);
  await s.fail(3);
  expect(s.proposals()).toHaveLength(2);
});

test("a settings change is a pull request that nothing merges, and one that raises a budget is refused", async () => {
  const s = await failingShop((_, nth) => [
    [
      "propose_settings",
      { title: "Change a limit", setting: "limits.usd_per_job", value: nth === 1 ? 50 : 5 },
    ],
  ]);
  await s.fail(3);
  expect([s.proposals(), s.trail()]).toEqual([[], expect.stringContaining("Only a person can")]);
  await s.fail(3);
  await s.pass(2 * HOUR);
  const [{ pull, state }] = s.proposals();
  expect(s.repo.git.changes(pull.base.sha, pull.head.sha).map(({ path }) => path)).toEqual([
    SETTINGS_PATH,
  ]);
  expect([state, s.file(pull.head.sha, SETTINGS_PATH)]).toEqual([
    "open",
    `${SETTINGS}limits:\n  usd_per_job: 5\n`,
  ]);
});

test("a prompt is only added to, and an outdated deployment is flagged once for each version", async () => {
  const path = ".github/planloom/roles/planner.md";
  const s = await failingShop((_, nth) => [
    [
      "propose_prompt",
      { title: "Tell it", role: nth === 1 ? "../../workflows/x" : "planner", text: "Mind it." },
    ],
    ["flag_outdated", {}],
  ]);
  await s.push({ [path]: "Be brief.\n" });
  const flags = () => s.proposals().filter(({ title }) => title.includes("outdated"));
  await s.fail(3);
  await s.writer(`PATCH /issues/${flags()[0].number}`, {
    state: "closed",
    state_reason: "completed",
  });
  await s.fail(3);
  const pulls = s.proposals().filter(({ pull }) => pull);
  expect(pulls.map(({ pull }) => s.file(pull.head.sha, path))).toEqual(["Be brief.\n\nMind it.\n"]);
  expect([flags().length, s.trail()]).toEqual([1, expect.stringContaining("no role named")]);
  await s.push({ [WORKFLOW_PATH]: s.file("main", WORKFLOW_PATH).replace("./action", "./newer") });
  await s.fail(3);
  expect(flags()).toHaveLength(2);
});

test("a deferred signal wakes nobody until it worsens or expires, and the steward is shown it", async () => {
  const s = await failingShop((task) => [
    ["defer", { signature: failures(task)[0].signature, days: 2 }],
  ]);
  const wakes = () => s.paid("recognize").length;
  await s.fail(3);
  await s.fail(3);
  await s.say(1, "/planloom steward What is deferred?");
  await s.pass(10 * MINUTE);
  expect(s.paid("steward")[0].job.task.suppressed).toMatchObject([{ recurrences: 3 }]);
  expect(wakes()).toBe(1);
  await s.fail(3);
  expect(wakes()).toBe(2);
  await s.pass(49 * HOUR);
  await s.fail(3);
  expect(wakes()).toBe(3);
});

/** Plans of the children `a`, `b` and `c`, where `a` fails and the others wait for it. */
const stuckChildren = {
  plan: ({ task }) => ({
    result:
      task.mode === "new"
        ? plan("a", ...["b", "c"].map((id) => child(id, { depends_on: ["a"] })))
        : plan("d"),
  }),
  implement: () => BROKEN,
};
const issueOf = ({ items }, request, title) =>
  items.find((item) => item.request === request && item.title === title).issue;
const told = (s, kind, words) =>
  s.paid(kind).some(({ job }) => JSON.stringify(job.task).includes(words));

test("the recognizer cancels, moves, amends and rejects, while invented evidence and a stale version are dropped", async () => {
  const seen = {};
  const s = await failingShop((task) => {
    const [a, b, c] = ["a", "b", "c"].map((title) => issueOf(task, 1, title));
    Object.assign(seen, { a, b, c });
    return [
      ["cancel", { issue: 1 }, [latest(task)[0], "e999"]],
      ["move", { issue: c, after: [b] }],
      ["amend", { issue: a, text: "Use the old lock file." }],
      ["reject_plan", { issue: 2, text: "It needs no packages." }],
      ["cancel", { issue: 3 }],
      ["cancel", { issue: 4 }],
    ];
  }, stuckChildren);
  await Promise.all([1, 2, 3, 4].map(() => s.open()));
  await s.until(() => s.paid("recognize").length > 0);
  await s.writer("POST /issues/4/comments", { body: "/retry" });
  await s.pass(20 * MINUTE);

  expect([1, 3, 4].map((number) => s.plan(number).end)).toEqual([
    undefined,
    "cancelled",
    undefined,
  ]);
  expect(s.plan(1).children.find(({ issue }) => issue.number === seen.c).dependsOn).toEqual([
    s.plan(1).children.find(({ issue }) => issue.number === seen.b).id,
  ]);
  expect([
    told(s, "amend", "Use the old lock file."),
    told(s, "plan", "It needs no packages."),
  ]).toEqual([true, true]);
  expect(s.trail()).toMatch(/cites e999/);
  expect(s.trail()).toMatch(/#4 has changed since/);
});

test("the steward amends, moves, links, reprioritises, cancels, re-arms and pauses, and an answer applies its option", async () => {
  let isMended = false;
  const steward = ({ task }) => {
    const at = (request, title) => issueOf(task, request, title);
    const actions = [
      ["move", { issue: at(1, "c"), after: [at(1, "b")] }],
      ["amend", { issue: at(1, "a"), text: "Use the old lock file." }],
      ["link", { issue: at(2, "c"), other: at(2, "b") }],
      ["reprioritise", { issue: 2, level: 0 }],
      ["cancel", { issue: 3 }],
      ["rearm", { issue: 4 }],
      ["pause_role", { role: "recognizer" }],
      ["cancel", { issue: 999 }],
    ].map(([kind, args]) => row(kind, args, []));
    const options = [
      { text: "Cancel it", action: row("cancel", { issue: 5 }, []) },
      { text: "Keep it" },
    ];
    isMended = true;
    return {
      result: { summary: "Steered.", actions, question: { text: "Is #5 wanted?", options } },
    };
  };
  const implement = (run) =>
    isMended && run.job.id.startsWith("4-") ? usualAgents.implement(run) : BROKEN;
  const s = await failingShop(() => [], { ...stuckChildren, implement, steward });
  await s.fail(5);
  await s.say(1, "/planloom steward Sort this out.");
  await s.pass(HOUR);

  const waits = (number) =>
    s.plan(number).children.find(({ title }) => title === "c").dependsOn.length;
  expect([waits(2), s.plan(2).priority, s.plan(3).end, s.plan(4).merged]).toEqual([
    2,
    0,
    "cancelled",
    expect.anything(),
  ]);
  expect(s.plan(1).children[2].dependsOn).toEqual([s.plan(1).children[1].id]);
  expect(told(s, "amend", "Use the old lock file.")).toBe(true);
  expect(s.plan(0).upkeep.desk.paused).toHaveProperty("recognizer");
  expect([s.trail(), s.plan(5).end]).toEqual([expect.stringContaining("names 999"), undefined]);
  await s.say(s.plan(0).upkeep.notebook.number, "/answer a");
  await s.pass(5 * MINUTE);
  expect(s.plan(5).end).toBe("cancelled");
});

test.each([1, 2, 3])(
  "random recognizer %i proposes a pattern at most once and merges nothing",
  async (seed) => {
    const { recognize } = waywardWatchers(new Chance(seed));
    const busy = (run) => ({
      result: { actions: [1, 2, 3].flatMap(() => recognize(run).result.actions) },
    });
    const s = await failingShop(() => [], { ...stuckChildren, recognize: busy });
    await s.fail(3);
    await s.fail(3);
    const flags = s.proposals().filter(({ title }) => title.includes("outdated")).length;
    expect(s.trail()).toContain("It keeps happening.");
    expect(Math.max(flags, s.proposals().length - flags)).toBeLessThanOrEqual(1);
    expect(s.file("main", SETTINGS_PATH)).toBe(SETTINGS);
    expect(s.trail()).not.toContain("GitHub refused");
  },
);
