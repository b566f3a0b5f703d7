// Runs one plan through the App, the Action and the playground, and sends back what happened when.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { getOneMessage, sendMessage } from "execa";
import { destination, pino } from "pino";
import { stringify } from "yaml";
import { meterApi } from "../../app/cli/api-meter.ts";
import { GITHUB_INTERVALS } from "../../app/cli/assemble-app.ts";
import { startLocalStack } from "../../app/cli/local-stack.ts";
import { itemsOf } from "../../app/flow/lookup.ts";
import { createRepo, seedFiles } from "../../app/playground/world/repos.ts";
import { planState } from "../../app/views/states.ts";
import { stopSummary } from "../../app/views/stops.ts";
import { SETTINGS_PATH } from "../../contracts/settings.ts";
import { clientFor } from "../support/person.js";
import { bareEnvironment, scratchFolder } from "./inputs.js";
import { timeJobs } from "./job-timer.js";
import { startSleepingAgent } from "./sleeping-agent.js";

const POLL_MS = 100;

const workload = await getOneMessage();
const { minuteMs, startUp = 0, ci = 0, settings, sandbox = false } = workload;
const startUpMs = startUp * minuteMs;
const agent = await startSleepingAgent(workload);
const { runStep, jobs } = timeJobs(startUpMs);
const seen = { landed: {} };

const stack = await startLocalStack({
  machine: {
    env: { ...bareEnvironment(), PLANLOOM_NO_SANDBOX: sandbox ? "" : "1" },
    toolCache: scratchFolder(),
    startUpMs,
    runStep,
  },
  log: pino({ level: "error" }, destination(2)),
  intervals: Object.fromEntries(
    Object.entries(GITHUB_INTERVALS).map(([name, ms]) => [name, (ms * minuteMs) / 60_000]),
  ),
  onPlan(plan) {
    if (plan.upkeep) return;
    seen.plan = plan;
    if (plan.children.length > 0) seen.approved ??= Date.now();
    for (const { title, end } of plan.children)
      if (end === "landed") seen.landed[title] ??= Date.now();
    if (planState(plan) === "ready") seen.ready ??= Date.now();
  },
});
try {
  const { hub } = stack.playground;
  const repo = await createRepo(hub, { slug: "acme/shop", defaultBranch: "main" });
  const account = hub.account("writer");
  repo.roles.set(account.login, "write");
  await seedFiles(repo, account, projectFiles(), "Start the shop");
  await stack.onboard(repo, { [SETTINGS_PATH]: projectFiles()[SETTINGS_PATH] });
  const calls = timeCalls();
  await clientFor(hub, repo, { account }).open();

  while (!seen.ready || stack.isBusy()) {
    assert.ifError(agent.errors[0]);
    const stopped = seen.plan && itemsOf(seen.plan).find(({ stop }) => stop);
    if (stopped) throw new Error(stopSummary(seen.plan, stopped, stopped.stop));
    await sleep(POLL_MS);
  }
  const files = await repo.git.run(["ls-tree", "--name-only", "planloom/plan-1"]);
  for (const { id } of workload.children) assert.ok(files.includes(`${id}.txt`), `${id} is lost`);

  const { approved, landed, ready } = seen;
  await sendMessage({ approved, landed, ready, calls, jobs: [...jobs.values()], naps: agent.naps });
} finally {
  await stack.stop();
  agent.stop();
}

function projectFiles() {
  const steps = [{ run: `sleep ${(ci * minuteMs) / 1000}` }];
  const workflow = { on: "pull_request", jobs: { test: { "runs-on": "ubuntu-latest", steps } } };
  const commands = { agent_command: agent.command, setup: "true", gate: "true" };
  return {
    [SETTINGS_PATH]: stringify({
      engine: "command",
      ...commands,
      sandbox: { ports: [agent.port] },
      ...settings,
    }),
    ...(ci > 0 && { ".github/workflows/ci.yml": stringify(workflow) }),
  };
}

/** The App's requests, each stamped when the playground next answers one. */
function timeCalls() {
  const calls = meterApi(stack);
  stack.playground.intercept(async (_request, forward) => {
    const response = await forward();
    for (const call of calls) call.at ??= Date.now();
    return response;
  });
  return calls;
}
