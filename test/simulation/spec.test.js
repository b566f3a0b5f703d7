import { expect, test } from "vitest";
import { child, plan, refunds, requirement } from "../support/agent.js";
import { shop } from "./shop.js";
import { usualAgents } from "./world/agents.js";
import { CLASH, draftSpec, NO_FAULT, reword } from "./world/specs.js";
import { MINUTE } from "./world/time.js";

const clashing = { ...refunds, requirements: [...refunds.requirements, CLASH] };
const modes = (s) => s.paid("spec").map(({ job }) => job.task.mode);
const titles = (s, kind) => s.paid(kind).map(({ job }) => job.task.title);
const suppressAll = ({ open_findings }) => ({
  resolutions: open_findings.map((_, at) => ({ finding: at + 1, suppress: "It is meant." })),
});

async function start(options) {
  const s = await shop(options);
  await s.open(s.writer, ["planloom-spec"]);
  const told = (words) => s.until(() => s.messages(1).at(-1)?.includes(words));
  const answer = async (command, words) => {
    const before = s.messages(1).length;
    await s.say(1, command);
    await s.until(() => s.messages(1).length > before);
    await told(words);
    return s.messages(1).at(-1);
  };
  return { ...s, told, answer };
}

test("an early /approve does not count, a suppressed conflict cannot be approved, and /retry revises again", async () => {
  let isStubborn = true;
  const s = await start({
    agents: {
      spec: (run) => ({
        result:
          isStubborn && run.task.mode === "revise"
            ? suppressAll(run.task)
            : draftSpec(run, clashing),
        notes: NO_FAULT,
      }),
    },
  });
  await s.answer("/approve", "The spec is not ready");
  await s.told("contradicts itself");
  expect(s.messages(1).at(-1)).toMatch(/Suppressed findings[\s\S]*It is meant/);
  expect(await s.answer("/approve", "Nothing was approved")).toContain("/replan <text>");

  isStubborn = false;
  await s.answer("/retry", "version 2 of the spec needs your approval");
  await s.pass(10 * MINUTE);
  expect([modes(s), s.paid("plan")]).toEqual([["draft", "revise", "revise"], []]);
  expect(s.status()).toContain("version 2 waits for `/approve`");
});

test("revisions end at their budget, and neither an undecided check nor a missing review is a pass", async () => {
  const s = await start({
    settings: { limits: { spec_revisions: 2 } },
    solver: async () => [{ kind: "unknown", requirements: [], explanation: "Out of time." }],
    agents: {
      spec: (run) => ({
        result:
          run.task.mode === "revise"
            ? { resolutions: [{ finding: 1, patch: reword("R1", `Try ${run.job.id}.`) }] }
            : draftSpec(run, refunds),
      }),
    },
  });
  await s.told("needs your approval");
  expect(modes(s)).toEqual(["draft", "revise", "revise"]);
  expect(s.messages(1).at(-1)).toMatch(
    /reviewer gave no result[\s\S]*Not decided[\s\S]*checked again/,
  );
  expect(s.plan().spec.versions.map(({ parent }) => parent)).toEqual([undefined, 1, 2]);
});

test("a suppression lasts until its requirement changes, and a bad patch leaves the version standing", async () => {
  const redundant = { kind: "redundant", requirements: ["R2"], explanation: "R2 adds nothing." };
  let isBroken = true;
  const s = await start({
    solver: async () => [redundant],
    agents: {
      spec(run) {
        const { mode, spec, directions } = run.task;
        if (mode === "revise" && isBroken)
          return { result: { resolutions: [{ finding: 1, patch: reword("R7", "No such.") }] } };
        const reworded = (one) =>
          directions.at(-1).text === one.id ? { ...one, statement: `New ${one.id}.` } : one;
        const result =
          mode === "amend"
            ? { spec: { ...spec, requirements: spec.requirements.map(reworded) } }
            : draftSpec(run, refunds);
        return { result, notes: NO_FAULT };
      },
    },
  });
  await s.told("/requirements/R7");
  expect(s.plan().spec.versions).toHaveLength(1);
  isBroken = false;
  await s.answer("/retry", "version 1 of the spec needs");
  expect(await s.answer("/replan R1", "version 2 of the spec needs")).toMatch(
    /Suppressed findings[\s\S]*Changes since version 1/,
  );
  await s.answer("/replan R2", "version 3 of the spec needs");
  expect(modes(s)).toEqual(["draft", "revise", "revise", "amend", "amend", "revise"]);
});

