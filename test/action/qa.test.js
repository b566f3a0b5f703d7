import { expect, test } from "vitest";
import { PLAYWRIGHT_MCP } from "../../action/qa/browser.ts";
import manifest from "../../package.json" with { type: "json" };
import { origin, runAction } from "../support/action.js";
import { SILENCE } from "../support/agent.js";
import { call, startModel, submit, toolCacheWithAgents } from "../support/model.js";
import { listener } from "../support/runner.js";
import { browserOf, CART_TEST, cartPage, QA, SHOP } from "../support/shop-app.js";

const PASSED = { status: "passed", observed: "As expected.", findings: [] };
const FAILED = { status: "failed", observed: "Not so.", findings: ["It is wrong."] };

async function runQa({ change = {}, qa, limits, engine, agent, model, sandbox = true, ...fields }) {
  const repository = origin();
  const base = repository.commit(SHOP);
  const commit = repository.commit({ "cart.html": cartPage("3"), ...change });
  const settings = { qa: { ...QA, ...qa }, ...(limits && { limits }), ...(engine && { engine }) };
  const job = { kind: "qa", commit, base, tests: [CART_TEST], last: false, settings, ...fields };
  const env = { RUNNER_TOOL_CACHE: toolCacheWithAgents() };
  return (await runAction(repository, job, agent, model, { sandbox, env })).artifact;
}

async function freePort() {
  const { server, port } = await listener();
  server.close();
  return port;
}

test("the browser's server is pinned to the version that these tests run", () => {
  expect(PLAYWRIGHT_MCP.version).toBe(manifest.devDependencies[PLAYWRIGHT_MCP.package]);
});

test.each(["claude", "codex", "gemini"])("%s reads the page in the browser", async (engine) => {
  const model = await startModel({
    qa_tester: [
      call("mcp__browser__browser_navigate", { url: QA.url }),
      call("mcp__browser__browser_snapshot", {}),
      submit(PASSED),
    ],
  });
  const { notes, failure } = await runQa({ engine, model });

  expect(failure).toBeUndefined();
  expect(JSON.stringify(model.requests("qa_tester")[2].toolResults[1])).toContain("Total: $0");
  expect(notes.qa.runs).toEqual([{ ...CART_TEST, result: PASSED }]);
});

test("with no sandbox, the browser still reaches only the app's ports", async () => {
  const [port, other, api] = [await freePort(), await listener(), await listener()];
  const seen = [];
  const { notes } = await runQa({
    sandbox: false,
    qa: { start: `node server.mjs ${port}`, url: `http://localhost:${port}`, ports: [api.port] },
    agent: {
      async qa_tester(run) {
        const use = await browserOf(run);
        const others = [other, api].map((one) => `http://127.0.0.1:${one.port}`);
        for (const url of [run.task.url, `${run.task.url}/away`, ...others]) {
          await use("browser_navigate", { url });
          seen.push(await use("browser_snapshot"));
        }
        await expect(use("browser_run_code_unsafe", { code: "" })).rejects.toThrow("no tool");
        return PASSED;
      },
    },
  });

  expect(notes.qa.runs).toHaveLength(1);
  expect(seen[0]).toContain("Tea shop");
  expect(seen.map((page) => page.includes("only the app"))).toEqual([false, true, true, false]);
  expect(other.urls()).toEqual([]);
  expect(api.urls()).toContain("/");
  await expect(fetch(`http://127.0.0.1:${port}`)).rejects.toThrow("fetch failed");
});

test.each([
  { when: "it fails again", again: FAILED, last: false, ran: ["b"] },
  { when: "it passes", again: PASSED, last: false, ran: ["b", "a"] },
  { when: "the round is the last", again: FAILED, last: true, ran: ["b", "a"] },
])("reruns what failed, and then $ran.length in all when $when", async ({ again, last, ran }) => {
  const { notes } = await runQa({
    last,
    tests: [
      { ...CART_TEST, id: "a", result: PASSED },
      { ...CART_TEST, id: "b", result: FAILED },
    ],
    agent: { qa_tester: ({ task }) => (task.test.id === "b" ? again : SILENCE) },
  });

  expect(notes.qa.runs.map(({ id }) => id)).toEqual(ran);
  // A silent tester leaves a gap, and not the pass of the round before.
  expect(notes.qa.runs.map(({ result }) => result)).toEqual(
    [again, undefined].slice(0, ran.length),
  );
});

test("takes up a round, and hands in its finished tests when the money runs out", async () => {
  const tests = ["a", "b", "c"].map((id) => ({ ...CART_TEST, id }));
  const { notes, failure, screenshots } = await runQa({
    tests,
    ran: [{ ...tests[0], result: FAILED }],
    limits: { usd_per_job: 1 },
    agent: { qa_tester: ({ spend }) => (spend(2), PASSED) },
  });

  expect(failure.cause).toBe("spend-limit");
  expect(notes.qa.runs).toEqual([{ ...tests[1], result: PASSED }]);
  expect(screenshots).toMatchObject([{ test: "b" }]);
});

test("an app that the change keeps from starting is the change's fault", async () => {
  const { notes, runs } = await runQa({ change: { "cart.html": null } });
  expect(notes.qa.start_failure).toMatch(/ENOENT[\s\S]*The command ended with 1/);
  expect(runs).toEqual([]);
});

test.each([
  [{ start: "sleep 60", ready_seconds: 0.3 }, "did not answer within 0.3 seconds"],
  [{ browser: "netscape" }, "The runner has no netscape"],
  [{ browser: "false" }, "The browser did not start"],
])("%j stops the job before any agent runs", async (qa, detail) => {
  const { failure, runs } = await runQa({ qa });
  expect(failure).toEqual({ cause: "qa-start", detail: expect.stringContaining(detail) });
  expect(runs).toEqual([]);
});
