import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../../contracts/text.ts";
import type { Json } from "../json/basics.ts";
import type { Actor, Permissions, Repo, Run } from "../model.ts";
import type { Scene } from "../world/issues.ts";
import { pullNumbered } from "../world/pulls.ts";
import { contextsOf, holds, interpolateAll, type Scope } from "./expressions.ts";
import { runStep } from "./steps.ts";
import type { Workflow, WorkflowJob } from "./workflows.ts";

/** The computer that jobs run on. */
export interface Machine {
  env: NodeJS.ProcessEnv;
  toolCache: string;
  /** How long a job waits for its runner. */
  startUpMs: number;
  /** Takes the place of the way in which a step is run. */
  runStep?: typeof runStep;
  /** Takes the place of the way in which a whole job is run. */
  runJob?: typeof runJob;
}

/** One run, and what set it off. */
export interface Occasion extends Scene {
  run: Run;
  workflow: Workflow;
  event: Json;
  ref: string;
  /** For a pull request, its merge commit. */
  commit: string;
}

export function scopeOf(
  { hub, repo, run, event, ref, commit }: Omit<Occasion, "workflow">,
  token = "",
): Scope {
  const pull = event["pull_request"] as { base: { ref: string } } | undefined;
  const github = {
    event,
    token,
    ref,
    sha: commit,
    event_name: run.event,
    actor: run.actor.login,
    repository: repo.slug,
    repository_owner: repo.owner.login,
    api_url: hub.url,
    head_ref: pull ? run.branch : "",
    base_ref: pull?.base.ref ?? "",
  };
  const secrets = { ...(!isFromFork(repo, event) && repo.secrets), GITHUB_TOKEN: token };
  return {
    contexts: contextsOf({ github, secrets, vars: repo.variables, inputs: event["inputs"] ?? {} }),
    failed: false,
  };
}

/** Runs a job's steps in a fresh folder, with a token that ends when the job does. */
export async function runJob(
  occasion: Occasion,
  job: WorkflowJob,
  machine: Machine,
  runtimeToken: string,
): Promise<{ failed: boolean; log: string; failedStep?: string }> {
  const { hub, repo, run, workflow, commit } = occasion;
  const folder = await mkdtemp(join(hub.folder, "job-"));
  const [workspace, temp] = [join(folder, "work"), join(folder, "temp")];
  await Promise.all([
    mkdir(workspace),
    mkdir(temp),
    writeFile(join(folder, "event.json"), JSON.stringify(occasion.event)),
  ]);

  const actor: Actor = {
    account: hub.actionsApp.bot,
    app: hub.actionsApp,
    only: repo,
    permissions: permissionsOf(
      isFromFork(repo, occasion.event) ? undefined : (job.permissions ?? workflow.permissions),
    ),
  };
  const scope = scopeOf(occasion, hub.issueToken(actor));
  const env = {
    ...machine.env,
    CI: "true",
    GITHUB_ACTIONS: "true",
    GITHUB_ACTOR: run.actor.login,
    GITHUB_TRIGGERING_ACTOR: run.triggeringActor.login,
    GITHUB_API_URL: hub.url,
    // The artifact client accepts github.com and names under .localhost, and no others.
    GITHUB_SERVER_URL: hub.url.replace("127.0.0.1", "github.localhost"),
    GITHUB_EVENT_NAME: run.event,
    GITHUB_EVENT_PATH: join(folder, "event.json"),
    GITHUB_REF: occasion.ref,
    GITHUB_REPOSITORY: repo.slug,
    GITHUB_RUN_ATTEMPT: String(run.attempt),
    GITHUB_RUN_ID: String(run.id),
    GITHUB_SHA: commit,
    GITHUB_WORKSPACE: workspace,
    ...Object.fromEntries(
      ["ENV", "OUTPUT", "PATH", "STEP_SUMMARY"].map((name) => [`GITHUB_${name}`, join(temp, name)]),
    ),
    RUNNER_TEMP: temp,
    RUNNER_TOOL_CACHE: machine.toolCache,
  };
  const actionEnv = { ACTIONS_RESULTS_URL: hub.url, ACTIONS_RUNTIME_TOKEN: runtimeToken };

  let log = "";
  let failedStep: string | undefined;
  const print = (text: string): void => void (log += text);
  for (const step of job.steps) {
    let error: string | undefined;
    try {
      if (!holds(step.if, scope)) continue;
      const stepEnv = { ...env, ...interpolateAll({ ...workflow.env, ...job.env }, scope) };
      const code = await (machine.runStep ?? runStep)(step, {
        run,
        repo,
        commit,
        workspace,
        env: stepEnv,
        actionEnv,
        scope,
        signal: run.cancel.signal,
        print,
      });
      if (code !== 0) error = `Process completed with exit code ${code}.`;
    } catch (thrown) {
      error = messageOf(thrown);
    }
    if (error) print(`##[error]${error}\n`);
    if (error && step["continue-on-error"] !== true) {
      scope.failed = true;
      failedStep ??= `Run ${step.uses ?? step.run}`;
    }
  }
  actor.expiresAt = 0;
  await rm(folder, { recursive: true, force: true });
  const masked = Object.values(repo.secrets)
    .filter(Boolean)
    .reduce((text, secret) => text.replaceAll(secret, "***"), log);
  return {
    failed: scope.failed,
    failedStep,
    log: masked.replace(/^(?=.)/gm, `${new Date().toISOString()} `),
  };
}

/** A run for a fork's pull request gets no secrets, and a token that only reads. */
function isFromFork(repo: Repo, event: Json): boolean {
  return (
    "pull_request" in event && Boolean(pullNumbered(repo, Number(event["number"])).pull.head.fork)
  );
}

function permissionsOf(declared: Workflow["permissions"]): Permissions {
  if (typeof declared !== "object") return { contents: "read" };
  const granted = Object.entries(declared).filter(([, level]) => level !== "none");
  return Object.fromEntries(
    granted.map(([name, level]) => [name.replace("-", "_"), level === "write" ? "write" : "read"]),
  );
}