test("/add amends the spec, which is approved again and committed again", async () => {
  const s = await start({
    agents: {
      plan: (run) => (run.task.mode === "add" ? { result: plan("c") } : usualAgents.plan(run)),
    },
  });
  await s.told("version 1 of the spec needs");
  await s.say(1, "/approve");
  await s.reach("ready");
  await s.answer("/planloom allow docs", "nothing was allowed");
  await s.answer("/add and credits", "version 2 of the spec needs");
  expect([s.plan().spec.binding.version, s.paid("plan").length]).toEqual([1, 1]);
  await s.say(1, "/approve");
  await s.reach("ready");
  const { git } = s.repo;
  expect(git.text(git.files("planloom/plan-1").get("docs/specs/1.yml"))).toMatch(
    /version 2[\s\S]*Refunds and credits/,
  );
  expect(s.plan().children.map(({ end }) => end)).toEqual(["landed", "landed", "landed"]);
});

/** Child b finds fault with R2, once a has landed. */
async function withDefect(patch, settings) {
  let reports = 0;
  const defect = {
    outcome: "spec_defect",
    summary: "Stuck.",
    requirements: ["R2"],
    evidence: "It cannot hold.",
  };
  const s = await start({
    settings: { stacking: false, ...settings },
    agents: {
      spec: (run) =>
        run.task.mode === "scoped" ? { result: { patch }, notes: NO_FAULT } : usualAgents.spec(run),
      plan: ({ task }) => ({
        result:
          task.mode === "add"
            ? plan(child("c", { verifies: ["R3"] }))
            : plan(
                child("a", { verifies: ["R1"] }),
                child("b", { verifies: ["R2"], depends_on: ["a"] }),
              ),
      }),
      implement: (run) =>
        run.task.title === "b" && (reports += 1) === 1
          ? { result: defect }
          : usualAgents.implement(run),
    },
  });
  await s.told("version 1 of the spec needs");
  await s.say(1, "/approve");
  return s;
}

test("an amendment within the cited requirements binds at once, and other children are left alone", async () => {
  const s = await withDefect(reword("R2", "Mended."));
  await s.reach("ready");
  expect(s.messages(1)[1]).toMatch(
    /version 2 of the spec now binds[\s\S]*It cannot hold[\s\S]*In version 1[\s\S]*Mended/,
  );
  expect(s.paid("implement").at(-1).job.task.requirements).toMatchObject([
    { statement: "Mended." },
  ]);
  expect(titles(s, "review")).toEqual(["a", "b", "Add the files"]);
});

test.each([
  [
    "adds a requirement",
    [
      {
        op: "add",
        path: "/requirements/-",
        value: requirement("R3", "More.", "amount == 0", "approved"),
      },
    ],
    ["R3"],
  ],
  ["changes another", [...reword("R1", "Other."), ...reword("R2", "Mended.")], ["R2"]],
  ["drops the cited one", [{ op: "remove", path: "/requirements/R2" }], []],
])("an amendment that %s waits for approval", async (_what, patch, ids) => {
  const s = await withDefect(patch);
  await s.told("version 2 of the spec needs");
  await s.pass(10 * MINUTE);
  expect([s.plan().spec.binding.version, titles(s, "implement")]).toEqual([1, ["a", "b"]]);
  await s.say(1, "/approve");
  await s.reach("ready");
  expect(
    s
      .paid("implement")
      .at(-1)
      .job.task.requirements.map(({ id }) => id),
  ).toEqual(ids);
});

test("a defect that the drafter does not see goes to a person", async () => {
  const s = await withDefect([]);
  await s.told("the spec's drafter changed nothing");
  await s.say(1, "/retry");
  await s.reach("ready");
  expect(s.plan().spec.versions).toHaveLength(1);
});

test("under per-child, one pull request at a time carries the spec", async () => {
  const s = await withDefect(reword("R2", "Mended."), { branch_model: "per-child", merge: "auto" });
  await s.until(() => s.plan().end);
  const { git } = s.repo;
  expect(s.plan().children.map(({ specVersion }) => specVersion)).toEqual([1, 2]);
  expect(git.text(git.files("main").get("docs/specs/1.yml"))).toContain("Mended.");
});
