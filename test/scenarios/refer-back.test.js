import { expect, test } from "vitest";
import { done, plan, referBack, verdict } from "../support/agent.js";
import { ciWorkflow, scenario } from "../support/scenario.js";

const lastConcerns = (s) => s.runs("implementer").at(-1).task.concerns;

test("a refer-back is a review with inline concerns and a red check, and starts another cycle", async () => {
  const concerns = [
    { severity: "minor", comment: "Outside the diff.", file: "README.md", line: 1 },
    { severity: "blocker", comment: "On the line.", file: "a.txt", line: 1 },
  ];
  const s = await scenario({
    agent: {
      reviewer: ({ task, nth }) => (nth === 1 ? verdict(task, "refer-back", concerns) : undefined),
    },
  });
  await s.request();

  const { reviews, comments } = s.planPull().pull;
  expect(reviews.map(({ body }) => body.split("\n")[0])).toEqual([
    "## Referred back",
    "## Approved",
  ]);
  expect(comments).toMatchObject([
    { path: "a.txt", line: 1, body: expect.stringMatching(/^\*\*Blocker:\*\* On the line\.\n/) },
  ]);
  expect(reviews[0].body).toContain("**Minor:** `README.md:1` Outside the diff.");
  expect(
    s.repo.checkRuns.findLast(
      ({ name, head }) => name === "planloom/review" && head === reviews[0].commit,
    ).conclusion,
  ).toBe("failure");
  expect(s.runs("implementer").at(-1).task).toMatchObject({
    cycle: 1,
    concerns: concerns.toReversed().map((one) => ({ ...one, source: "reviewer" })),
  });
  expect(s.runs("reviewer").at(-1).task.history.at(-1).concerns).toHaveLength(2);
  expect(s.state()).toBe("ready");
});

test("a failed check starts another cycle, with the log of its failing step", async () => {
  const s = await scenario({
    files: ciWorkflow('test -f plan.txt || { echo "expected plan.txt to exist"; exit 1; }'),
  });
  await s.request();

  expect(lastConcerns(s)).toEqual([
    {
      source: "ci",
      comment: 'The check "test" failed.',
      evidence: expect.stringContaining("\nexpected plan.txt to exist\n"),
    },
  ]);
  expect(s.state()).toBe("ready");
});

test("a person's request for changes starts a cycle, and holds the landing until they approve", async () => {
  const s = await scenario({
    agent: {
      planner: () => plan("a", "b"),
      async reviewer({ task, nth }) {
        if (task.title !== "a" || nth > 1) return;
        const { number } = await s.until(() => s.childPull("a"));
        await s.writer.review(number, "REQUEST_CHANGES", "Not like this.", [
          { path: "a.txt", line: 1, body: "This line." },
        ]);
      },
    },
  });
  await s.request();

  expect(s.runs("implementer", "a").at(-1).task.concerns).toMatchObject([
    { source: "person", author: "writer", comment: "Not like this." },
    {
      source: "person",
      comment: "This line.",
      file: "a.txt",
      line: 1,
      evidence: expect.stringContaining("+cycle 0"),
    },
  ]);
  expect(s.childPull("a").state).toBe("open");
  expect(s.status()).toContain("waiting for approval from writer");

  await s.writer.review(s.childPull("a").number, "APPROVE");
  await s.settled();
  expect(await s.file("planloom/plan-1", "a.txt")).toBe("cycle 1");
  expect(s.state()).toBe("ready");
});

test("/refer-back on a ready plan PR starts a cycle, and one sent during that job is taken too", async () => {
  const s = await scenario({
    settings: { limits: { refer_backs: 0 } },
    agent: {
      async implementer({ task, nth }) {
        if (task.cycle === 1 && nth === 1)
          await s.writer.comment(1, "/planloom Refer Back\r\nAnd this.");
      },
    },
  });
  await s.request();
  await s.say(s.planPull().number, "/refer-back Use tabs.");

  expect(s.runs("implementer")[1].task.concerns).toMatchObject([{ comment: "Use tabs." }]);
  expect(lastConcerns(s).at(-1).comment).toBe("And this.");
  expect(s.state()).toBe("ready");
});

