import { expect, test } from "vitest";
import { plan, verdict } from "../support/agent.js";
import { shop } from "./shop.js";
import { usualAgents } from "./world/agents.js";

const WHOLE = {
  reports: [{ name: "correctness" }, { name: "second_opinion" }],
  findings: [],
  unread: [],
  summarised: [],
};

/** The first review says `merge` beside this panel. */
function shopWith(panel) {
  let reviews = 0;
  return shop({
    settings: { phases: {} },
    agents: {
      plan: () => ({ result: plan("a") }),
      review: (run) =>
        (reviews += 1) === 1
          ? { result: verdict(run.task, "merge"), notes: { panel } }
          : usualAgents.review(run),
    },
  });
}

test.each([
  ["no panel", undefined, "no report from `panel`"],
  ["no lens", { ...WHOLE, reports: [{ name: "second_opinion" }] }, "no report from `panel`"],
  ["no second opinion", { ...WHOLE, reports: [{ name: "correctness" }] }, "Coverage: 1/2"],
  ["an unread file", { ...WHOLE, unread: ["big.txt"] }, "**Not read:** `big.txt`"],
])("an artifact with %s approves nothing, and /retry reviews again", async (_, panel, said) => {
  const s = await shopWith(panel);
  await s.open();
  await s.reach("needs-you");
  await s.say(1, "/retry");
  await s.reach("ready");
  expect([s.messages(1)[0], s.paid("review").length]).toEqual([expect.stringContaining(said), 2]);
});

test("the App refers back a merge that comes with a blocker that was not refuted", async () => {
  const found = { severity: "blocker", sources: ["correctness"] };
  const findings = [
    { ...found, comment: "Rows are lost.", standing: "unverified" },
    { ...found, comment: "A false alarm.", standing: "refuted" },
  ];
  const s = await shopWith({ ...WHOLE, findings, summarised: ["yarn.lock"] });
  await s.open();
  await s.reach("ready");
  expect(s.paid("implement")[1].job.task.concerns).toMatchObject([{ comment: "Rows are lost." }]);
  expect(s.pullFrom("planloom/plan-1").pull.reviews[0].body).toMatch(
    /1 finding refuted[^]*`yarn.lock`[^]*\*\*Blocker, unverified:\*\* Rows are lost/,
  );
});
