import { expect, test } from "vitest";
import { origin, runAction } from "../support/action.js";
import { doneWith, verdict } from "../support/agent.js";

// oxlint-disable-next-line unicorn/no-thenable -- the format's own name
const requirements = ["R1", "R2"].map((id) => ({ id, statement: "It shall.", then: "ok" }));

test("an implementer corrects a trace that names a file which is not in the checkout", async () => {
  const repository = origin();
  const commit = repository.commit({ "old.txt": "old\n" });
  const { artifact, runs } = await runAction(
    repository,
    { kind: "implement", commit, base: commit, discover: false, task: { requirements } },
    {
      implementer({ task, write, rejection }) {
        write("new.txt", "new\n");
        return doneWith(task, ["old.txt", rejection ? "new.txt" : "nowhere.txt"]);
      },
    },
  );
  expect(runs.at(-1).rejection).toContain("nowhere.txt does not exist");
  expect(artifact.result.trace[1]).toEqual({ requirement: "R2", files: ["old.txt", "new.txt"] });
});

test("a requirement that only the second opinion fails meets the skeptics, and stops the merge", async () => {
  const repository = origin();
  const base = repository.commit({ "a.txt": "old\n" });
  const commit = repository.commit({ "a.txt": "new\n" });
  const { artifact } = await runAction(
    repository,
    { kind: "review", commit, base, task: { requirements, final: true } },
    {
      reviewer: ({ task }) =>
        task.second_opinion ? verdict(task, "refer-back", [], ["R2"]) : undefined,
    },
  );
  expect(artifact.notes.panel.findings).toMatchObject([{ requirement: "R2", standing: "upheld" }]);
  expect(artifact.result).toMatchObject({
    decision: "refer-back",
    concerns: [{ requirement: "R2", comment: "R2 is not met. Tried R2." }],
  });
});
