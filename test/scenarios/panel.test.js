import { expect, test } from "vitest";
import { origin, runAction } from "../support/action.js";
import { child, latch, plan, referBack, SILENCE, verdict } from "../support/agent.js";
import { startModel, submit } from "../support/model.js";
import { scenario } from "../support/scenario.js";

const FIVE = ["correctness", "security", "tests", "architecture", "docs"];

const lines = (count, text = "step") =>
  Array.from({ length: count }, (_, at) => `${text} ${at}\n`).join("");
const finding = (severity, comment, line = 1) => ({ severity, comment, file: "a.js", line });
const vote = (real, confidence = "high") => ({ real, confidence, evidence: "Traced it." });
const lensesOf = (runs) => runs.flatMap(({ task }) => task.lens ?? []).toSorted();
const gapsOf = ({ notes }) => notes.panel.reports.filter(({ gap }) => gap);

/** Runs the final review of a change, with every phase on. */
async function review(files, scripts, { before = {}, job, model, ...options } = {}) {
  const repository = origin();
  const base = repository.commit({ "README.md": "# Shop\n", ...before });
  const commit = repository.commit(files);
  repository.git("checkout", "--quiet", base);
  return runAction(
    repository,
    { kind: "review", base, commit, task: { final: true, repos: ["acme/shop"] }, ...job },
    scripts,
    model,
    { env: { GITHUB_WORKSPACE: repository.path }, ...options },
  );
}

test("a plan's blocker is kept and its refuted finding dropped, and a second opinion refers back", async () => {
  const s = await scenario({
    settings: { phases: { plan_review: false } },
    agent: {
      planner: () => plan(child("a")),
      implementer({ task, write }) {
        write("a.txt", `cycle ${task.cycle}\n`);
        return { outcome: "done", summary: "Wrote it." };
      },
      lens: ({ task }) =>
        task.cycle === 0
          ? { findings: [finding("blocker", "Loses orders."), finding("major", "Is slow.", 9)] }
          : undefined,
      skeptic: ({ task }) => vote(task.finding.comment !== "Is slow."),
      reviewer: ({ task }) =>
        task.second_opinion && task.cycle === 1 ? referBack(task, "Rounds badly.") : undefined,
    },
  });
  await s.request();

  const asked = s
    .runs("implementer")
    .map(({ task }) => task.concerns.map(({ comment }) => comment));
  expect(asked).toEqual([[], ["Loses orders."], ["Rounds badly."]]);
  expect([s.runs("skeptic").length, s.state()]).toEqual([3 + 2 + 2, "ready"]);
});

test.each([false, true])(
  "five lenses run at once and leave no trace (sandbox: %s)",
  async (sandbox) => {
    const allStarted = latch();
    let started = 0;
    const { artifact, runs } = await review(
      { "a.js": lines(200) },
      {
        async lens({ task, write }) {
          if (++started === FIVE.length) allStarted.open();
          await allStarted.opened;
          write("a.js", "spoilt");
          const severity = task.lens === "security" ? "blocker" : "major";
          return { findings: [finding(severity, "The total skips the last item.")] };
        },
        skeptic: ({ read }) => vote(read("a.js") === lines(200)),
      },
      { sandbox },
    );

    const merged = finding("blocker", "The total skips the last item.");
    expect(artifact.notes.panel.reports).toEqual(FIVE.map((name) => ({ name })));
    expect(artifact.notes.panel.findings).toMatchObject([{ ...merged, standing: "upheld" }]);
    expect(artifact.notes.panel.findings[0].sources.toSorted()).toEqual(FIVE.toSorted());
    expect(artifact.result).toMatchObject({ decision: "refer-back", concerns: [merged] });
    expect(runs.at(-1).task).toMatchObject({
      discovery: { lean: "About the lean." },
      findings: [merged],
    });
  },
);