test("the budget ends a loop with one message, and /retry renews it", async () => {
  const s = await scenario({
    settings: { limits: { refer_backs: 1 } },
    agent: {
      reviewer: ({ task }) => (task.cycle < 2 ? referBack(task, "Still wrong.") : undefined),
    },
  });
  await s.request();

  expect(s.messages()).toEqual([
    expect.stringMatching(/^@writer .*after 1 refer-back\.[\s\S]*Still wrong\.[\s\S]*`\/retry`/),
  ]);
  expect([s.state(), s.planPull().pull.draft, s.runs("implementer").length]).toEqual([
    "needs-you",
    true,
    2,
  ]);

  await s.say(1, "/retry");
  expect(s.state()).toBe("ready");
});

test("a cycle that changes nothing ends the loop, and nothing counts as approved", async () => {
  const s = await scenario({
    agent: {
      reviewer: ({ task }) => referBack(task),
      implementer: ({ task }) =>
        task.cycle > 0 ? { ...done, summary: "It is right as it is." } : undefined,
    },
  });
  await s.request();

  expect(s.messages()).toEqual([
    expect.stringMatching(/changed nothing[\s\S]*It is right as it is/),
  ]);
  expect(s.check(s.planPull(), "planloom/review").conclusion).toBe("action_required");
});

test("a failing gate goes back to the implementer twice in its job, and then costs a refer-back", async () => {
  const s = await scenario({
    settings: {
      gate: '[ ! -f a.txt ] || grep "cycle 1" a.txt || { echo "a.txt is stale"; exit 1; }',
    },
  });
  await s.request();

  expect(
    s
      .runs("implementer")
      .map(({ task }) => [task.cycle, task.concerns.map(({ source }) => source).join()]),
  ).toEqual([
    [0, ""],
    [0, "gate"],
    [0, "gate"],
    [1, "gate"],
  ]);
  expect(lastConcerns(s)[0].evidence).toContain("a.txt is stale");
  expect(s.runs("reviewer")).toHaveLength(1);
  expect(s.state()).toBe("ready");
});

test("a question parks the work with its change kept, and the answer reaches every later task", async () => {
  const s = await scenario({
    agent: {
      implementer({ nth, write, read }) {
        if (nth > 1) {
          expect(read("half.txt")).toBe("half\n");
          return undefined;
        }
        write("half.txt", "half\n");
        return { question: { text: "Tabs or spaces?", options: ["Tabs", "Spaces"] } };
      },
    },
  });
  await s.request();
  expect(s.messages()).toEqual([
    expect.stringMatching(/Tabs or spaces\?[\s\S]*\*\*B\.\*\* Spaces[\s\S]*`\/answer 1 /),
  ]);

  await s.say(1, "/answer 1 b");
  expect(s.runs("reviewer")[0].task.answers).toEqual([
    { question: "Tabs or spaces?", answer: "Spaces", author: "writer" },
  ]);
  expect(s.planPull().body).toContain("Tabs or spaces? **writer:** Spaces");
  expect(s.state()).toBe("ready");
});

test("an escalating reviewer stops the work for a person", async () => {
  const s = await scenario({ agent: { reviewer: ({ task }) => verdict(task, "escalate") } });
  await s.request();

  expect(s.messages()).toEqual([expect.stringContaining("needs a person's decision")]);
  expect(s.check(s.planPull(), "planloom/review").conclusion).toBe("failure");
});

test("concerns outlive a job that stops half way", async () => {
  const s = await scenario({
    agent: {
      reviewer: ({ task, nth }) => (nth === 1 ? referBack(task, "Mind the edge.") : undefined),
      implementer: ({ task, write }) =>
        task.cycle === 1 && task.answers.length === 0
          ? (write("half.txt", "x"), { question: { text: "Which edge?" } })
          : undefined,
    },
  });
  await s.request();
  await s.say(1, "/answer The left one.");

  expect(lastConcerns(s)).toMatchObject([{ source: "reviewer", comment: "Mind the edge." }]);
  expect(s.state()).toBe("ready");
});

test("/refer-back on the request steers a lone child that has stopped before it has a PR", async () => {
  const s = await scenario({
    settings: { gate: "[ ! -f a.txt ] || grep -q 'cycle 1' a.txt", limits: { refer_backs: 0 } },
  });
  await s.request();
  expect([s.state(), s.planPull()]).toEqual(["needs-you", undefined]);

  await s.say(1, "/refer-back Write cycle 1.\n---\nSent from my phone");
  expect(lastConcerns(s).map(({ source }) => source)).toEqual(["person", "gate"]);
  expect(s.state()).toBe("ready");
});
