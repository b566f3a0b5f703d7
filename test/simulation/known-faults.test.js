import { expect, test } from "vitest";
import { stringify } from "yaml";
import { plan } from "../support/agent.js";
import { shop } from "./shop.js";
import { APP, conclusionOf } from "./view.js";
import { HOUR, MINUTE, SECOND, sleep } from "./world/time.js";

const stewardship = { triage: false, recognizer: false, steward: false };
const twoChildren = { plan: () => ({ result: plan("a", "b") }) };

test("a command in the App's own comment starts nothing, by webhook or by the sweep", async () => {
  const s = await shop();
  await s.open(s.writer, []);
  await s.world.as(s.repo, APP)("POST /issues/1/comments", { body: "/plan" });
  await s.pass(20 * MINUTE);
  expect([s.paid(), s.issue(1).comments.length]).toEqual([[], 1]);

  await s.say(1, "/plan");
  await s.reach("ready");
});

test.each(["crash", "time-limit"])("a reviewer's %s leaves the check not green", async (cause) => {
  const s = await shop({
    settings: { stewardship, merge: "auto" },
    agents: {
      plan: () => ({ result: plan("a") }),
      review: () => ({ failure: { cause, detail: "It stopped." } }),
    },
  });
  await s.open();
  await s.reach("needs-you");
  await s.pass(5 * MINUTE);
  const { pull, state } = s.pullFrom("planloom/plan-1");
  expect([conclusionOf(s.repo, pull.head.sha, "planloom/review"), state]).toEqual([
    "action_required",
    "open",
  ]);
});

test("a job that runs longer than a token lives has its work delivered", async () => {
  const s = await shop({
    settings: { limits: { job_minutes: 180 } },
    agents: { plan: () => ({ result: plan("a") }) },
    jobs: { lengthOf: ({ kind }) => (kind === "implement" ? 2.5 * HOUR : MINUTE) },
  });
  await s.open();
  await s.reach("ready", 3 * HOUR);
  expect(s.paid("implement")).toHaveLength(1);
  expect(s.repo.git.files(s.repo.git.branch("planloom/plan-1")).has("a.txt")).toBe(true);
});

test("children do not wait for CI that runs only for a default branch that is not main", async () => {
  const workflow = {
    on: { pull_request: { branches: ["trunk"] } },
    jobs: { test: { "runs-on": "ubuntu-latest" } },
  };
  const s = await shop({
    defaultBranch: "trunk",
    ci: false,
    files: { ".github/workflows/ci.yml": stringify(workflow) },
    rules: [{ branch: "trunk", requiredChecks: ["test"] }],
    settings: { merge: "auto" },
    agents: twoChildren,
  });
  await s.open();
  await s.until(() => s.issue(1).state === "closed", 20 * MINUTE);
  const ciRuns = s.repo.runs.filter(({ event }) => event === "pull_request");
  expect(new Set(ciRuns.map(({ branch }) => branch))).toEqual(new Set(["planloom/plan-1"]));
  expect([...s.repo.git.files(s.repo.git.branch("trunk")).keys()]).toEqual(
    expect.arrayContaining(["a.txt", "b.txt"]),
  );
});

test("a plan merges where every branch requires signed commits", async () => {
  const s = await shop({
    rules: [{ branch: "**", signed: true }],
    settings: { merge: "auto" },
    agents: twoChildren,
  });
  await s.open();
  await s.until(() => s.issue(1).state === "closed");
  expect([s.plan().end, s.messages(1)]).toEqual(["merged", []]);
});

test.each([
  ["is at work", 0],
  ["has just ended", 100 * SECOND],
])(
  "a repeated dispatch whose run leaves no artifact does not replace the run that %s",
  async (_, delay) => {
    let listedAt;
    const s = await shop({
      jobs: {
        lengthOf: () => MINUTE,
        upload: (run, zip) => (s.paid().some((one) => one.run === run) ? zip : undefined),
      },
    });
    s.world.intercept(async (request, forward) => {
      if (request.url.endsWith(`/runs/${s.repo.runs[1]?.id}`)) await sleep(delay);
      const isListing = request.url.includes("planloom.yml/runs");
      if (isListing && Date.now() < listedAt) return Response.json({ workflow_runs: [] });
      const response = await forward();
      if (!request.url.endsWith("/dispatches") || listedAt) return response;
      listedAt = Date.now() + 20 * SECOND;
      return Response.json({}, { status: 502 });
    });
    await s.open();
    await s.reach("ready");
    expect([s.world.jobs.guarded, s.paid("plan").length]).toEqual([1, 1]);
  },
);

test("a rate limit on a request that the App makes as itself is waited out", async () => {
  const s = await shop();
  const asked = [];
  s.world.intercept((request, forward) => {
    if (!request.url.endsWith("/shop/installation") || asked.push(Date.now()) > 1) return forward();
    const message = "You have exceeded a secondary rate limit.";
    return Response.json({ message }, { status: 403, headers: { "retry-after": "60" } });
  });
  await s.open();
  await s.reach("ready");
  expect(asked[1] - asked[0]).toBeGreaterThanOrEqual(MINUTE);
});

test("a spec's approval that cannot take effect yet says why, and counts after /retry", async () => {
  const s = await shop();
  await s.open(s.writer, ["planloom-spec"]);
  await s.reach("needs-you");
  let refuses = true;
  s.world.intercept((request, forward) =>
    refuses && request.url.includes("/rules/branches/")
      ? Response.json({ message: "No." }, { status: 422 })
      : forward(),
  );
  await s.push({ ".github/planloom.yml": "stacking: false\n" });
  await s.until(() => s.messages(1).at(-1).includes("GitHub refused"));
  refuses = false;
  await s.say(1, "/approve");
  await s.until(() => s.messages(1).at(-1).includes("once planning can go on"));
  expect(s.paid("plan")).toEqual([]);
  await s.say(1, "/retry");
  await s.reach("ready");
});
