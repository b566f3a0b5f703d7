import { pathToFileURL } from "node:url";
import { strToU8, zipSync } from "fflate";
import { readInputs } from "../../action/inputs.ts";
import { runJob } from "../../action/run-job.ts";
import { interpolate, interpolateAll } from "../../app/playground/runner/expressions.ts";
import { runStep } from "../../app/playground/runner/steps.ts";
import { ARTIFACT_FILE, ARTIFACT_NAME } from "../../contracts/artifact.ts";
import { NO_SANDBOX } from "../../contracts/job.ts";

const ACTION_FOLDER = ".planloom-action";
/** The playground skips a job that uses any published action but a toolchain's. */
export const PUBLISHED_ACTION = "actions/setup-planloom@v1";

/** All that an unsandboxed job reads from the default branch's checkout. */
const GUIDANCE = [".github/planloom", "AGENTS.md", "CLAUDE.md", "GEMINI.md"];

async function isNeedlessCheckout(step, { repo, run, commit, env }) {
  if (
    run.event !== "workflow_dispatch" ||
    !step.uses?.startsWith("actions/checkout@") ||
    !env[NO_SANDBOX]
  )
    return false;
  return (await repo.git.identify(GUIDANCE.map((path) => `${commit}:${path}`))).every(
    (found) => !found,
  );
}

/**
 * Runs the Action's own source in this process, and has it fetch from the repository's folder. That
 * saves most of a job's processes. Bundled and sandboxed scenarios take the long way.
 */
export async function runStepInProcess(step, context) {
  if (step.with.path === ACTION_FOLDER || (await isNeedlessCheckout(step, context))) return 0;
  if (![`./${ACTION_FOLDER}`, PUBLISHED_ACTION].includes(step.uses)) return runStep(step, context);

  const { scope, run, signal } = context;
  const given = {
    token: interpolate("${{ github.token }}", scope),
    ...interpolateAll(step.with, scope),
  };
  const inputs = Object.fromEntries(
    Object.entries(given).map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value]),
  );
  const read = await readInputs({ ...context.env, ...interpolateAll(step.env, scope), ...inputs });
  const cloneUrl = context.env[NO_SANDBOX]
    ? pathToFileURL(context.repo.git.path).href
    : read.cloneUrl;
  const artifact = await runJob({ ...read, cloneUrl }, signal);
  const zip = Buffer.from(zipSync({ [ARTIFACT_FILE]: strToU8(JSON.stringify(artifact)) }));
  run.artifacts.push({ id: run.id, name: ARTIFACT_NAME, zip, finalized: true });
  return artifact.failure ? 1 : 0;
}

export const unbundledAction = { files: () => Promise.resolve({ "action.yml": Buffer.from("") }) };
