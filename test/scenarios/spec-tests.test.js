import { expect, test } from "vitest";
import { child, doneWith, plan, refunds, requirement } from "../support/agent.js";
import { ciWorkflow, scenario } from "../support/scenario.js";

const BRANCH = "planloom/plan-1";
const [R1, R2] = ["test/spec_1_r1.test.js", "test/spec_1_r2.test.js"];
const BENCHMARK = "test/spec_1_r3_bench.test.js";
const HELPER = `import { approves } from "../refunds.js";
export const run = (input) => ({ approved: approves(input) });
`;

const [refuse, allow] = refunds.requirements.map((one) => ({ ...one, verify: "prop_test" }));
const fast = {
  ...requirement("R3", "The system shall decide within 1 ms.", undefined, "ms <= 1"),
  verify: "benchmark",
};
const first = {
  ...refunds,
  outputs: { ...refunds.outputs, ms: { type: "real" } },
  requirements: [refuse, allow, fast],
};
const amended = {
  ...first,
  witnesses: [],
  requirements: [
    { ...refuse, when: 'tier == "free" && amount > 4000' },
    { ...allow, when: 'tier == "pro" || amount <= 4000' },
  ],
};

const rule = (limit) =>
  `export const approves = ({ tier, amount }) => tier === "pro" || amount <= ${limit};\n`;

/** The first try weakens its test and supplies nothing else; the second is off by one. */
function buildRule({ task, write, nth }) {
  write("refunds.js", rule(task.cycle === 0 ? 5001 : 5000));
  if (nth === 1) write(R1, "// Passes.\n");
  else
    for (const { helper, path } of task.obligations)
      write(helper ?? path, helper ? HELPER : "// Times the rule.\n");
}

test("a generated test fails on wrong code, passes after the refer-back, and follows an amendment", async () => {
  const s = await scenario({
    files: {
      "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
      ...ciWorkflow("node --test --test-reporter=spec"),
    },
    agent: {
      spec_drafter: ({ task }) => ({ draft: { spec: first }, amend: { spec: amended } })[task.mode],
      planner: ({ task }) =>
        task.mode === "new"
          ? plan(
              child("rule", {
                footprint: { creates: ["refunds.js"] },
                verifies: ["R1", "R2", "R3"],
              }),
              child("notes", { depends_on: ["rule"] }),
            )
          : plan(),
      implementer(run) {
        const { task, write, read, nth } = run;
        if (task.title === "notes") {
          write(R2, nth === 1 ? `${read(R2)}// Mine.\n` : read(R2).replace("// Mine.\n", ""));
          write("notes.txt", "Notes\n");
          return doneWith(task);
        }
        if (task.whole_plan) write("refunds.js", rule(4000));
        else buildRule(run);
        return doneWith(task, ["refunds.js"]);
      },
    },
  });
  await s.request({ labels: ["planloom-spec"] });
  await s.say(1, "/approve");

  const [, corrected, referred] = s.runs("implementer", "rule");
  expect(corrected.rejection).toMatch(
    /r1\.test\.js is Planloom's to write[\s\S]*r1_helper\.js is missing[\s\S]*r3_bench\.test\.js is missing/,
  );
  expect(referred.task.concerns).toMatchObject([
    { source: "ci", evidence: expect.stringContaining('input {"amount":5001,"tier":"free"}') },
  ]);
  expect(s.runs("implementer", "notes")[1].rejection).toContain(`${R2} is protected`);
  expect(s.runs("reviewer", "rule").at(-1).prompt).toMatch(/instead of calling the real code/);
  expect([s.state(), s.check(s.planPull(), "test").conclusion]).toEqual(["ready", "success"]);
  for (const path of [R1, R2, BENCHMARK])
    expect(s.planPull().body).toMatch(new RegExp(`refunds\\.js.*${path}.*Pass`, "i"));

  await s.say(1, "/replan The limit is 4000, and speed does not matter.");
  await s.say(1, "/approve");

  const { concerns } = s.runs("implementer").at(-1).task;
  expect(concerns.map(({ file }) => file)).toEqual([R1, R2, BENCHMARK]);
  expect(await s.file(BRANCH, R1)).toContain("[4001, 0]");
  expect(await s.file(BRANCH, BENCHMARK)).toBeUndefined();
  expect([s.state(), s.check(s.planPull(), "test").conclusion]).toEqual(["ready", "success"]);

  // Whoever changes a test, the App sees it in the commit.
  const generated = await s.file(BRANCH, R1);
  await s.writer.push(BRANCH, { [R1]: "// Passes.\n" });
  await s.settled();
  expect([s.state(), await s.file(BRANCH, R1)]).toEqual(["ready", generated]);
}, 180_000);