test("only a majority drops a major finding, and only certainty a blocker", async () => {
  const cases = {
    "blocker sure": [[vote(false), vote(false), vote(false)], "refuted"],
    "blocker doubted": [[vote(false), vote(false), vote(false, "medium")], "upheld"],
    "blocker short": [[vote(false), vote(false)], "unverified"],
    "major both": [[vote(false, "low"), vote(false, "low")], "refuted"],
    "major split": [[vote(false), vote(true)], "upheld"],
    "major unheard": [[], "unverified"],
    "minor alone": [[], "unchallenged"],
  };
  const findings = Object.keys(cases).map((name, at) =>
    finding(name.split(" ")[0], name, 1 + 10 * at),
  );
  const { artifact } = await review(
    { "a.js": "one\n" },
    {
      lens: () => ({ findings }),
      skeptic: ({ task }) => cases[task.finding.comment][0].pop() ?? SILENCE,
    },
  );

  const expected = Object.entries(cases).map(([comment, [, standing]]) => ({ comment, standing }));
  expect(artifact.notes.panel.findings).toMatchObject(expected);
  expect(artifact.result.concerns.map(({ comment }) => comment)).toEqual(
    expected.filter(({ standing }) => standing !== "refuted").map(({ comment }) => comment),
  );
});

test("a lens is tried twice, then is a gap, and the valid rows of its report are unverified", async () => {
  const { artifact, runs } = await review(
    { "a.js": lines(30), "guide.md": "Hello\n" },
    {
      lens({ task, rejection }) {
        if (task.lens === "tests") return SILENCE;
        if (task.lens === "docs")
          return rejection?.includes("comment") ? undefined : { findings: [{}] };
        return { findings: [finding("major", "Off by one."), { severity: "huge" }] };
      },
    },
  );

  expect(lensesOf(runs)).toEqual(["correctness", "correctness", "docs", "docs", "tests", "tests"]);
  expect(gapsOf(artifact).map(({ name }) => name)).toEqual(["correctness", "tests"]);
  expect(artifact.notes.panel.findings).toMatchObject([
    { comment: "Off by one.", standing: "unverified" },
  ]);
  expect(runs.at(-1).task.gaps).toHaveLength(2);
});

test.each([
  ["usd_per_job", 10, ({ spend }) => (spend(7), SILENCE)],
  ["job_minutes", 0.2, ({ killed }) => killed],
])(
  "a lens that uses up its share of %s is a gap, and the reviewer still runs",
  async (limit, value, lens) => {
    const { artifact } = await review(
      { "a.js": "one\n" },
      { lens },
      { job: { settings: { limits: { [limit]: value } } } },
    );

    expect(gapsOf(artifact)).toEqual([
      { name: "correctness", gap: expect.stringContaining(limit) },
    ]);
    expect([artifact.failure, artifact.result.rationale]).toEqual([
      undefined,
      "My decision is merge.",
    ]);
  },
);

test("every line of a child's large diff is shown to someone, or its file is named as unread", async () => {
  const files = {
    ".gitattributes": "*.js linguist-generated -diff\n",
    "a.js": lines(9000, "a long line of the first file"),
    "b é.js": lines(5000, "a long line of the second file"),
    "c.js": lines(5000, "a long line of the third file"),
    "out/bundle.txt": "built\n",
    "yarn.lock": "locked\n",
  };
  const { artifact, runs } = await review(
    files,
    { lens: ({ task }) => (task.diff.includes("third file") ? SILENCE : undefined) },
    { before: { ".gitattributes": "out/** linguist-generated\n" }, job: { task: {} } },
  );

  const shown = new Set(runs.flatMap(({ task }) => task.diff.split("\n")));
  const written = ["a.js", "b é.js", "c.js"].flatMap((path) => files[path].trim().split("\n"));
  expect(written.filter((line) => !shown.has(`+${line}`))).toEqual([]);
  expect(
    ["+built", "+locked", "yarn.lock: +1 -0, generated"].map((line) => shown.has(line)),
  ).toEqual([false, false, true]);
  expect(Math.max(...runs.map(({ task }) => task.diff.length))).toBeLessThan(201_000);
  expect(artifact.notes.panel).toMatchObject({
    unread: ["c.js"],
    summarised: ["out/bundle.txt", "yarn.lock"],
  });
});

