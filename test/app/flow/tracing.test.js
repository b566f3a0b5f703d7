import { expect, test } from "vitest";
import { addressFailures } from "../../../app/flow/spec/requirements.ts";
import { childIssueBody } from "../../../app/views/issue.ts";
import { pullSection } from "../../../app/views/pull.ts";
import { reviewView } from "../../../app/views/review.ts";
import { withFindings } from "../../../contracts/panel.ts";
import { planner } from "../../../contracts/roles/planner/contract.ts";
import { specSchema } from "../../../contracts/spec/spec.ts";
import { child, doneWith, plan, verdict, verifying } from "../../support/agent.js";
import { REPO, Simulation } from "../../support/simulation.js";

// oxlint-disable-next-line unicorn/no-thenable -- the format's own name
const rule = (id, fields) => ({ id, statement: `It shall do ${id}.`, then: "ok", ...fields });
const [R1, R2] = [rule("R1"), rule("R2", { when: "amount > 5" })];

/** A plan under a spec, in which `a` verifies what `b` does not, and `b` verifies R2. */
function underSpec(requirements, { settings, failing = () => [], folder = "src" } = {}) {
  const jobs = [];
  const agents = {
    plan: (task) => ({
      result: verifying(
        task,
        task.mode === "new" ? plan("a", child("b", { verifies: ["R2"] })) : plan("c"),
      ),
    }),
    implement: (task) => ({
      result: {
        ...doneWith(task, [`${folder}/${task.whole_plan ? "fix" : task.title}.ts`]),
        replies: [],
      },
      change: [{ path: `${task.title}.txt`, before: null, after: { sha: `${jobs.length}` } }],
    }),
    review(task) {
      const failed = failing(task);
      return { result: verdict(task, failed.length > 0 ? "refer-back" : "merge", [], failed) };
    },
  };
  const flow = new Simulation({
    settings: { phases: { docs: false }, ...settings },
    pick: (choices) => choices[0],
    agent(job) {
      jobs.push(job);
      const outcome = agents[job.kind](job.task);
      if (job.kind === "plan") outcome.result = planner.result.parse(outcome.result);
      return outcome;
    },
  });
  flow.surprise = () => false;
  flow.label(1);
  const s = {
    flow,
    plan: () => flow.plans.get(1),
    jobs: () =>
      jobs
        .splice(0)
        .map(({ kind, task }) => `${kind} ${task.final || task.whole_plan ? "all" : task.title}`),
    tasks: (kind) => jobs.filter((job) => job.kind === kind).map(({ task }) => task),
    rows: (work = s.plan().planPulls[0]) =>
      pullSection(s.plan(), work)
        .split("\n")
        .filter((line) => line.startsWith("| **R")),
    bind(list, max = 10) {
      const inputs = { amount: { type: "int", max } };
      const spec = specSchema.parse({ title: "Refunds", inputs, requirements: list });
      s.plan().spec = { ...s.plan().spec, binding: { version: flow.nextId(), spec } };
      flow.tell(1, { type: "default-changed", repo: REPO });
    },
    run(until = () => false) {
      while (!until() && flow.step());
    },
  };
  s.bind(requirements);
  return s;
}

test("a failed requirement is referred back, and the matrix traces each one", () => {
  const R3 = rule("R3", { verify: "activation", probe: { file: "live.txt" } });
  const s = underSpec([R1, R2, R3], {
    failing: ({ title, cycle }) => (title === "b" && cycle < 2 ? ["R2"] : []),
  });
  s.run();
  const [a, b] = s.plan().children;
  expect(s.tasks("implement").at(-1).concerns).toMatchObject([
    { requirement: "R2", comment: "R2 is not met. Tried R2." },
  ]);
  expect(s.tasks("review").at(-1)).toMatchObject({
    requirements: [{ id: "R1" }, { id: "R2" }],
    proved_after_merge: ["R3: It shall do R3."],
  });
  expect(s.rows()).toEqual([
    `| **R1** It shall do R1. | #${a.issue.number} | \`src/a.ts\` | Review | Pass |`,
    `| **R2** It shall do R2. | #${b.issue.number} | \`src/b.ts\` | Review | Pass |`,
    `| **R3** It shall do R3. | #${a.issue.number} | \`src/a.ts\` | Probe | After the merge |`,
  ]);
  expect(childIssueBody(s.plan(), b)).toContain("### Requirements\n\n- **R2** It shall do R2.\n\n");
  expect(reviewView(b, b.review).closing).toContain("| R2 | Pass | Tried R2. |");
});

