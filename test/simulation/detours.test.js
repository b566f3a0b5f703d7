import { expect, test } from "vitest";
import { plan } from "../support/agent.js";
import { shop } from "./shop.js";
import { usualAgents } from "./world/agents.js";

test("an only child that has committed to the plan branch, and then needs a sibling, goes on from there", async () => {
  const result = {
    summary: "It lacks something.",
    outcome: "prerequisite",
    description: "A helper.",
    kind: "blocking",
  };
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
