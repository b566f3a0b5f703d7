import * as z from "zod";
import type { Artifact, Notes, Product, RoleRun } from "../contracts/artifact.ts";
import {
  CONTRACT_VERSION,
  hashJob,
  JOB_FILE,
  jobRef,
  jobSchema,
  unpackJob,
  type Job,
} from "../contracts/job.ts";
import { maskTexts } from "../contracts/secrets.ts";
import { readLessons } from "./engines/guidance.ts";
import { guardRun } from "./guard.ts";
import type { Inputs } from "./inputs.ts";
import { failureOf, JobStopped } from "./job-stopped.ts";
import { perform } from "./jobs/index.ts";
import { Purse } from "./proxy/purse.ts";
import { Repository } from "./repository.ts";
import { openSandbox } from "./sandbox/index.ts";
import { secretValues } from "./secrets.ts";
import { Workspace } from "./workspace.ts";

/** Never throws: whatever goes wrong is written into the artifact, where the App will find it. */
export async function runJob(inputs: Inputs, cancelled: AbortSignal): Promise<Artifact> {
  const runs: RoleRun[] = [];
  const notes: Notes = {};
  const values = secretValues(inputs.environment);
  let sent: string | undefined;
  let dummies: string[] = [];
  let product: Product;
  try {
    const [guard, opened] = await Promise.allSettled([
      guardRun(inputs),
      open(inputs, (json) => (sent = json)),
    ]);
    if (guard.status === "rejected") throw guard.reason;
    if (opened.status === "rejected") throw opened.reason;
    const { job, repository, workspace } = opened.value;
    dummies = job.settings.dummy_secrets;
    job.task.lessons = await readLessons(inputs.defaultCheckout, job.kind);
    const minutes = job.settings.limits.job_minutes;
    const signal = AbortSignal.any([cancelled, deadline(minutes)]);
    const endsAt = Date.now() + minutes * 60_000;
    let started = 0;
    const shared = { signal, endsAt, purse: new Purse(), nextRun: () => (started += 1) };
    const sandbox = await openSandbox(inputs, job.settings, signal);
    repository.confine = sandbox.confine;
    product = await perform(
      { inputs, settings: job.settings, repository, workspace, sandbox, runs, notes, ...shared },
      job,
    );
  } catch (error) {
    product = { failure: failureOf(error) };
  }
  // A change is refused for a secret, never altered. A result may have to quote its task exactly.
  const { change, screenshots, ...texts } = { runs, notes, ...product };
  const masked = maskTexts(texts, { values, dummies, published: sent });
  return {
    version: CONTRACT_VERSION,
    task_hash: sent && hashJob(sent),
    ...masked,
    change,
    screenshots,
  };
}

/** Runs none of the repository's code, so it need not wait for the guard. */
async function open(
  inputs: Inputs,
  onRead: (json: string) => void,
): Promise<{ job: Job; repository: Repository; workspace: Workspace }> {
  const repository = await Repository.create(inputs);
  const json = await readJob(inputs, repository);
  onRead(json);
  const job = parseJob(json);
  await repository.fetch(commitsOf(job));
  return { job, repository, workspace: await Workspace.open(repository, job.commit) };
}

async function readJob(inputs: Inputs, repository: Repository): Promise<string> {
  if (inputs.task !== jobRef(inputs.jobId)) return unpackJob(inputs.task);
  return repository.remoteFile(inputs.task, JOB_FILE);
}

function parseJob(json: string): Job {
  const value: unknown = JSON.parse(json);
  const { version } = z.object({ version: z.number() }).parse(value);
  if (version !== CONTRACT_VERSION) {
    const detail = `The App sent a job of contract version ${version}, and the workflow pins an Action of version ${CONTRACT_VERSION}.`;
    throw new JobStopped("version", detail);
  }
  const parsed = jobSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new JobStopped(
    "version",
    `This build of the Action cannot read the job:\n${z.prettifyError(parsed.error)}`,
  );
}

/** A base that only a failed gate needs is fetched then. */
function commitsOf(job: Job): string[] {
  if (job.kind === "resolve") return [job.commit, job.ours, job.base];
  const readsDiff = job.kind === "review" || job.kind === "qa" || job.kind === "docs";
  return readsDiff ? [job.commit, job.base] : [job.commit];
}

function deadline(minutes: number): AbortSignal {
  const controller = new AbortController();
  const timeUp = new JobStopped("time-limit", `The job ran for ${minutes} minutes.`);
  setTimeout(() => controller.abort(timeUp), minutes * 60_000).unref();
  return controller.signal;
}