test("probes follow the spec as it is at the merge, and one that is missing waits for a person", () => {
  const live = (file) => rule("R3", { verify: "activation", probe: { file } });
  const s = underSpec([R1, R2, live("old.txt"), rule("R4", { verify: "activation" })]);
  s.run();
  s.jobs();
  s.bind([R1, R2, live("new.txt"), rule("R4", { verify: "activation" })]);
  s.run();
  expect(s.jobs()).toEqual([]);
  s.flow.merge(1, s.plan().planPulls[0].pull.number);
  s.run(() => s.plan().merged);
  expect(s.plan().probes).toMatchObject([
    { probe: { file: "new.txt" }, state: "pending" },
    { stop: { cause: "unprobed" } },
  ]);
  expect(s.plan().end).toBeUndefined();
});

test("a change of meaning stops only the review that it concerns", () => {
  const s = underSpec([R1, R2]);
  const reviewing = () => s.plan().children.map(({ job }) => job?.kind === "review" && job.runId);
  s.run(() => reviewing().filter(Boolean).length === 2);
  const [first] = reviewing();
  // Only R2 names the input whose bound moves.
  s.bind([R1, R2], 20);
  expect(reviewing()).toEqual([first, false]);
  s.jobs();
  s.run();
  expect(s.tasks("review").map(({ title, inputs }) => [title, inputs.amount.max])).toEqual([
    ["a", 10],
    ["b", 20],
    ["Add the files", 20],
  ]);
});

test("a landed child's changed requirement is judged on the plan PR, and fixed there", () => {
  const s = underSpec([R1, R2], {
    failing: ({ requirements, cycle }) =>
      requirements.flatMap(({ id, when }) => (when === "amount > 6" && cycle === 0 ? [id] : [])),
  });
  s.run();
  s.jobs();
  s.bind([R1, { ...R2, when: "amount > 6" }]);
  expect(s.plan().planPulls[0].announced).toBeUndefined();
  expect(s.rows()[1]).toMatch(/Not judged yet \|$/);
  s.run(() => s.plan().planPulls[0].review);
  expect(s.rows()[1]).toMatch(/\*\*Fail\*\* \|$/);
  s.run();
  expect(s.jobs()).toEqual(["review all", "implement all", "review all"]);
  expect(s.rows()[1]).toContain("`src/b.ts`, `src/fix.ts` | Review | Pass |");
  expect(s.plan().planPulls[0].announced).toBeDefined();
});

test("a requirement that an amendment adds gets a child", () => {
  const s = underSpec([R1, R2]);
  s.run();
  s.jobs();
  s.plan().mode = "spec";
  s.bind([R1, R2, rule("R3")]);
  s.run();
  expect(s.jobs()).toEqual(["plan Add the files", "implement c", "review c", "review all"]);
  expect(s.rows()[2]).toContain("`src/c.ts` | Review | Pass |");
});

test("with no plan PR, a merged child's changed requirement gets a new child", () => {
  const s = underSpec([R1, R2], { settings: { branch_model: "per-child" } });
  s.run();
  s.flow.merge(1, s.plan().children[1].pull.number);
  s.run();
  s.jobs();
  s.bind([R1, { ...R2, statement: "It shall do better." }]);
  s.run();
  expect(s.jobs()).toEqual(["plan Add the files", "implement c", "review all"]);
  expect(s.rows(s.plan().children[2])).toEqual([expect.stringMatching(/do better.*Pass \|$/)]);
});

test("a hundred wordy requirements all keep their rows", () => {
  const statement = "It shall | keep *every* [word] <b> ".repeat(30);
  const many = Array.from({ length: 100 }, (_, at) => rule(`R${at + 1}`, { statement }));
  const s = underSpec(many, { folder: "deep/".repeat(15) });
  s.run();
  expect(s.rows().filter((row) => row.endsWith("| Pass |"))).toHaveLength(100);
  expect(pullSection(s.plan(), s.plan().planPulls[0])).not.toContain("Cut short");
});

test("a final review's failure goes to the repository of the requirement's child", () => {
  const s = underSpec([R1, R2]);
  s.run();
  s.plan().children[1].repo = "acme/api";
  const failed = withFindings(
    verdict(s.tasks("review").at(-1), "refer-back", [], ["R1", "R2"]),
    [],
  );
  const { concerns } = addressFailures(s.plan(), s.plan().planPulls[0], failed);
  expect(concerns.map(({ repo }) => repo)).toEqual([undefined, "acme/api"]);
});
