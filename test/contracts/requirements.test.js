import { expect, test } from "vitest";
import { mergeFindings, secondOpinionFindings } from "../../action/review/findings.ts";
import { withFindings } from "../../contracts/panel.ts";
import { implementer } from "../../contracts/roles/implementer/contract.ts";
import { planReviewer } from "../../contracts/roles/plan_reviewer/contract.ts";
import { planner } from "../../contracts/roles/planner/contract.ts";
import { reviewer } from "../../contracts/roles/reviewer/contract.ts";
import { validate } from "../../contracts/validate.ts";
import { child, done, plan, verdict } from "../support/agent.js";

// oxlint-disable-next-line unicorn/no-thenable -- the format's own name
const requirements = ["R1", "R2"].map((id) => ({ id, statement: "It shall.", then: "ok" }));
const file = { mode: "100644", sha: "1".repeat(40) };
const checkout = {
  paths: new Set(["old.ts", "gone.ts"]),
  change: [
    { path: "new.ts", before: null, after: file },
    { path: "gone.ts", before: file, after: null },
  ],
};

function rejections(role, result, task = {}) {
  const checked = validate(role, result, role.task.parse({ requirements, ...task }), checkout);
  return checked.ok ? [] : checked.findings.map(({ field, problem }) => `${field}: ${problem}`);
}

const saying = (...starts) => starts.map((start) => expect.stringContaining(start));

test("a plan gives every requirement to a child, and names no other", () => {
  const proposal = plan(child("a", { verifies: ["R1.a", "R9"], points: 21 }));
  expect(rejections(planner, proposal)).toEqual(
    saying("points", "children[0].verifies: names R9", "no child verifies the requirement R2"),
  );
  const edited = { decision: "approve", summary: "Sound.", edited_plan: plan("a") };
  expect(rejections(planReviewer, edited)).toEqual(saying("requirement R1", "requirement R2"));
});

test("a replan keeps only what landed children verify, and an addition keeps it all", () => {
  const current_children = [
    { ...child("a", { verifies: ["R1", "R7"] }), landed: true },
    { ...child("b", { verifies: ["R2"] }), landed: false },
  ];
  expect(rejections(planner, plan("c"), { mode: "add", current_children })).toEqual([]);
  expect(rejections(planner, plan("c"), { mode: "replan", current_children })).toEqual(
    saying("requirement R2"),
  );
});

test("a trace covers exactly the child's requirements, with files that exist", () => {
  const traced = (trace, task) => rejections(implementer, { ...done, trace }, task);
  expect(traced({ R1: { files: "./new.ts" }, "R2.b": { files: ["old.ts"] } })).toEqual([]);
  expect(rejections(implementer, done)).toEqual(saying("trace: needs an entry for R1, R2"));
  expect(traced({ R1: { files: ["gone.ts", "never.ts"] }, R3: { files: ["new.ts"] } })).toEqual(
    saying("entry for R2", "gone.ts does not exist", "never.ts does not exist", "names R3"),
  );
  expect(traced({ R2: { files: ["new.ts"] } }, { whole_plan: true })).toEqual([]);
});

test("a spec defect needs a spec, and requirements that are in it", () => {
  const defect = { ...done, outcome: "spec_defect", requirements: ["R2"], evidence: "At 0." };
  expect(rejections(implementer, defect)).toEqual([]);
  expect(rejections(implementer, { ...defect, requirements: ["R3"] })).toEqual(saying("names R3"));
  expect(rejections(implementer, defect, { requirements: undefined })).toEqual(
    saying("has no requirements"),
  );
});

test("a verdict rules on exactly the requirements, and cannot merge beside a failure", () => {
  const task = { requirements, acceptance_criteria: ["It adds"] };
  const pass = { verdict: "PASS", rationale: "Tried it." };
  const merge = (per_requirement) => ({ decision: "merge", rationale: "Fine.", per_requirement });
  expect(rejections(reviewer, merge({ R1: pass, R2: pass }), task)).toEqual([]);
  expect(rejections(reviewer, merge({ R1: pass, R3: pass }), task)).toEqual(
    saying("needs an entry for R2", "names R3"),
  );
  expect(rejections(reviewer, verdict(task, "merge", [], ["R2"]))).toEqual(saying("decision"));
  expect(rejections(reviewer, verdict(task, "refer-back", [], ["R2"]))).toEqual([]);
});

test("each failure becomes one concern, from the reviewer or from the second opinion", () => {
  const task = reviewer.task.parse({ requirements });
  const own = { severity: "blocker", comment: "Off by one.", requirement: "R1" };
  const whole = withFindings(verdict(task, "refer-back", [own], ["R1", "R2"]), []);
  expect(whole.concerns).toEqual([
    own,
    { severity: "major", comment: "R2 is not met. Tried R2.", requirement: "R2" },
  ]);
  expect(withFindings(whole, [])).toEqual(whole);

  const second = { result: verdict(task, "refer-back", [], ["R1", "R2"]) };
  const findings = mergeFindings(secondOpinionFindings(second, task));
  expect(withFindings(verdict(task, "merge"), findings)).toMatchObject({
    decision: "refer-back",
    concerns: [{ requirement: "R1" }, { requirement: "R2" }],
  });
});
