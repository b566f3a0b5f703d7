import { basename } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { seedFiles } from "../../app/playground/world/repos.ts";
import * as skeletons from "../../app/solver/skeletons.ts";
import { workState } from "../../app/views/states.ts";
import { fillOrder } from "../../contracts/spec/skeletons/skeleton.ts";
import { child, plan, refunds } from "../support/agent.js";
import { shop } from "./shop.js";
import { usualAgents } from "./world/agents.js";
import { NO_FAULT, reword } from "./world/specs.js";
import { MINUTE } from "./world/time.js";

const titles = (s, kind) => s.paid(kind).map(({ job }) => job.task.title);
const defect = { outcome: "spec_defect", summary: "No.", requirements: ["R2"], evidence: "Wrong." };
const isMended = ({ requirements }) =>
  requirements.some(({ statement }) => statement === "Mended.");

/** Mends R2 when asked for anything, and changes nothing once it is mended. */
function mending({ task: { mode, spec } }) {
  const requirements = [
    refunds.requirements[0],
    { ...refunds.requirements[1], statement: "Mended." },
  ];
  const result =
    mode === "scoped"
      ? { patch: isMended(spec) ? [] : reword("R2", "Mended.") }
      : { spec: mode === "draft" ? refunds : { ...refunds, requirements } };
  return { result, notes: NO_FAULT };
}

async function approved(agents, options) {
  // The writer's process would need real time.
  const writer = vi
    .spyOn(skeletons, "writeSkeletons")
    .mockImplementation(async (order) => ({ tests: [...fillOrder(order)] }));
  onTestFinished(() => writer.mockRestore());
  const s = await shop({ agents: { spec: mending, ...agents }, ...options });
  await s.open(s.writer, ["planloom-spec"]);
  const shown = (version) =>
    s.until(() => s.messages(1).at(-1)?.includes(`version ${version} of the spec needs`));
  await shown(1);
  await s.say(1, "/approve");
  return { ...s, shown, skeletonWriter: writer };
}

test("one amendment answers every child that reports the same defect", async () => {
  const s = await approved({
    plan: () => ({
      result: plan(
        child("a", { verifies: ["R1"] }),
        child("b", { verifies: ["R2"] }),
        child("c", { verifies: ["R2"] }),
      ),
    }),
    implement: (run) =>
      run.task.title === "a" || isMended(run.task)
        ? usualAgents.implement(run)
        : { result: defect },
  });
  await s.reach("ready");
  expect(s.paid("spec").map(({ job }) => job.task.mode)).toEqual(["draft", "scoped"]);
  expect(titles(s, "review").toSorted()).toEqual(["Add the files", "a", "b", "c"]);
});

test("/replan after approval holds the merge and the planner until the new version is approved", async () => {
  const s = await approved({
    plan: (run) =>
      run.task.mode === "replan"
        ? { result: plan(child("c", { verifies: ["R2"] })) }
        : usualAgents.plan(run),
  });
  await s.reach("ready");
  await s.say(1, "/replan mend R2");
  await s.shown(2);
  await s.pass(10 * MINUTE);
  expect([s.plan().spec.binding.version, s.paid("plan").length]).toEqual([1, 1]);
  await s.say(1, "/approve");
  await s.reach("ready");
  const { task } = s.paid("review").at(-1).job;
  expect([task.final, isMended(task)]).toEqual([true, true]);
  const { git } = s.repo;
  expect(git.text(git.files("planloom/plan-1").get("docs/specs/1.yml"))).toContain("Mended.");
});

test("a version that waits when the plan is merged never binds", async () => {
  const s = await approved({});
  await s.reach("ready");
  await s.say(1, "/add mend R2");
  await s.shown(2);
  const { number } = s.pullFrom("planloom/plan-1");
  await s.writer(`PUT /pulls/${number}/merge`, {});
  await s.pass(MINUTE);
  await s.say(1, "/approve");
  await s.pass(10 * MINUTE);
  expect([s.plan().spec.binding.version, s.paid("plan").length]).toEqual([1, 1]);
});

test("across two repositories the spec is committed once, and both pull requests are judged by all of it", async () => {
  const s = await approved(
    {
      plan: () => ({
        result: plan(
          child("a", { verifies: ["R1"] }),
          child("b", { verifies: ["R2"], repo: "acme/zoo", depends_on: ["a"] }),
        ),
      }),
      implement: (run) =>
        run.task.title === "b" && !isMended(run.task)
          ? { result: defect }
          : usualAgents.implement(run),
    },
    {
      others: ["acme/zoo"],
      settings: { repos: ["acme/zoo"] },
      async before({ world, others: [zoo] }) {
        world.as(zoo, "writer");
        const files = { ".github/planloom.yml": "repos: [acme/shop]\n" };
        await seedFiles(zoo, world.hub.account("writer"), files, "Let the shop in");
      },
    },
  );
  await s.reach("ready");
  const repos = [s.repo, ...s.others];
  const pulls = repos.map(({ issues }) =>
    issues.findLast(({ pull }) => pull?.head.ref.startsWith("planloom/plan-")),
  );
  for (const { body } of pulls) expect(body).toMatch(/R1.*Pass.*\n.*Mended.*Pass/);
  expect(
    repos.map(({ git }, at) => git.files(pulls[at].pull.head.ref).has("docs/specs/1.yml")),
  ).toEqual([true, false]);
});

