import { expect, test } from "vitest";
import { child, done, latch, plan, referBack, verdict } from "../support/agent.js";
import { scenario } from "../support/scenario.js";

const lastLine = (s, number = 1) => s.messages(number).at(-1).split("\n")[0];

test("a clean plan of five children adds two comments to the request", async () => {
  const s = await scenario({
    agent: {
      planner: () =>
        plan("a", "b", "c", child("d", { depends_on: ["a"] }), child("e", { depends_on: ["d"] })),
    },
  });
  await s.request();

  expect([s.issue(1).comments.length, s.state()]).toEqual([2, "ready"]);
});

test("/plan starts a plan; a command gets a reaction, and one that is amiss gets one line", async () => {
  const s = await scenario();
  await s.request({ labels: [] });
  await s.say(1, "/plan", s.as("stranger", "read"));
  await s.say(1, "/retry");
  expect(s.messages()).toEqual([
    expect.stringContaining("@writer No plan is under way here. `/plan` starts one."),
  ]);
  await s.say(1, "/help");
  expect(s.messages().at(-1)).toContain("| `/planloom link #12` |");

  await s.say(1, "/plan Keep it small.");
  expect(s.runs("planner")[0].task.concerns).toMatchObject([{ comment: "Keep it small." }]);
  for (const [command, answer] of [
    ["/plan", "part of a plan already"],
    ["/aprove", "Did you mean `/approve`?"],
    ["/resume", "Nothing is paused"],
  ]) {
    await s.say(1, command);
    expect(lastLine(s)).toContain(answer);
  }
  await s.say(1, "/status");
  expect(s.messages().at(-1)).toContain("## Planloom: Ready to merge");

  const reactions = s
    .issue(1)
    .comments.filter(({ user }) => user.type === "User")
    .map((comment) => comment.reactions.join());
  expect(reactions).toEqual(["", "eyes", "eyes", "eyes", "eyes", "", "eyes", "eyes"]);
});

test("with bare commands off, only the long form counts", async () => {
  const s = await scenario({ settings: { bare_commands: false } });
  await s.request({ labels: [] });
  await s.say(1, "/help");
  await s.say(1, "/plan");
  expect([s.messages(), s.jobs()]).toEqual([[], []]);

  await s.say(1, "/planloom plan");
  expect(s.state()).toBe("ready");
});

/** A plan whose first implementer for `a` has written half of its work, and runs until it is stopped. */
async function halfway(planner) {
  const s = await scenario({
    agent: {
      planner,
      async implementer({ task, nth, write, killed }) {
        if (task.title !== "a" || nth > 1) return;
        write("half.txt", "half\n");
        await killed;
      },
    },
  });
  await s.writer.open();
  await s.until(
    () => s.runs("implementer", "a").length > 0 && /a \| Building · an agent/.test(s.status()),
  );
  return s;
}

test("/pause stops a running job and keeps its work, and /resume goes on from it", async () => {
  const s = await halfway();
  await s.say(1, "/pause");
  expect([s.jobs().at(-1).conclusion, s.state(), s.messages()]).toEqual([
    "cancelled",
    "paused",
    [],
  ]);

  await s.say(1, "/resume");
  expect([await s.file("planloom/plan-1", "half.txt"), s.state()]).toEqual(["half", "ready"]);
});

test("on a child, /pause and /cancel leave the others alone", async () => {
  const s = await halfway(() => plan("a", "b"));
  const { number } = s.childIssue("a");
  await s.say(number, "/pause");
  expect([s.childIssue("b").state, s.state()]).toEqual(["closed", "paused"]);

  await s.say(number, "/cancel");
  expect([
    s.issue(number).stateReason,
    await s.file("planloom/plan-1", "half.txt"),
    s.state(),
  ]).toEqual(["not_planned", undefined, "ready"]);
});

test("/cancel ends the plan and its jobs, and leaves the request open for another", async () => {
  const s = await halfway();
  await s.say(1, "/cancel");
  expect([s.jobs().at(-1).conclusion, s.issue(1).state, s.state()]).toEqual([
    "cancelled",
    "open",
    "",
  ]);
  expect(s.status()).toContain("Planloom: Cancelled");

  await s.say(1, "/plan");
  expect(s.state()).toBe("ready");
});

test("the stop variable keeps jobs from running while the App is down, and pauses the plan", async () => {
  const s = await scenario({
    agent: {
      async planner() {
        await s.writer.setVariable("PLANLOOM_STOP", "1");
      },
    },
  });
  await s.request();
  expect([s.roles(), s.jobs().at(-1).conclusion, s.state()]).toEqual([
    ["planner"],
    "skipped",
    "paused",
  ]);
  expect(s.messages()).toEqual([expect.stringMatching(/PLANLOOM_STOP[^]*\/resume/)]);

  await s.writer.setVariable("PLANLOOM_STOP", "False");
  await s.say(1, "/resume");
  expect(s.state()).toBe("ready");
});

