import { expect, test } from "vitest";
import { checkedSpecNotes } from "../../app/effects/spec-notes.ts";
import { specDrafter } from "../../contracts/roles/spec_drafter/contract.ts";
import { origin, runAction } from "../support/action.js";
import { refunds, SILENCE } from "../support/agent.js";

function draft(task, scripts, dedupe = false) {
  const repository = origin();
  const job = { kind: "spec", commit: repository.commit({ a: "a" }), task, dedupe };
  return runAction(repository, job, scripts);
}

const rolesOf = (runs) => runs.map(({ role }) => role);
const gap = { kind: "gap", requirements: [], explanation: "Nothing speaks to it." };

test("the drafter corrects its patch, and a fresh reviewer gets the outcome", async () => {
  const { artifact, runs } = await draft(
    { mode: "revise", spec: refunds, open_findings: [gap, gap] },
    {
      spec_drafter({ nth, write }) {
        write("a", "edited");
        const patch = [{ op: "remove", path: `/requirements/${nth === 1 ? "R9" : "R2"}` }];
        return {
          resolutions: [
            { finding: 1, patch },
            { finding: 2, suppress: "Either will do." },
          ],
        };
      },
      spec_reviewer: ({ read }) => ({ coherent: read("a") === "a" }),
    },
  );

  expect(rolesOf(runs)).toEqual(["spec_drafter", "spec_drafter", "spec_reviewer"]);
  expect(runs[0].prompt).toContain("2:\n  kind: gap");
  expect(runs[1].rejection).toContain("resolutions[0].patch[0]: cannot remove /requirements/R9");
  expect(runs[2].task.spec.requirements).toEqual([refunds.requirements[0]]);
  expect(runs[2].task.suppressed).toEqual([{ ...gap, reason: "Either will do." }]);
  expect(artifact.notes.spec_review).toEqual({ coherent: true, findings: [] });
  expect(artifact.change ?? []).toEqual([]);
});

test("a silent reviewer leaves the draft and a gap", async () => {
  const { artifact } = await draft({}, { spec_reviewer: () => SILENCE });
  expect([artifact.result, artifact.notes]).toEqual([
    { spec: refunds },
    { gaps: ["spec_reviewer"] },
  ]);
});

test("a draft outlasts the job's money", async () => {
  const { artifact, runs } = await draft(
    {},
    { spec_drafter: ({ spend }) => (spend(1000), { spec: refunds }) },
  );
  expect([artifact.result, artifact.notes, artifact.failure, rolesOf(runs)]).toEqual([
    { spec: refunds },
    { gaps: ["spec_reviewer"] },
    undefined,
    ["spec_drafter"],
  ]);
});

test.each([
  ["a question", {}, { question: { text: "Which?", options: [] } }],
  ["an empty amendment", { mode: "scoped", spec: refunds }, { patch: [] }],
])("%s needs no review", async (_what, task, result) => {
  const { artifact, runs } = await draft(task, { spec_drafter: () => result });
  expect([artifact.result, rolesOf(runs)]).toEqual([result, ["spec_drafter"]]);
});

test("nothing is drafted for work that is in flight", async () => {
  const duplicates = [{ issue: 4, overlap: "Refunds." }];
  const scripts = { dedupe: () => ({ duplicates }) };
  const { artifact, runs } = await draft({ open_work: [{ issue: 4 }] }, scripts, true);
  expect([artifact.notes, rolesOf(runs)]).toEqual([{ duplicates }, ["dedupe"]]);
});

test("the App takes no review that is absent, unfit or of nothing for a pass", () => {
  const job = { task: specDrafter.task.parse({}) };
  const vet = (result, spec_review) => checkedSpecNotes(job, result, { spec_review });

  expect(vet({ spec: refunds })).toEqual({ gaps: ["spec_reviewer"] });
  expect(vet(undefined, { coherent: true, findings: [] })).toEqual({});
  expect(() => vet({ spec: refunds }, { coherent: false, findings: [] })).toThrow("coherence");
});
