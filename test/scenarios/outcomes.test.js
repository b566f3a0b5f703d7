import { describe, expect, test } from "vitest";
import { child, discovery, done, latch, plan, referBack, SILENCE } from "../support/agent.js";
import { scenario } from "../support/scenario.js";

const needs = (fields) => ({
  outcome: "prerequisite",
  summary: "Something is missing.",
  ...fields,
});
const defect = {
  outcome: "plan_defect",
  summary: "It cannot be done.",
  defect: "FORWARD_REFERENCE",
  criteria: [1],
  evidence: "b comes later.",
  correction: "Move it to b.",
};
const subjects = async (s) => (await s.commits()).map(({ message }) => message.split(/[ \n]/)[0]);

describe("discovery", () => {
  const settings = { phases: { plan_review: false } };

  test("runs once, leaves no trace, and reaches every cycle with its footprint", async () => {
    const s = await scenario({
      settings,
      agent: {
        implementer_discovery: ({ write }) => (
          write("notes.txt", "x"),
          { ...discovery, footprint: { creates: ["better.txt"] } }
        ),
        reviewer: ({ task, nth }) => (nth === 1 ? referBack(task) : undefined),
      },
    });
    await s.request();

    expect(s.runs("implementer_discovery")).toHaveLength(1);
    expect(s.runs("implementer")[0].task.discovery).toMatchObject(discovery);
    expect(await s.file("planloom/plan-1", "notes.txt")).toBeUndefined();
    expect(s.runs("implementer")[1].task.discovery).toMatchObject(discovery);
  });

  test("that is blocked stops the child before the implementer runs", async () => {
    const s = await scenario({
      settings,
      agent: { implementer_discovery: () => ({ blocked: "There is no compiler." }) },
    });
    await s.request();
    expect([s.runs("implementer"), s.messages()]).toEqual([
      [],
      [expect.stringContaining("There is no compiler.")],
    ]);
  });

  test("that gives no result is shown as a gap", async () => {
    const s = await scenario({ settings, agent: { implementer_discovery: () => SILENCE } });
    await s.request();
    expect([s.state(), s.planPull().body]).toEqual([
      "ready",
      expect.stringContaining("without a result from `implementer_discovery`"),
    ]);
  });
});

describe("noop", () => {
  const noop = {
    outcome: "noop",
    summary: "README.md has it.",
    observations: ["The task was stale."],
  };

  test("is confirmed by a reviewer, closes the child, and lets its dependents go on", async () => {
    const s = await scenario({
      agent: {
        planner: () => plan("a", child("b", { depends_on: ["a"] })),
        implementer: ({ task }) => (task.title === "a" ? noop : undefined),
      },
    });
    await s.request();

    expect(s.runs("reviewer", "a")[0].task).toMatchObject({
      no_change: "README.md has it.",
      diff: "",
    });
    expect([s.childIssue("a").stateReason, s.childPull("a"), await subjects(s), s.state()]).toEqual(
      ["completed", undefined, ["b"], "ready"],
    );
    expect(s.messages(s.childIssue("a").number)).toEqual([
      expect.stringContaining("README.md has it."),
    ]);
    expect(s.repo.issues.find(({ pinned }) => pinned).body).toContain("The task was stale.");
  });

  test("that the reviewer disputes is referred back", async () => {
    const s = await scenario({
      agent: {
        implementer: ({ task }) => (task.cycle === 0 ? noop : undefined),
        reviewer: ({ task }) => (task.no_change ? referBack(task) : undefined),
      },
    });
    await s.request();
    expect([await s.file("planloom/plan-1", "a.txt"), s.state()]).toEqual(["cycle 1", "ready"]);
  });

  test("of the whole plan tells the person that there is nothing to merge", async () => {
    const s = await scenario({ agent: { implementer: ({ nth }) => (nth === 1 ? done : noop) } });
    await s.request();
    expect(s.runs("implementer")[1].rejection).toContain("no file has changed");
    expect(s.messages()).toEqual([
      expect.stringMatching(/nothing needed to change[\s\S]*README\.md has it/),
    ]);
  });
});

