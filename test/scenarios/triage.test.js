import { expect, test } from "vitest";
import { SILENCE, triaged } from "../support/agent.js";
import { scenario } from "../support/scenario.js";

test("one job runs the triager, drops the row that it never mends, and runs the investigator", async () => {
  const issue = { title: "The implementer submits nothing", body: "Its tool is missing." };
  const s = await scenario({
    settings: { stewardship: { recognizer: false, steward: false } },
    agent: {
      implementer: ({ task }) => (task.answers.length === 0 ? SILENCE : undefined),
      triager: () => ({
        actions: [
          ...triaged("requeue", { evidence: ["invented"] }).actions,
          ...triaged("propose_amendment", { confidence: "low", args: { text: "Less." } }).actions,
        ],
      }),
      wedge_investigator: () => ({
        root_cause: "It cannot find its tool.",
        recovery: "Tell it where that is.",
        structural: true,
        evidence: ["stop"],
        issue,
      }),
    },
  });
  await s.request();

  expect(s.runs("triager")[1].rejection).toContain("actions[0].evidence: cites what is not in");
  expect(s.runs("wedge_investigator")[0].task.tried).toEqual([
    expect.stringContaining("propose_amendment"),
  ]);
  expect(s.messages()).toEqual([
    expect.stringMatching(
      /no valid result[^]*cannot find its tool[^]*\*\*A\.\*\* The triager proposes to amend/,
    ),
  ]);
  expect(s.repo.issues.filter(({ title }) => title === issue.title)).toHaveLength(1);

  await s.say(1, "/answer 1 It is in bin/.");
  expect(s.state()).toContain("ready");
});
