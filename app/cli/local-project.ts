import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { destination, pino } from "pino";
import { HIDDEN_FOLDER, MODEL_KEYS, NO_SANDBOX } from "../../contracts/job.ts";
import { SETTINGS_PATH } from "../../contracts/settings.ts";
import type { Plan } from "../flow/plan.ts";
import { PlainOctokit } from "../github/client.ts";
import type { Repo } from "../playground/model.ts";
import { createRepo, type NewRepo } from "../playground/world/repos.ts";
import { startLocalStack, type LocalStack } from "./local-stack.ts";
import { readNamedFile, UsageError } from "./usage.ts";

const POLL_MS = 15;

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

export interface HostedProject {
  stack: LocalStack;
  repo: Repo;
  /** The commit that adds Planloom's workflow and settings. */
  onboarded: string;
  /** For a person with every right in the playground's repository. */
  token: string;
}

export interface LocalProject extends HostedProject {
  /** The repository on disk, and the commit of it that the playground copied. */
  source: { folder: string; head: string };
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
  const settings = await readLocalSettings(folder, options.config);

  if (changes) console.error("Uncommitted changes are left out: the plan starts from HEAD.");

  const copy = {
    name: basename(folder).replace(/[^\w-]+/g, "-"),
    // A second `try` may well start from the branch that the first one added.
    defaultBranch: branch && !/^planloom(\/|$)/.test(branch) ? branch : "main",
    source: folder,
    settings,
  };
  return { ...(await hostProject(copy, options, onPlan)), source: { folder, head } };
}

export async function readLocalSettings(folder: string, config?: string): Promise<string> {
  const file = config ?? join(folder, SETTINGS_PATH);
  return config || existsSync(file) ? readNamedFile(file) : "";
}

/** Starts a playground with one repository, whose jobs run on this machine with its keys. */
export async function hostProject(
  {
    name,
    settings,
    ...origin
  }: Pick<NewRepo, "defaultBranch" | "source"> & { name: string; settings: string },
  options: Pick<LocalOptions, "sandbox" | "rateLimits"> & { hidden?: string },
  onPlan?: (plan: Plan) => void,
): Promise<HostedProject> {
  const variables = Object.entries(process.env).filter(([name]) => !NOT_THE_MACHINES.test(name));
  const isSecret = ([name]: [string, unknown]): boolean => MODEL_KEYS.includes(name);
  const stack = await startLocalStack({
    machine: {
      env: {
        ...Object.fromEntries(variables.filter((variable) => !isSecret(variable))),
        ...(!options.sandbox && { [NO_SANDBOX]: "1" }),
        ...(options.hidden && { [HIDDEN_FOLDER]: options.hidden }),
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
      ...origin,
      slug: `playground/${name}`,
      secrets: Object.fromEntries(
        variables.filter(isSecret).map(([name, value = ""]) => [name, value]),
      ),
    });
    repo.roles.set("you", "admin");
    const onboarded = await stack.onboard(repo, { [SETTINGS_PATH]: settings });
    return {
      stack,
      repo,
      onboarded,
      token: hub.issueToken({ account: hub.account("you") }),
    };
  } catch (error) {
    await stack.stop();
    throw error;
  }
}

export function personOn({ stack, token }: HostedProject): InstanceType<typeof PlainOctokit> {
  return new PlainOctokit({ baseUrl: stack.playground.hub.url, auth: { token } });
}

/** Waits until only a person or the clock could move the plan on. */
export async function untilSettled(
  { stack }: HostedProject,
  latest: () => Plan | undefined,
  signal: AbortSignal,
): Promise<void> {
  const isSettled = (): boolean =>
    !stack.isBusy() && Object.values(latest()?.pending ?? {}).every(({ type }) => type === "wake");
  while (!signal.aborted && !isSettled()) await sleep(POLL_MS);
}