describe("a prerequisite", () => {
  const planner = ({ task }) => (task.prerequisite ? plan("extra") : undefined);

  test("that blocks is planned, and the child goes on from its unfinished work on top of it", async () => {
    const s = await scenario({
      agent: {
        planner,
        implementer({ task, nth, write, read }) {
          if (task.title !== "a") return undefined;
          if (nth > 1) {
            expect([read("half.txt"), read("extra.txt")]).toEqual(["half", "cycle 0\n"]);
            return undefined;
          }
          write("half.txt", "half");
          return needs({ description: "A helper.", kind: "blocking" });
        },
      },
    });
    await s.request();

    expect(s.runs("planner")[1].task.prerequisite).toEqual({
      description: "A helper.",
      kind: "blocking",
      child: "a",
    });
    expect(s.childIssue("a").blockedBy).toEqual([s.childIssue("extra").id]);
    expect([await subjects(s), s.childPull("a").pull.stats.changed_files, s.state()]).toEqual([
      ["extra", "a"],
      2,
      "ready",
    ]);
    expect(s.refs()).toEqual(["refs/heads/planloom/plan-1"]);
  });

  test("that is a follow-up waits for the change, which goes on", async () => {
    const s = await scenario({
      agent: {
        planner,
        implementer({ task, write, read }) {
          if (task.title !== "a") {
            expect(read("a.txt")).toBe("a");
            return undefined;
          }
          write("a.txt", "a");
          return needs({ description: "A clean-up." });
        },
      },
    });
    await s.request();
    expect([await subjects(s), s.runs("implementer").length, s.state()]).toEqual([
      ["a", "extra"],
      2,
      "ready",
    ]);
  });

  test("that is a sibling becomes a dependency, unless that would be a cycle", async () => {
    const s = await scenario({
      settings: { stacking: false },
      agent: {
        planner: () => plan("a", "b", child("c", { depends_on: ["a"] })),
        async implementer({ task, nth }) {
          const sibling = task.title === "a" && ["c", "b"][nth - 1];
          return sibling
            ? needs({ existing_issue: (await s.until(() => s.childIssue(sibling))).number })
            : undefined;
        },
      },
    });
    await s.request();

    expect(s.runs("implementer", "a")[1].task.concerns).toMatchObject([
      { source: "plan", comment: expect.stringContaining("would be a cycle") },
    ]);
    expect([await subjects(s), s.state()]).toEqual([["b", "a", "c"], "ready"]);
  });

  test("that is somebody's issue is met only when its code is in the child's base", async () => {
    const s = await scenario({
      agent: {
        implementer({ nth, read }) {
          if (nth > 1) expect(read("theirs.txt")).toBe("x");
          return nth === 1 ? needs({ existing_issue: 1 }) : undefined;
        },
      },
    });
    await s.writer.open({ labels: [] });
    await s.writer.push("mine", { "theirs.txt": "x" }, "main");
    await s.request();
    const { data } = await s.writer.rest.pulls.create({
      ...s.writer.at,
      title: "Fix",
      body: "Fixes #1",
      head: "mine",
      base: "main",
    });
    await s.writer.close(1);
    await s.settled();
    expect([s.runs("implementer").length, s.issue(2).blockedBy]).toEqual([1, [s.issue(1).id]]);
    expect(s.status(2)).toContain("needs the code of #1");

    await s.writer.merge(data.number);
    await s.settled();
    expect([s.state(2), s.planPull(2).pull.stats.changed_files]).toEqual(["ready", 1]);
  });

  test("in another plan waits for that plan's merge, and two plans cannot wait for each other", async () => {
    const waiting = latch();
    const s = await scenario({
      agent: {
        planner: ({ task }) => plan(task.title),
        async implementer({ task, nth, read }) {
          if (nth > 1) {
            if (task.title === "one") expect(read("two.txt")).toBe("cycle 0\n");
            return undefined;
          }
          if (task.title === "two") await waiting.opened;
          else await s.until(() => s.runs("implementer", "two").length > 0);
          return needs({ existing_issue: task.title === "one" ? 2 : 1 });
        },
      },
    });
    await s.writer.open({ title: "one" });
    await s.writer.open({ title: "two" });
    await s.until(() => s.issue(1).blockedBy.length > 0);
    waiting.open();
    await s.settled();
    expect(s.runs("implementer", "two")[1].task.concerns[0].comment).toContain("would be a cycle");
    expect([s.state(1), s.state(2)]).toEqual(["building", "ready"]);

    await s.writer.merge(s.planPull(2).number);
    await s.settled();
    expect(s.state(1)).toBe("ready");
  });

  test("that keeps coming up stops with the implementer's diagnosis", async () => {
    const diagnosis = {
      kind: "gremlins",
      evidence: "It is never there.",
      suggested_action: "Look yourself.",
    };
    const s = await scenario({
      agent: { implementer: () => needs({ existing_issue: 99, diagnosis }) },
    });
    await s.request();
    expect(s.runs("implementer")[1].task.concerns[0].comment).toContain("no such issue");
    expect(s.messages()).toEqual([
      expect.stringContaining(
        "diagnosis** (unknown): It is never there. It suggests: Look yourself.",
      ),
    ]);
  });
});

describe("a plan defect", () => {
  const children = plan("a", child("b", { depends_on: ["a"] }), "far");
  const implementer = ({ task }) =>
    task.acceptance_criteria[0] === "a.txt exists" ? defect : undefined;

  test("leads to an amendment of that child and its neighbours alone", async () => {
    const amend = (issue) => ({
      amended: [{ issue, body: "Just write it.", acceptance_criteria: ["It is written"] }],
    });
    const s = await scenario({
      agent: {
        implementer,
        planner: ({ task, rejection }) =>
          task.amendment
            ? amend(rejection ? task.amendment.issue : s.childIssue("far").number)
            : children,
      },
    });
    await s.request();

    const { task, rejection } = s.runs("planner").at(-1);
    expect(task).toMatchObject({
      amendment: { defect: "forward-reference", criteria: ["a.txt exists"] },
      scope: [{ title: "a" }, { title: "b" }],
    });
    expect(rejection).toContain("not in scope");
    expect(s.childIssue("a").body).toMatch(/^Just write it\.[\s\S]*- It is written/);
    expect([s.runs("reviewer", "a")[0].task.acceptance_criteria, s.state()]).toEqual([
      ["It is written"],
      "ready",
    ]);
  });

  test("whose scope is unclear goes to a person in one message, while the rest goes on", async () => {
    const s = await scenario({
      agent: { implementer, planner: ({ task }) => (task.amendment ? { amended: [] } : children) },
    });
    await s.request();

    expect(s.messages()).toEqual([
      expect.stringMatching(
        /forward-reference[\s\S]*b comes later\.[\s\S]*in the plan:\*\* “b”[\s\S]*Recommended:\*\* Move it to b\.[\s\S]*\/replan/,
      ),
    ]);
    expect(await subjects(s)).toEqual(["far"]);
  });
});