test("a trivial plan gets only the reviewer, unless it touches a sensitive path", async () => {
  const before = { ".github/planloom/lenses/Money.md": "Amounts are whole cents." };
  const files = { "pay/a.js": "one\n", ".github/planloom/lenses/planted.md": "" };
  const roles = { reviewer: { model: "first" }, second_opinion: { model: "second" } };
  const run = (settings) => review(files, {}, { before, job: { trivial: true, settings } });
  const [plain, sensitive] = await Promise.all([run({}), run({ sensitive_paths: "pay", roles })]);

  expect(plain.runs.map(({ role }) => role)).toEqual(["reviewer"]);
  expect(lensesOf(sensitive.runs)).toEqual(["correctness", "docs", "money", "security"]);
  expect(sensitive.runs.find(({ task }) => task.lens === "money").prompt).toContain("whole cents");
  expect(
    sensitive.runs.slice(-2).map(({ env, task }) => [env.PLANLOOM_MODEL, task.second_opinion]),
  ).toEqual([
    ["first", undefined],
    ["second", true],
  ]);
});

test("what several agents say is one concern, whether or not they name their repository", async () => {
  const nit = finding("minor", "The name is misspelt.");
  const leak = finding("minor", "The handle stays open.", 20);
  const slow = finding("minor", "The loop is slow.", 30);
  const named = (one) => ({ ...one, repo: "acme/shop" });
  const { artifact } = await review(
    { "a.js": lines(30) },
    {
      lens: ({ task }) => ({ findings: task.lens === "tests" ? [named(nit)] : [nit, leak, slow] }),
      reviewer: ({ task }) =>
        task.second_opinion
          ? verdict(task, "refer-back", [nit, { ...leak, severity: "major" }])
          : verdict(task, "merge", [named(slow)]),
    },
  );

  expect(artifact.result.concerns).toEqual([{ ...leak, severity: "major" }, slow, nit]);
});

test("a second opinion's unmet criterion outlives its refuted concern", async () => {
  const objection = (task) => ({
    ...verdict(task, "refer-back", [finding("major", "The loop is slow.")]),
    per_criterion: [{ criterion: "It adds", status: "not_verified", evidence: "It subtracts." }],
  });
  const { artifact } = await review(
    { "a.js": "one\n" },
    {
      reviewer: ({ task }) => (task.second_opinion ? objection(task) : verdict(task, "merge")),
      skeptic: ({ task }) => vote(!task.finding.comment.includes("slow")),
    },
    { job: { task: { final: true, repos: ["acme/shop"], acceptance_criteria: ["It adds"] } } },
  );

  expect(artifact.result).toMatchObject({
    decision: "refer-back",
    concerns: [{ comment: '"It adds" is not met. It subtracts.' }],
  });
});

test("a second opinion that escalates is put to the skeptics", async () => {
  const { artifact } = await review(
    { "a.js": "one\n" },
    {
      reviewer: ({ task }) => verdict(task, task.second_opinion ? "escalate" : "merge"),
      skeptic: () => vote(false),
    },
  );

  expect(artifact.notes.panel.findings).toMatchObject([
    { sources: ["second_opinion"], standing: "refuted" },
  ]);
  expect(artifact.result).toMatchObject({ decision: "merge", concerns: [] });
});

test("real agents run side by side, and the second opinion is another engine's", async () => {
  const bothAsked = latch();
  async function report() {
    if (model.requests("lens").length === 2) bothAsked.open();
    await bothAsked.opened;
    return submit({ findings: [] });
  }
  const model = await startModel({
    lens: [report],
    reviewer: [submit(verdict({ acceptance_criteria: [] }, "merge"))],
  });
  const settings = {
    phases: { discovery: false },
    roles: { lens: { engine: "gemini" }, second_opinion: { engine: "codex" } },
  };
  const { artifact } = await review(
    { "a.js": "one\n", "guide.md": "Hello\n" },
    {},
    { before: { "GEMINI.md": "Be brief.\n" }, job: { settings }, model, sandbox: true },
  );

  expect(artifact.runs.map(({ engine }) => engine)).toEqual([
    "gemini",
    "gemini",
    "claude",
    "codex",
  ]);
  expect([artifact.result.decision, gapsOf(artifact)]).toEqual(["merge", []]);
});