/** Each requirement has a property test, and the limit between them is `limit`. */
const tested = (limit) => ({
  ...refunds,
  witnesses: [],
  requirements: refunds.requirements.map((one) => ({
    ...one,
    when: one.when.replace("5000", limit),
    verify: "prop_test",
  })),
});

/** Hands in the job's tests as the Action has placed them, with their helpers. */
function implementTested(run) {
  const { job, task, git, write } = run;
  const usual = usualAgents.implement(run);
  const files = git.files(job.commit);
  const tests = Object.entries(job.skeletons ?? {}).flatMap(([path, text]) => {
    const before = files.get(path);
    if (text === null) return before ? { path, before, after: null } : [];
    return before && git.text(before) === text ? [] : write(path, text);
  });
  const helpers = (task.obligations ?? []).flatMap(({ path, helper = path }) =>
    files.has(helper) ? [] : write(helper, "# Calls the code\n"),
  );
  return { ...usual, change: [...usual.change, ...tests, ...helpers] };
}

test("a landed child's outdated test does not stand in another child's way, and the plan PR gets the new one", async () => {
  const path = "tests/test_spec_1_r1.py";
  const s = await approved(
    {
      spec: ({ task }) => ({
        result:
          task.mode === "draft"
            ? { spec: tested("5000") }
            : {
                patch: [
                  { op: "replace", path: "/requirements", value: tested("8000").requirements },
                ],
              },
        notes: NO_FAULT,
      }),
      plan: () => ({
        result: plan(
          child("a", { verifies: ["R1"] }),
          child("b", { verifies: ["R2"], depends_on: ["a"] }),
        ),
      }),
      implement: (run) =>
        run.task.title === "b" && run.task.requirements[0].when.includes("5000")
          ? { result: defect }
          : implementTested(run),
    },
    { settings: { stacking: false, spec_tests: { runner: "python", folder: "tests" } } },
  );
  await s.shown(2);
  await s.say(1, "/approve");
  await s.reach("ready");
  // The old test demands a refusal at 6000, which b must now approve.
  expect(titles(s, "implement")).toEqual(["a", "b", "b", "Add the files"]);
  expect(s.paid("implement")[2].job.skeletons[path]).toBeNull();
  const { git } = s.repo;
  expect(git.text(git.files("planloom/plan-1").get(path))).toContain("8000");
});

/** Under per-child, a has R1 and b has R2. b reports a defect, and the spec gets these requirements. */
async function amendedPerChild(requirements, { afterA = true, readyA = false } = {}) {
  const s = await approved(
    {
      spec: ({ task }) => ({
        result:
          task.mode === "draft"
            ? { spec: tested("5000") }
            : { patch: [{ op: "replace", path: "/requirements", value: requirements }] },
        notes: NO_FAULT,
      }),
      plan: ({ task }) => ({
        result:
          task.mode === "add"
            ? plan(child("c", { verifies: ["R1"] }))
            : plan(
                child("a", { verifies: ["R1"] }),
                child("b", { verifies: ["R2"], depends_on: afterA ? ["a"] : [] }),
              ),
      }),
      implement: (run) =>
        run.task.title === "b" && run.task.requirements[0].when.includes("5000")
          ? { result: defect }
          : implementTested(run),
    },
    {
      settings: { branch_model: "per-child", spec_tests: { runner: "python", folder: "tests" } },
    },
  );
  const { git } = s.repo;
  const childOf = (title) => s.plan().children.find((one) => one.title === title);
  async function merge(title) {
    await s.until(() => childOf(title) && workState(childOf(title)) === "ready");
    await s.writer(`PUT /pulls/${childOf(title).pull.number}/merge`, {});
    await s.until(() => childOf(title).end);
  }
  if (afterA) await merge("a");
  if (readyA) await s.until(() => childOf("a") && workState(childOf("a")) === "ready");
  await s.shown(2);
  await s.say(1, "/approve");
  await s.until(() => s.plan().spec.binding.version === 2);
  /** The tests and helpers on the default branch, each with the limit that it holds, if any. */
  const merged = () =>
    Object.fromEntries(
      [...git.files("main")]
        .filter(([path]) => path.startsWith("tests/"))
        .map(([path, file]) => [
          basename(path, ".py"),
          /[<>]=? (\d000)\b/.exec(git.text(file))?.[1],
        ]),
    );
  return { ...s, childOf, merge, merged };
}

const filesOf = (name, limit) => ({
  [`test_spec_1_${name}`]: limit,
  [`spec_1_${name}_helper`]: undefined,
});

