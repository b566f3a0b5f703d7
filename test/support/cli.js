import { on } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { expect, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { child, plan, startAgent } from "./agent.js";
import { folderWith } from "./folders.js";

/** `.ci/check-package` names an installed command, which is run through its link as a shell would. */
const { PLANLOOM_INSTALLED } = process.env;
const [PROGRAM, ...BUILT] = PLANLOOM_INSTALLED
  ? [PLANLOOM_INSTALLED]
  : [process.execPath, join(import.meta.dirname, "../../dist/planloom.js")];

function isolated(env) {
  return { extendEnv: false, env: { PATH: process.env.PATH, HOME: folderWith(), ...env } };
}

/** Starts the built command with an empty home, and none of this machine's variables. */
export function planloom(args, { cwd = folderWith(), env } = {}) {
  const running = execa(PROGRAM, [...BUILT, ...args], {
    ...isolated(env),
    cwd,
    stdin: "ignore",
    reject: false,
  });
  onTestFinished(async () => {
    running.kill();
    await running;
  });
  return running;
}

/** The first match of `pattern` in the lines that a running command prints. */
export async function printed(input, pattern) {
  for await (const [line] of on(createInterface({ input }), "line", { close: ["close"] })) {
    const match = pattern.exec(line);
    if (match) return match[0];
  }
  throw new Error(`The command ended without printing ${pattern}.`);
}

/** A git repository on disk, with one commit on the branch `trunk`. */
export async function project(files = {}) {
  const cwd = folderWith({ "README.md": "# Shop\n", ...files });
  const identity = ["-c", "user.name=Ann", "-c", "user.email=ann@localhost"];
  const options = { ...isolated(), cwd };
  const git = async (...args) => (await execa("git", [...identity, ...args], options)).stdout;
  await git("init", "--initial-branch=trunk");
  await git("add", "--all");
  await git("commit", "--message=Start the shop");
  return { cwd, git };
}

/** Options that put a scripted agent to work. Unless told otherwise, it plans one small child. */
export async function agentOptions(scripts = {}, settings = {}) {
  const agent = await startAgent({
    planner: ({ task }) =>
      plan(child("a", { points: 5, satisfies: task.acceptance_criteria.map((_, at) => at + 1) })),
    ...scripts,
  });
  onTestFinished(() => {
    agent.stop();
    expect(agent.errors).toEqual([]);
  });
  const folder = folderWith({
    "settings.yml": stringify({ engine: "command", agent_command: agent.command, ...settings }),
  });
  return ["--config", join(folder, "settings.yml"), "--no-sandbox"];
}
