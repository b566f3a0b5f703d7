import { setTimeout as sleep } from "node:timers/promises";
import { execa, execaNode } from "execa";
import { bareEnvironment, scratchFolder } from "./inputs.js";

const SANDCASTLE = "@ai-hero/sandcastle@0.13.0";
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;
/** Between two starts, so that no two runs boot together. */
const GAP_MINUTES = 0.7;
/** A run that takes this much more than twice its expected time is stuck. */
const SPARE_MS = 600_000;

/** Runs everything within about the time of the longest run, with starts spread over that time. */
export async function runSideBySide(runs, minuteMs) {
  const isPeer = (run) => run.case === "sandcastle";
  const installedIn = runs.some(isPeer) ? await installSandcastle() : undefined;
  const longestFirst = runs.toSorted((a, b) => b.about - a.about);
  const results = await Promise.all(
    runs.map(async (run) => {
      const rank = longestFirst.indexOf(run);
      const slack = longestFirst[0].about - run.about;
      await sleep(Math.max(rank * GAP_MINUTES, slack * ((rank * GOLDEN_RATIO) % 1)) * minuteMs);
      const script = isPeer(run) ? "sandcastle-run.js" : "plan-run.js";
      return runApart(script, { ...run, minuteMs, installedIn });
    }),
  );
  return results.flat();
}

/** Gives a run its own process. One that fails is reported and left out, and the rest go on. */
export async function runApart(script, run) {
  const { failed, message, ipcOutput } = await execaNode(new URL(script, import.meta.url), {
    ipcInput: run,
    extendEnv: false,
    env: { ...bareEnvironment(), TEST_POSTGRES_URL: process.env.TEST_POSTGRES_URL },
    timeout: 2 * run.about * run.minuteMs + SPARE_MS,
    reject: false,
  });
  console.error(`${run.name}, ${run.variant}: ${failed ? message : "done"}`);
  if (failed) process.exitCode = 1;
  return failed ? [] : [{ ...run, ...ipcOutput[0] }];
}

async function installSandcastle() {
  const cwd = scratchFolder();
  await execa("npm", ["install", "--prefix", cwd, "--ignore-scripts", "--no-audit", SANDCASTLE], {
    cwd,
  });
  return cwd;
}
