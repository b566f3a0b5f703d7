import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { execa } from "execa";
import { destination, pino } from "pino";
import { MODEL_KEYS, NO_SANDBOX } from "../../contracts/job.ts";
import { SETTINGS_PATH } from "../../contracts/settings.ts";
import type { Plan } from "../flow/plan.ts";
import type { Repo } from "../playground/model.ts";
import { createRepo } from "../playground/world/repos.ts";
import { startLocalStack, type LocalStack } from "./local-stack.ts";
import { readNamedFile, UsageError } from "./usage.ts";

/** Variables of the shell or the CI job that started us, which would mislead a job's own tools. */
const NOT_THE_MACHINES =
  /^(GITHUB_|GH_TOKEN$|ACTIONS_|RUNNER_|INPUT_|npm_(package|lifecycle|config_local_prefix)|INIT_CWD$|NODE_TEST_CONTEXT$)/;

export interface LocalOptions {
  repo: string;
  config?: string;
  sandbox: boolean;
  json?: boolean;
  rateLimits?: boolean;
}

export interface LocalProject {
  stack: LocalStack;
  repo: Repo;
  /** The repository on disk, and the commit of it that the playground copied. */
  source: { folder: string; head: string };
  /** That commit with Planloom's workflow and settings added. */
  onboarded: string;
  /** For a person with every right in the playground's repository. */
  token: string;
}

/** Copies a repository on disk into a playground, with Planloom installed on it. */
export async function openLocalProject(
  options: LocalOptions,
  onPlan?: (plan: Plan) => void,
): Promise<LocalProject> {
  const git = async (...args: string[]): Promise<string> =>
    (await execa("git", ["-C", options.repo, ...args], { reject: false })).stdout;
  const [folder, head, branch, changes] = await Promise.all([
    git("rev-parse", "--show-toplevel"),
    git("rev-parse", "--verify", "--quiet", "HEAD"),
    git("branch", "--show-current"),
    git("--no-optional-locks", "status", "--porcelain", "--untracked-files=no"),
  ]);
  if (!folder) throw new UsageError(`${options.repo} is not a git repository.`);
  if (!head) throw new UsageError(`${options.repo} has no commits yet.`);
  const settingsFile = options.config ?? join(folder, SETTINGS_PATH);
  const settings =
    options.config || existsSync(settingsFile) ? await readNamedFile(settingsFile) : "";

  if (changes) console.error("Uncommitted changes are left out: the plan starts from HEAD.");

  const variables = Object.entries(process.env).filter(([name]) => !NOT_THE_MACHINES.test(name));
  const isSecret = ([name]: [string, unknown]): boolean => MODEL_KEYS.includes(name);
  const stack = await startLocalStack({
    machine: {
      env: {
        ...Object.fromEntries(variables.filter((variable) => !isSecret(variable))),
        ...(!options.sandbox && { [NO_SANDBOX]: "1" }),
      },
      toolCache:
        process.env["RUNNER_TOOL_CACHE"] ??
        join(process.env["XDG_CACHE_HOME"] ?? join(homedir(), ".cache"), "planloom"),
      startUpMs: 0,
    },
    log: pino({ level: process.env["LOG_LEVEL"] ?? "error" }, destination(2)),
    rateLimits: options.rateLimits,
    onPlan,
  });
  try {
    const { hub } = stack.playground;
    const repo = await createRepo(hub, {
      slug: `playground/${basename(folder).replace(/[^\w-]+/g, "-")}`,
      // A second `try` may well start from the branch that the first one added.
      defaultBranch: branch && !/^planloom(\/|$)/.test(branch) ? branch : "main",
      source: folder,
      secrets: Object.fromEntries(
        variables.filter(isSecret).map(([name, value = ""]) => [name, value]),
      ),
    });
    repo.roles.set("you", "admin");
    const onboarded = await stack.onboard(repo, { [SETTINGS_PATH]: settings });
    return {
      stack,
      repo,
      source: { folder, head },
      onboarded,
      token: hub.issueToken({ account: hub.account("you") }),
    };
  } catch (error) {
    await stack.stop();
    throw error;
  }
}
