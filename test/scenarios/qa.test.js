import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { done } from "../support/agent.js";
import { toolCacheWithAgents } from "../support/model.js";
import { scenario } from "../support/scenario.js";
import { CART_TEST, cartPage, QA, SHOP, testCart } from "../support/shop-app.js";

test("a tester finds a planted bug in Chromium, and passes the fix", async () => {
  const s = await scenario({
    bundled: true,
    sandbox: true,
    toolCache: toolCacheWithAgents(),
    // Every sandboxed job, and both rounds in Chromium, fall within one wait.
    waitMs: 280_000,
    files: SHOP,
    settings: {
      qa: QA,
      phases: {
        plan_review: false,
        discovery: false,
        panel: false,
        second_opinion: false,
        qa: true,
      },
    },
    agent: {
      implementer({ task, write }) {
        const isTold = task.concerns.length > 0;
        write("a.txt", "a\n");
        write("cart.html", cartPage(isTold ? "Number(tea.value)" : "tea.value"));
        const replies = isTold ? [{ concern: 1, body: "Adds numbers.", resolved: true }] : [];
        return { ...done, replies };
      },
      qa_planner: () => ({ tests: [CART_TEST] }),
      qa_tester: testCart,
    },
  });
  await s.request({ body: "## Done when\n\n- The cart shows its total\n" });

  expect(s.messages()).toEqual([expect.stringContaining("ready for you to merge")]);
  expect(s.runs("implementer")[1].task.concerns).toEqual([
    {
      source: "qa",
      severity: "major",
      comment: 'The browser test "two-teas" failed. Two teas cost $033.',
      evidence: expect.stringContaining("Expected: The total reads $6.\nObserved: Total: $033"),
    },
  ]);
  expect(s.runs("qa_planner")).toHaveLength(1);
  expect(s.runs("reviewer").at(-1).task.qa).toMatchObject([{ result: { status: "passed" } }]);

  const { body } = s.planPull().pull.reviews.at(-1);
  expect(body).toContain("1 passed. Coverage: 1/1. Round 2 of at most 3");
  const [, commit, path] = /\/acme\/shop\/blob\/(\w{40})\/(\d+\.png)\)/.exec(body);
  const png = execFileSync("git", ["-C", s.repo.git.path, "show", `${commit}:${path}`]);
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", 1280]);
  expect(await s.file("planloom/plan-1", path)).toBeUndefined();
}, 300_000);
