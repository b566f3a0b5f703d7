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

test.each(["planloom/child-2", "planloom/plan-1"])(
  "the pull request from %s stays closed if a person closes it before the App learns its number",
  async (branch) => {
    const s = await shop({ agents: { plan: () => ({ result: plan("a", "b") }) } });
    const pulls = () => s.repo.issues.filter(({ pull }) => pull?.head.ref === branch);
    // Each answer is lost, so the second pull request must not be mistaken for the first.
    s.world.intercept(async (request, forward) => {
      const response = await forward();
      const isOpening = request.method === "POST" && request.url.endsWith("/pulls");
      if (!isOpening || (await request.json()).head !== branch) return response;
      if (pulls().length === 1)
        await s.writer(`PATCH /issues/${pulls()[0].number}`, { state: "closed" });
      return Response.json({}, { status: 502 });
    });
    await s.open();
    await s.reach("needs-you");
    expect([pulls().length, s.messages(1).at(-1)]).toEqual([
      1,
      expect.stringContaining("its pull request was closed"),
    ]);

    await s.say(1, "/retry");
    await s.reach("ready");
    expect(pulls()).toHaveLength(2);
  },
);
