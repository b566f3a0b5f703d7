import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { artifactSchema } from "../../contracts/artifact.ts";
import { STEERING_FILE, steeringRef } from "../../contracts/steering.ts";
import { startAgent, withPort } from "./agent.js";
import { folderWith } from "./folders.js";
import { runLoneJob } from "./lone-job.js";
import { KEYS, toolCacheWithAgents } from "./model.js";

/** A real repository to run the Action against, with no App. */
export function origin() {
  const path = folderWith();
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost"];
  const git = (...args) =>
    execFileSync("git", [...identity, ...args], { cwd: path, encoding: "utf8" }).trim();
  git("init", "--quiet");

  /** `null` deletes a file. */
  function commit(files, parent) {
    if (parent) git("checkout", "--quiet", "--detach", parent);
    for (const [name, content] of Object.entries(files)) {
      const file = join(path, name);
      rmSync(file, { force: true });
      if (content === null) continue;
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
    }
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message", "Change");
    return git("rev-parse", "HEAD");
  }

  /** Writes the job's steering ref as the App does. A string is written as it is. */
  function steer(sent) {
    const file = join(
      folderWith({ sent: typeof sent === "string" ? sent : JSON.stringify(sent) }),
      "sent",
    );
    const input = `100644 blob ${git("hash-object", "-w", file)}\t${STEERING_FILE}\n`;
    const tree = execFileSync("git", ["mktree"], { cwd: path, input, encoding: "utf8" }).trim();
    git("update-ref", steeringRef("job"), git("commit-tree", "-m", "Feedback", tree));
  }
  return { path, git, commit, steer };
}

/** A file outside the checkout, in which commands leave a trace. */
export function diary() {
  const path = join(folderWith(), "diary");
  return {
    path,
    lines: () => (existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : []),
  };
}

/**
 * Runs one job, and returns its artifact and the agent's runs. With a `model`, Claude Code runs
 * unless the settings name another engine. `env` adds to the runner's variables.
 */
export async function runAction(
  repository,
  job,
  scripts = {},
  model,
  { sandbox = false, env } = {},
) {
  const agent = await startAgent(scripts);
  onTestFinished(agent.stop);
  const settings = {
    engine: model ? "claude" : "command",
    agent_command: agent.command,
    ...job.settings,
    sandbox: withPort(job.settings?.sandbox, agent.port),
  };
  const artifact = await runLoneJob(
    repository.path,
    folderWith(),
    { ...job, settings },
    {
      PLANLOOM_NO_SANDBOX: sandbox ? "" : "1",
      ...(model && { RUNNER_TOOL_CACHE: toolCacheWithAgents(), ...KEYS, ...model.env }),
      ...env,
    },
  );
  expect(agent.errors).toEqual([]);
  return { artifact: artifactSchema.parse(JSON.parse(JSON.stringify(artifact))), runs: agent.runs };
}

/** An artifact's change as each path's new text, `null` for a deletion, or "from ours". */
export function contentsOf({ change, failure }) {
  expect(failure).toBeUndefined();
  return Object.fromEntries(
    change.map(({ path, after, base64, from_ours }) => [
      path,
      after && (from_ours ? "from ours" : Buffer.from(base64, "base64").toString()),
    ]),
  );
}
