import { expect, test } from "vitest";
import { plan } from "../support/agent.js";
import { shop } from "./shop.js";
import { usualAgents } from "./world/agents.js";

const result = {
  summary: "It lacks something.",
  outcome: "prerequisite",
  description: "A helper.",
  kind: "blocking",
};

test("an only child that has committed to the plan branch, and then needs a sibling, goes on from there", async () => {
  let detours = 0;
  const s = await shop({
    agents: {
      plan: ({ task }) => ({ result: plan(task.mode === "new" ? "a" : "helper") }),
      implement: (run) =>
        run.task.concerns.length > 0 && (detours += 1) === 1
          ? { result }
          : usualAgents.implement(run),
    },
  });
  await s.open();
  await s.until(() => s.paid("implement").length === 1);
  await s.say(1, "/refer-back Use a helper.");
  await s.reach("ready");
  expect(s.plan().children.map(({ title, end, inline }) => [title, end, inline])).toEqual([
    ["a", "landed", false],
    ["helper", "landed", false],
  ]);
});

test("under per-child, a plan is ready when all that is left waits for a person's merge", async () => {
  const s = await shop({
    settings: { branch_model: "per-child" },
    agents: {
      plan: ({ task }) => ({ result: task.mode === "new" ? plan("a", "b") : plan("helper") }),
      implement: (run) => (run.task.concerns.length > 0 ? { result } : usualAgents.implement(run)),
    },
  });
  await s.open();
  await s.reach("ready");
  await s.say(s.plan().children[0].issue.number, "/refer-back Use a helper.");
  await s.until(() => s.plan().children[2]?.announced);
  await s.reach("ready");
  expect(s.plan().children[0].end).toBeUndefined();
});
