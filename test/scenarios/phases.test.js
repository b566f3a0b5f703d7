import { expect, test } from "vitest";
import { child, latch, plan, referBack, SILENCE } from "../support/agent.js";
import { scenario } from "../support/scenario.js";

const BRANCH = "planloom/plan-1";
const only = (phases) => ({
  phases: { plan_review: false, discovery: false, panel: false, second_opinion: false, ...phases },
});
const phasesOf = (s) => /^\*\*(Done|To come):.*/m.exec(s.status())[0];
const steps = (s) => s.runs("docs_writer").map(({ task }) => task.page?.path ?? task.step);
const revise = { decision: "revise", summary: "Read it.", concerns: ["The default is wrong."] };

/** A writer that lists these pages and writes each. `first` may answer in its place. */
function writerOf(paths, first) {
  return async (run) => {
    const { page } = run.task;
    const answer = await first?.(run);
    if (answer) return answer;
    if (page) run.write(page.path, `Version ${run.nth}\n`);
    const pages = page ? [] : paths.map((path) => ({ path, reason: "It is outdated." }));
    return { summary: "Describe the file.", pages };
  };
}

test("pages are written before the final review, and one that stays wrong is flagged and blocks nothing", async () => {
  const s = await scenario({
    settings: only({ docs: true }),
    agent: {
      docs_writer: writerOf(["README.md", "docs/hard.md", "docs/mute.md"], ({ task, write }) => {
        if (task.page?.path !== "docs/mute.md") return undefined;
        write("docs/mute.md", "Half a pa");
        return SILENCE;
      }),
      docs_reviewer: ({ task }) => (task.page.path === "docs/hard.md" ? revise : undefined),
      reviewer: ({ task, nth }) => (nth === 1 ? referBack(task) : undefined),
    },
  });
  await s.request();

  expect(steps(s)).toEqual([
    "list",
    "README.md",
    ...Array(3).fill("docs/hard.md"),
    ...Array(3).fill("docs/mute.md"),
  ]);
  expect(s.runs("docs_writer")[0].task.diff).toContain("a.txt");
  expect(s.runs("docs_writer")[3].task.concerns).toMatchObject([{ comment: revise.concerns[0] }]);
  expect(s.runs("reviewer")[0].task.diff).toContain("docs/hard.md");
  expect([s.state(), await s.file(BRANCH, "docs/mute.md")]).toEqual(["ready", undefined]);
  expect(s.planPull().body).toMatch(
    /to check\s+- `docs\/hard.md`: The default is wrong.\n- `docs\/mute/,
  );
  expect(phasesOf(s)).toMatch(/^\*\*Done:\*\* docs, review · \*\*Skipped/);
});

test("neither a job's cap nor a pause loses a finished page, or repeats one", async () => {
  const reached = latch();
  const s = await scenario({
    settings: only({ docs: true }),
    agent: {
      docs_writer: writerOf(["a.md", "b.md", "c.md"], async ({ nth, spend, write, killed }) => {
        if (nth === 2) spend(10);
        if (nth !== 4) return undefined;
        write("c.md", "Half a pa");
        reached.open();
        await killed;
        return SILENCE;
      }),
    },
  });
  await s.writer.open();
  await reached.opened;
  await s.say(1, "/pause");
  expect([await s.file(BRANCH, "b.md"), await s.file(BRANCH, "c.md")]).toEqual([
    expect.stringContaining("Version 3"),
    undefined,
  ]);
  expect(phasesOf(s)).toContain("**To come:** docs, review");

  await s.say(1, "/resume");
  expect(steps(s)).toEqual(["list", "a.md", "b.md", "c.md", "c.md"]);
  expect([s.runs("docs_reviewer").length, s.state()]).toEqual([3, "ready"]);
});

test("pages that break the gate are left out, and a child that goes to the default branch is told", async () => {
  const s = await scenario({
    settings: { ...only({ docs: true }), branch_model: "per-child", gate: "test ! -e bad.md" },
    agent: {
      planner: () => plan("a", "b"),
      docs_writer: (run) => writerOf([run.task.title === "a" ? "bad.md" : "good.md"])(run),
    },
  });
  await s.request();

  const [a, b] = [s.childPull("a"), s.childPull("b")];
  expect([
    await s.file(a.pull.head.ref, "bad.md"),
    await s.file(b.pull.head.ref, "good.md"),
  ]).toEqual([undefined, expect.stringContaining("Version")]);
  expect(s.messages(a.number)).toContainEqual(
    expect.stringContaining("`bad.md`: Its new text was left out"),
  );
  expect(s.state()).toBe("ready");
});

test("under hold_code the pages wait for approval too", async () => {
  const s = await scenario({
    settings: { ...only({ docs: true }), hold_code: true },
    agent: { docs_writer: writerOf(["a.md"]) },
  });
  await s.request();
  await s.say(1, "/approve");
  expect([await s.file(BRANCH, "a.md"), s.state()]).toEqual([undefined, "needs-you"]);

  await s.say(1, "/approve");
  expect([steps(s), (await s.commits()).length, s.state()]).toEqual([["list", "a.md"], 2, "ready"]);
});

test("planloom-docs ends in one reviewed PR, refuses code, and takes comments and additions", async () => {
  const pages = ["a", "b", "c", "d", "e", "f"].map((name) => `docs/${name}.md`);
  const s = await scenario({
    agent: {
      docs_writer(run) {
        const { task, nth, write, rejection } = run;
        if (nth === 2) write("index.js", "code");
        if (rejection) write("index.js", "start\n");
        const later = task.body === "A FAQ too." ? ["FAQ.md"] : task.cycle > 0 && [pages[0]];
        return writerOf(later || pages)(run);
      },
    },
    files: { "index.js": "start\n" },
  });
  await s.request({ labels: ["planloom", "Planloom-Docs"] });

  expect(new Set(s.roles())).toEqual(new Set(["docs_writer", "docs_reviewer", "reviewer"]));
  expect(s.runs("docs_writer")[2].rejection).toContain("index.js is not a page of documentation");
  expect([s.repo.issues.length, s.jobs().length, s.state()]).toEqual([2, 3, "ready"]);
  expect(await s.file(BRANCH, "docs/f.md")).toContain("Version");

  await s.say(2, "/refer-back Shorten the first page.");
  expect(s.runs("docs_writer").at(-1).task).toMatchObject({
    page: { path: pages[0] },
    concerns: [{ source: "person", comment: "Shorten the first page." }],
  });
  await s.say(1, "/add A FAQ too.");
  expect(await s.file(BRANCH, "FAQ.md")).toContain("Version");
  expect([s.runs("implementer"), s.runs("planner"), s.state()]).toEqual([[], [], "ready"]);
});

test("planloom-docs just after planloom still makes one plan, for documentation", async () => {
  const planning = latch();
  const s = await scenario({
    agent: {
      planner: ({ killed }) => (planning.open(), killed.then(() => SILENCE)),
      docs_writer: writerOf(["a.md"]),
    },
  });
  await s.writer.open();
  await planning.opened;
  await s.writer.label(1, "planloom-docs");
  await s.settled();

  expect([s.runs("implementer"), steps(s), s.state()]).toEqual([[], ["list", "a.md"], "ready"]);
});

test("a request skips optional phases but not the review, and an outsider's skip is shown for approval", async () => {
  const s = await scenario({ settings: only({ docs: true, discovery: true }) });
  await s.as("stranger", "read").open({ body: "Add it.\n\nSkip: Docs, review", labels: [] });
  await s.writer.label(1, "planloom");
  await s.settled();
  expect(s.messages()).toEqual([expect.stringContaining("The request switches off `docs`")]);

  await s.say(1, "/approve");
  await s.say(1, "/approve");
  expect(s.roles()).toContain("reviewer");
  expect([steps(s), s.state()]).toEqual([[], "ready"]);
  expect(phasesOf(s)).toMatch(/Done:\*\* discovery, review .*docs \(as requested\)/);
  expect(s.status()).toContain("says to skip “review”, which is ignored");
});

test("the plan and the code are compared with the reference, and a finding must cite a real line of it", async () => {
  const citing = (file, line) => ({
    findings: [{ severity: "major", comment: "It must round down.", reference: { file, line } }],
  });
  const answers = [
    citing("README.md", 1),
    citing("legacy/price.py", 2),
    undefined,
    citing("legacy/price.py", 3),
    citing("legacy/price.py", 1),
  ];
  const s = await scenario({
    files: { "legacy/price.py": "def price(x):\n    return x // 1\n" },
    settings: { ...only({ parity: true }), reference: "./legacy/" },
    agent: {
      planner: ({ nth }) => plan(child("a", { body: `Try ${nth}.` })),
      lens: () => answers.shift() ?? { findings: [] },
      skeptic: () => ({ real: true, confidence: "high", evidence: "It rounds up." }),
    },
  });
  await s.request();

  expect(s.runs("lens").flatMap(({ rejection }) => rejection || [])).toEqual([
    expect.stringContaining("README.md, which is no file of legacy"),
    expect.stringContaining("legacy/price.py has 2 lines"),
  ]);
  expect(s.runs("planner")[1].task.concerns[0].comment).toContain("`legacy/price.py:2`");
  expect(s.runs("implementer")[0].task.protected_paths).toEqual(["/legacy"]);
  expect(s.runs("implementer")[1].task.concerns[0].comment).toContain("`legacy/price.py:1`");
  expect([s.state(), phasesOf(s)]).toEqual(["ready", expect.stringContaining("Done:** parity")]);
});

test("a reference that is not there stops the plan before any agent runs", async () => {
  const s = await scenario({ settings: { ...only({ parity: true }), reference: "old" } });
  await s.request();

  expect([s.roles(), s.messages()]).toEqual([[], [expect.stringContaining("no files in old")]]);
});

test("the sweep finds planloom-docs when its webhook is lost", async () => {
  const s = await scenario({
    intervals: { sweepMs: 200, idleSweepMs: 200 },
    agent: { docs_writer: writerOf(["a.md"]) },
  });
  s.playground.webhooks.carry = () => {};
  await s.writer.open({ labels: ["planloom-docs"] });
  await s.until(() => s.state() === "ready");

  expect([steps(s), s.jobs().length]).toEqual([["list", "a.md"], 2]);
});
