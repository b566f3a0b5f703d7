import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { startAgent, withPort } from "../support/agent.js";
import { runLoneJob } from "../support/lone-job.js";
import { median, millisecondsOf, printTable, repeat, sum } from "./figures.js";
import { bareEnvironment, range, repositoryOf, scratchFolder } from "./inputs.js";

const RUNS = 3;

/** In plan-minutes. */
const LENSES = { correctness: 5, security: 4, tests: 4, architecture: 3, docs: 2 };
const LATER = { skeptic: 1, reviewer: 2, second_opinion: 2 };
const DISCOVERY = 2;

/** A final review's whole job, from its fetch to its result, with agents that sleep. */
export async function benchPanel(minuteMs) {
  const change = await largeChange();
  const slowest = Math.max(...Object.values(LENSES)) * minuteMs;
  const later = sum(Object.values(LATER)) * minuteMs;
  const rows = [];
  for (const sandbox of [false, true]) {
    const ms = median(await repeat(RUNS, () => timeReview(change, minuteMs, sandbox)));
    rows.push({
      Sandbox: sandbox ? "On" : "Off",
      "Job (s)": (ms / 1000).toFixed(1),
      "Slowest lens (s)": slowest / 1000,
      "Later phases (s)": later / 1000,
      "Job ÷ both": (ms / (slowest + later)).toFixed(2),
      "Job less later phases ÷ slowest lens": ((ms - later) / slowest).toFixed(2),
    });
  }
  printTable(`A five-lens review, median of ${RUNS}`, rows);
}

async function timeReview({ origin, base, commit }, minuteMs, sandbox) {
  const after = (minutes, result) => sleep(minutes * minuteMs, result);
  const findings = [{ severity: "major", file: "added.ts", line: 1, comment: "Off by one." }];
  const agent = await startAgent({
    reviewer_discovery: () => after(DISCOVERY),
    lens: ({ task }) => after(LENSES[task.lens], { findings }),
    skeptic: () =>
      after(LATER.skeptic, { real: false, confidence: "high", evidence: "It is not." }),
    reviewer: ({ task }) => after(task.second_opinion ? LATER.second_opinion : LATER.reviewer),
  });
  const settings = {
    engine: "command",
    agent_command: agent.command,
    sandbox: withPort({}, agent.port),
  };
  const job = { kind: "review", base, commit, settings, task: { final: true } };
  return millisecondsOf(async () => {
    const env = { PLANLOOM_NO_SANDBOX: sandbox ? "" : "1" };
    const { failure, notes } = await runLoneJob(origin, scratchFolder(), job, env);
    const reported = notes.panel?.reports.filter(({ gap }) => !gap).map(({ name }) => name);
    if (String(reported) !== String([...Object.keys(LENSES), "second_opinion"]))
      throw new Error(`The panel did not run in full: ${JSON.stringify(failure ?? notes)}`);
  }).finally(agent.stop);
}

/** Large enough to bring all five lenses. */
async function largeChange() {
  const origin = await repositoryOf(200);
  const options = { cwd: origin, extendEnv: false, env: bareEnvironment() };
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@localhost"];
  const git = async (...args) => (await execa("git", [...identity, ...args], options)).stdout;
  await git("reset", "--hard");
  writeFileSync(
    join(origin, "added.ts"),
    range(300, (at) => `export const v${at} = ${at};\n`).join(""),
  );
  await git("add", "--all");
  await git("commit", "--message", "Add values");
  return { origin, base: await git("rev-parse", "HEAD~"), commit: await git("rev-parse", "HEAD") };
}
