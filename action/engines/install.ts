import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import pLimit from "p-limit";
import { commandEnvironment } from "../environment.ts";
import { runProcess } from "../process.ts";
import type { Conversation } from "./engine.ts";

export interface Tool {
  package: string;
  version: string;
  bin: string;
}

type Runner = Pick<Conversation, "toolCache" | "runnerEnv" | "signal">;

export function toolFolder(tool: Tool, toolCache: string): string {
  return join(toolCache, `planloom-${tool.bin}`, tool.version, process.arch);
}

/** Agents that start together wait for the first one's copy. */
const oneAtATime = pLimit(1);

/** Installs a pinned agent into the runner's tool cache, once, and returns its executable. */
export function install(tool: Tool, runner: Runner): Promise<string> {
  return oneAtATime(installIfMissing, tool, runner);
}

async function installIfMissing(
  tool: Tool,
  { toolCache, runnerEnv, signal }: Runner,
): Promise<string> {
  const folder = toolFolder(tool, toolCache);
  const executable = join(folder, "node_modules/.bin", tool.bin);
  if (existsSync(executable)) return executable;

  await mkdir(dirname(folder), { recursive: true });
  // Jobs on one machine share the cache, so a copy appears there only when it is whole.
  const staging = await mkdtemp(`${folder}-`);
  try {
    // npm 12 runs no install script that is not named, and Claude Code's puts its executable in place.
    const manifest = { allowScripts: { [tool.package]: true } };
    await writeFile(join(staging, "package.json"), JSON.stringify(manifest));
    const name = `${tool.package}@${tool.version}`;
    const args = [
      "install",
      "--prefix",
      staging,
      "--no-audit",
      "--no-fund",
      "--ignore-scripts=false",
      name,
    ];
    const exit = await runProcess("npm", args, {
      cwd: staging,
      env: commandEnvironment(runnerEnv),
      signal,
    });
    signal.throwIfAborted();
    if (!exit.succeeded) throw new Error(`Could not install ${name}:\n${exit.log}`);
    await rename(staging, folder).catch((error: unknown) => {
      if (!existsSync(executable)) throw error;
    });
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
  return executable;
}
