import { basename, dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { readCases } from "../../../app/cli/eval/cases.ts";
import { score } from "../../../app/cli/eval/score.ts";
import { referBack, SILENCE, startAgent, verdict } from "../../support/agent.js";
import { agentOptions, planloom } from "../../support/cli.js";
import { folderWith } from "../../support/folders.js";

const REVIEWER_ONLY = { discovery: false, panel: false, second_opinion: false };
const ROUNDING = { file: "src/export.js", line: 10 };

function configured(settings) {
  return { cwd: folderWith({ ".github/planloom.yml": stringify(settings) }) };
}

test("the whole pipeline is scored, and the user's own commands stay out of it", async () => {
  const options = await agentOptions(
    {
      reviewer({ task, spend }) {
        if (task.second_opinion)
          return /catalogue/.test(task.title) ? referBack(task, "Short.", ROUNDING) : undefined;
        spend(0.25);
        return /Sort/.test(task.title) ? referBack(task, "Injection.") : undefined;
      },
      reviewer_discovery: ({ task }) => (/Ship/.test(task.title) ? SILENCE : undefined),
      lens: ({ task }) => (/Ship/.test(task.title) ? SILENCE : undefined),
    },
    { setup: "exit 1", gate: "exit 1" },
  );
  const names = ["last-page", "built-query", "wrong-total"];
  const run = await planloom(["eval", "--json", ...options, "--case", ...names]);

  expect(JSON.parse(run.stdout)).toMatchObject({
    ok: false,
    defects: 2,
    caught: 1,
    missed: 0,
    controls: 1,
    false_alarms: 1,
    gaps: 1,
    usd: 0.75,
    cases: [
      { outcome: "caught", concerns: [{ ...ROUNDING, at_defect: true }], gaps: [], usd: 0.25 },
      { outcome: "false-alarm", decision: "refer-back" },
      {
        outcome: "gap",
        gaps: expect.arrayContaining([
          "reviewer_discovery gave no result.",
          expect.stringMatching(/^correctness/),
        ]),
      },
    ],
  });
  expect(run.stderr).toMatch(/^Reviewing 3 cases.*\$30\.00 in all[\s\S]*--case wrong-total$/);
  expect(run.exitCode).toBe(1);
});

test("a miss is a result; a crash and a case that the cap cuts off are gaps", async () => {
  const options = await agentOptions(
    { reviewer: ({ task, spend }) => (/Sort/.test(task.title) ? SILENCE : spend(2)) },
    { phases: REVIEWER_ONLY, limits: { usd_per_plan: 2 } },
  );
  const names = "built-query, Last-Page,stale-unit";
  const { stdout, exitCode } = await planloom(["eval", ...options, "--case", names]);

  expect(stdout).toMatch(/^built-query +control +gap .*\n +Gap: .*result/);
  expect(stdout).toMatch(/^last-page +correctness +missed +\$2\.00$/m);
  expect(stdout).toMatch(/^stale-unit .* gap .*\n.*\n +Gap: Not run, because limits.usd_per_plan/m);
  expect(stdout).toMatch(/0 of 2, 1 missed\n.*0 of 1 control, 0 clean\nGaps: +2 cases/);
  expect(exitCode).toBe(1);
});

test("the sandbox hides the answers, even where Planloom is installed in a readable place", async () => {
  const agent = await startAgent({});
  onTestFinished(agent.stop);
  const root = join(import.meta.dirname, "../../..");
  const { exitCode, stdout } = await planloom(
    ["eval", "--case", "merged-tests"],
    configured({
      engine: "command",
      agent_command: `export SEEN="$(cd ${dirname(root)} && find ${basename(root)} -name 'merged-tests*' && echo looked)"; ${agent.command}`,
      sandbox: { ports: [agent.port], readable: dirname(root) },
      phases: REVIEWER_ONLY,
    }),
  );

  expect(stdout).toMatch(/^merged-tests +control +clean/);
  expect(exitCode).toBe(0);
  const [{ env, prompt }] = agent.runs;
  expect(env.SEEN).toBe("looked");
  expect(prompt).not.toMatch(/merged-tests|Four tests/);
});

test.each([
  [[], {}, "reviewer runs on claude, which needs a key. Set ANTHROPIC_API_KEY or"],
  [
    [],
    { engine: "command", agent_command: "true", roles: { second_opinion: { engine: "codex" } } },
    "second_opinion runs on codex, which needs a key. Set OPENAI_API_KEY.",
  ],
  [["--case", "last"], {}, 'there is no case "last". The cases are: built-query,'],
  [[], { engine: "clod" }, "line 1: engine"],
])("%j with %j is refused at once", async (args, settings, message) => {
  const run = await planloom(["eval", "--json", ...args], configured(settings));
  expect(run).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test.each([
  [{ line: 8 }, "caught"],
  [{ line: 12 }, "caught"],
  [{ line: 7 }, "missed"],
  [{ line: 13 }, "missed"],
  [{ line: undefined }, "missed"],
  [{ file: "src/store.js" }, "missed"],
  [{ severity: "minor" }, "missed"],
])("a concern with %j is %s", async (fields, outcome) => {
  const [lastPage] = await readCases(["last-page"]);
  const concerns = [{ severity: "major", comment: "Short.", ...ROUNDING, ...fields }];
  const reviewed = verdict({ acceptance_criteria: [] }, "refer-back", concerns);
  expect(score(lastPage, { verdict: reviewed, spent: { usd: 0 } }).outcome).toBe(outcome);
});
