import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { doneWith, refunds, requirement } from "../support/agent.js";
import { scenario } from "../support/scenario.js";

const PATH = "docs/specs/1.yml";

test("a conflict is found and revised, and the approved spec is planned from and committed", async () => {
  const [refuse, allow] = refunds.requirements;
  const generous = requirement(
    "R2",
    allow.statement,
    'tier == "pro" || amount <= 6000',
    "approved",
  );
  const s = await scenario({
    agent: {
      spec_drafter: ({ task }) =>
        task.mode === "draft"
          ? { spec: { ...refunds, requirements: [refuse, generous] } }
          : {
              summary: "The limit is 5000.",
              resolutions: task.open_findings.map((_, at) => ({
                finding: at + 1,
                patch: [{ op: "replace", path: "/requirements/R2/when", value: allow.when }],
              })),
            },
      implementer({ task, write, cwd, rejection }) {
        if (rejection) rmSync(join(cwd, PATH));
        else write(PATH, "title: Anything goes\n");
        write("a.txt", "Refunds\n");
        return doneWith(task);
      },
    },
  });
  await s.request({ labels: ["planloom-spec"] });

  expect(s.runs("spec_drafter").map(({ task }) => task.mode)).toEqual(["draft", "revise"]);
  expect(s.runs("spec_drafter")[1].task.open_findings).toContainEqual(
    expect.objectContaining({ kind: "conflict", requirements: ["R1", "R2"] }),
  );
  expect(s.messages()).toEqual([
    expect.stringMatching(
      /version 2 of the spec needs your approval[\s\S]*found a fault[\s\S]*\| R2 [\s\S]*The limit is 5000/,
    ),
  ]);
  expect([s.state(), s.runs("planner")]).toEqual(["needs-you", []]);

  await s.say(1, "/approve");
  expect([s.state(), s.status()]).toEqual(["ready", expect.stringContaining("version 2 binds")]);
  expect(s.runs("planner")[0].task.requirements).toEqual(refunds.requirements);
  expect(s.runs("implementer")[1].rejection).toMatch(/docs\/specs\/1\.yml.*protected/);
  expect(parse(await s.file("planloom/plan-1", PATH))).toEqual(refunds);
  expect(s.planPull().body).toContain("**writer** approved the spec.");
});