test("a check's buttons retry and cancel, and /review asks for a fresh verdict", async () => {
  const s = await scenario({
    agent: { reviewer: ({ task, nth }) => (nth === 1 ? verdict(task, "escalate") : undefined) },
  });
  await s.request();
  await s.writer.press(s.check(s.planPull(), "planloom/review"), "retry");
  await s.settled();
  expect(s.state()).toBe("ready");

  await s.writer.review(s.planPull().number, "COMMENT", "/review");
  await s.settled();
  expect([s.runs("reviewer").length, s.runs("implementer").length]).toEqual([3, 1]);

  await s.writer.press(s.check(s.planPull(), "planloom/review"), "cancel");
  await s.settled();
  expect(s.planPull().state).toBe("closed");
});

test("amend, priority, link and unlink change children that have not started", async () => {
  const hold = latch();
  const s = await scenario({
    settings: { limits: { parallel_jobs: 1 }, stacking: false },
    agent: {
      planner: ({ task }) =>
        task.scope
          ? {
              amended: [
                {
                  issue: task.scope[0].issue,
                  body: task.concerns[0].comment,
                  acceptance_criteria: ["It is blue"],
                },
              ],
            }
          : plan(child("a", { points: 20 }), "b", "c", child("d", { depends_on: ["b"] })),
      implementer: ({ task }) => (task.title === "a" ? hold.opened : undefined),
    },
  });
  await s.writer.open();
  await s.until(() => s.runs("implementer").length > 0 && ["b", "c", "d"].every(s.isListed));
  const [b, c, d] = ["b", "c", "d"].map((title) => s.childIssue(title).number);
  await s.writer.comment(b, `/planloom link #${d}`);
  await s.writer.comment(d, `/planloom unlink #${b}\n/planloom priority high`);
  await s.writer.comment(b, `/planloom link #${c}`);
  await s.writer.comment(b, "/planloom amend Make it blue.");
  const amend = s.issue(b).comments.find(({ body }) => body.includes("Make it blue."));
  await s.until(() => amend.reactions.length > 0 && s.status().includes("priority 1"));
  hold.open();
  await s.settled();

  expect(s.messages(b)).toEqual([expect.stringContaining("would be a cycle")]);
  expect(s.runs("implementer").map(({ task }) => task.title)).toEqual(["a", "d", "c", "b"]);
  expect(s.runs("implementer", "b")[0].task).toMatchObject({
    body: "Make it blue.",
    acceptance_criteria: ["It is blue"],
  });
});

test("on a person's PR, /review posts a verdict and /refer-back has the agent fix it there, each once", async () => {
  const s = await scenario({
    agent: {
      reviewer: ({ task }) => referBack(task, "Off by one.", { file: "mine.txt", line: 1 }),
      implementer: ({ write }) => (write("mine.txt", "fixed\n"), done),
    },
  });
  await s.writer.push("topic", { "mine.txt": "mine\n" }, "main");
  const number = await s.writer.openPull("topic");
  await s.say(number, "/review");
  await s.writer.commentOn(number, { path: "mine.txt", line: 1, body: "And rename it." });
  await s.settled();
  const { pull } = s.issue(number);
  expect([pull.reviews[0].body.split("\n")[0], pull.comments[0].body, s.roles()]).toEqual([
    "## Changes needed",
    expect.stringContaining("**Major:** Off by one."),
    ["reviewer"],
  ]);

  await s.say(number, "/pause");
  await s.say(number, "/refer-back\n/review");
  expect(lastLine(s, number)).toContain("nothing starts before `/resume`");
  await s.say(number, "/resume");
  expect(s.runs("implementer")[0].task.concerns.map(({ comment }) => comment)).toEqual([
    "And rename it.",
    "Off by one.",
  ]);
  expect([await s.file("topic", "mine.txt"), s.roles(), s.issue(number).labels]).toEqual([
    "fixed",
    ["reviewer", "implementer", "reviewer"],
    [],
  ]);

  await s.writer.close(number);
  await s.settled();
  expect(await s.file("topic", "mine.txt")).toBe("fixed");
});

test("a fork's PR is reviewed with none of its code run, and cannot be changed", async () => {
  const s = await scenario({ settings: { setup: "exit 1", gate: "exit 1" } });
  const number = await s.as("stranger", "read").openFork({ "theirs.txt": "theirs\n" });
  await s.say(number, "/review");
  expect(s.runs("reviewer")[0].task.diff).toContain("+theirs");
  expect(s.issue(number).pull.reviews).toMatchObject([
    { state: "COMMENTED", body: expect.stringContaining("## Approved") },
  ]);

  await s.say(number, "/refer-back Fix it.");
  expect([lastLine(s, number), s.roles()]).toEqual([
    expect.stringContaining("from a fork"),
    ["reviewer"],
  ]);
});