test.each([
  ["b", "c", filesOf("r2", "8000")],
  ["c", "b", filesOf("r1_v2", "8000")],
])(
  "under per-child, a merged test that is outdated leaves with %s, and %s merges without a conflict",
  async (first, second, meanwhile) => {
    const s = await amendedPerChild(tested("8000").requirements);
    expect(s.merged()).toStrictEqual(filesOf("r1", "5000"));
    // The old test demands a refusal at 6000, which the code must now approve.
    await s.merge(first);
    expect(s.merged()).toStrictEqual(meanwhile);
    await s.merge(second);
    expect(s.merged()).toStrictEqual({ ...filesOf("r1_v2", "8000"), ...filesOf("r2", "8000") });
    expect([titles(s, "implement"), s.paid("resolve")]).toEqual([["a", "b", "b", "c"], []]);
  },
);

test("under per-child, a child that is still open gets the new test itself", async () => {
  const s = await amendedPerChild(tested("8000").requirements, { afterA: false });
  await s.merge("a");
  await s.merge("b");
  expect(s.merged()).toStrictEqual({ ...filesOf("r1", "8000"), ...filesOf("r2", "8000") });
  expect(s.plan().children).toHaveLength(2);
});

test("under per-child, a child that is merged before it has followed an amendment gets a successor", async () => {
  const s = await amendedPerChild(tested("8000").requirements, { afterA: false, readyA: true });
  await s.writer(`PUT /pulls/${s.childOf("a").pull.number}/merge`, {});
  expect(s.merged()).toStrictEqual(filesOf("r1", "5000"));
  await s.merge("b");
  await s.merge("c");
  expect(s.merged()).toStrictEqual({ ...filesOf("r1_v2", "8000"), ...filesOf("r2", "8000") });
});

test("under per-child, the merged files of a removed requirement leave with the next child", async () => {
  const s = await amendedPerChild(tested("8000").requirements.slice(1));
  await s.merge("b");
  expect(s.merged()).toStrictEqual(filesOf("r2", "8000"));
});

test("a conflict beside a generated test is resolved, and the tests stay as generated", async () => {
  const s = await approved(
    {
      spec: () => ({ result: { spec: tested("5000") }, notes: NO_FAULT }),
      plan: () => ({
        result: plan(child("a", { verifies: ["R1"] }), child("b", { verifies: ["R2"] })),
      }),
      implement(run) {
        const made = implementTested(run);
        return { ...made, change: [...made.change, run.write("both.txt", `${run.task.title}\n`)] };
      },
    },
    { settings: { spec_tests: { runner: "python", folder: "tests" } } },
  );
  await s.reach("ready");
  const { git } = s.repo;
  const files = git.files("planloom/plan-1");
  const sent = s.paid("implement").flatMap(({ job }) => Object.entries(job.skeletons));
  expect([s.paid("resolve").length, sent.length]).toEqual([1, 2]);
  for (const [path, text] of sent) expect(git.text(files.get(path))).toBe(text);
});

const testedAgents = (spec) => [
  { spec: () => ({ result: { spec }, notes: NO_FAULT }), implement: implementTested },
  { settings: { spec_tests: { runner: "python", folder: "tests" } } },
];

test("the implementer writes the property test that cannot be generated", async () => {
  const spec = tested("5000");
  spec.requirements[0].when = "amount * 2 == 1";
  const s = await approved(...testedAgents(spec));
  await s.reach("ready");
  const { task, skeletons: sent } = s
    .paid("implement")
    .find(({ job }) => job.task.title === "a").job;
  expect(task.obligations).toMatchObject([
    { kind: "own_test", path: "tests/test_spec_1_r1_own.py" },
    { kind: "generated_test", path: "tests/test_spec_1_r2.py" },
  ]);
  expect(Object.keys(sent)).toEqual(["tests/test_spec_1_r2.py"]);
});

test("a trial of the tests that crashes does not hand them to the implementer", async () => {
  const s = await approved(...testedAgents(tested("5000")));
  await s.reach("ready");
  s.skeletonWriter.mockResolvedValueOnce({ tests: [], failure: "SIGKILL" });
  await s.open(s.writer, ["planloom-spec"]);
  const request = s.repo.issues.findLast(({ labels }) => labels.includes("planloom-spec")).number;
  await s.reach("needs-you", undefined, request);
  expect(s.messages(request).at(-1)).toContain("tests could not be generated (SIGKILL)");

  await s.say(request, "/retry");
  await s.until(() => s.messages(request).at(-1).includes("version 1 of the spec needs"));
  await s.say(request, "/approve");
  await s.reach("ready", undefined, request);
  const files = s.repo.git.files(`planloom/plan-${request}`);
  expect(files.has(`tests/test_spec_${request}_r1.py`)).toBe(true);
});

test("no job starts without its tests: a writer that dies stops the child until /retry", async () => {
  const s = await approved(...testedAgents(tested("5000")));
  s.skeletonWriter.mockResolvedValueOnce({ tests: [], failure: "SIGKILL" });
  await s.until(() => s.messages(1).at(-1).includes("tests could not be generated (SIGKILL)"));
  expect(titles(s, "implement")).not.toContain("a");
  await s.say(1, "/retry");
  await s.reach("ready");
  expect(s.repo.git.files("planloom/plan-1").has("tests/test_spec_1_r1.py")).toBe(true);
});
