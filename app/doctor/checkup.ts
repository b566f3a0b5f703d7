import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Artifact } from "../../contracts/artifact.ts";
import { CONTRACT_VERSION, jobSchema, packJob } from "../../contracts/job.ts";
import { SETTINGS_PATH, type Settings } from "../../contracts/settings.ts";
import { tail } from "../../contracts/text.ts";
import { failureOf, readArtifact } from "../effects/collect.ts";
import { branchRef } from "../flow/lookup.ts";
import type { Failure } from "../flow/stop.ts";
import type { RepoClient } from "../github/client.ts";
import { hasStatus, isTransient } from "../github/errors.ts";
import { requireRef } from "../github/refs.ts";
import { cancelRun, dispatchRun, readEndedRun, type EndedRun } from "../github/runs.ts";
import { explain } from "../views/stops.ts";
import { STOP_VARIABLE } from "../views/workflow.ts";
import { fault, ok, type Verdict } from "./finding.ts";

const FIRST_POLL_MS = 250;
const SLOWEST_POLL_MS = 10_000;

/** Beyond the job's own limit, for finding a runner and for the workflow's other steps. */
const QUEUE_MINUTES = 15;

/** Runs `setup` and the gate on the default branch, in a job that uses no model. */
export async function runCheckup(
  client: RepoClient,
  settings: Settings,
  onStarted: (url: string) => void,
): Promise<Verdict[]> {
  const branch = (await client.octokit.rest.repos.get(client.at)).data.default_branch;
  const job = jobSchema.parse({
    version: CONTRACT_VERSION,
    kind: "checkup",
    id: `doctor-${randomUUID()}`,
    commit: await requireRef(client, branchRef(branch)),
    settings,
    task: {},
  });
  const { id, url } = await dispatchRun(client, branch, {
    job: job.id,
    task: packJob(JSON.stringify(job)),
  });
  onStarted(url);
  const minutes = settings.limits.job_minutes + QUEUE_MINUTES;
  const run = await ending(client, job.id, id, Date.now() + minutes * 60_000);
  if (run) return [verdictOn(run, await readArtifact({ client }, run))];
  await cancelRun(client, id);
  return [
    fault(
      `The job did not end within ${minutes} minutes, and was cancelled.`,
      `See that a runner matches the workflow's \`runs-on\`: ${url}`,
    ),
  ];
}

async function ending(
  client: RepoClient,
  job: string,
  id: number,
  deadline: number,
): Promise<EndedRun | undefined> {
  for (
    let wait = FIRST_POLL_MS;
    Date.now() < deadline;
    wait = Math.min(wait * 1.5, SLOWEST_POLL_MS)
  ) {
    await sleep(wait);
    const run = await readEndedRun(client, job, id, true).catch((error: unknown) => {
      // A run that was just dispatched may not be served yet.
      if (!isTransient(error) && !hasStatus(error, 404)) throw error;
    });
    if (run) return run;
  }
  return undefined;
}

function verdictOn(run: EndedRun, artifact: Artifact | undefined): Verdict {
  if (artifact?.gate_failure) {
    const { command, log } = artifact.gate_failure;
    return fault(
      `The gate fails on the default branch: ${run.url}`,
      `Fix the cause, or \`gate\` in ${SETTINGS_PATH}.`,
      `$ ${command}\n${tail(log, 2000)}`,
    );
  }
  if (artifact && !artifact.failure && run.conclusion === "success")
    return ok(`Set-up and the gate pass on the default branch: ${run.url}`);

  const { cause, detail }: Failure = artifact?.failure ?? failureOf(run);
  if (cause === "switched-off")
    return fault(
      `The workflow skipped its job: ${run.url}`,
      `Delete the Actions variable ${STOP_VARIABLE}.`,
    );
  const { cause: why, next } = explain({
    cause: cause === "interrupted" ? "run-failed" : cause,
    detail,
  });
  // There is no issue to comment on.
  const fix = next.replace(/comment `\/retry`( to run it again)?/, "run `planloom doctor` again");
  return fault(`${capitalised(why)} ${run.url}`, capitalised(fix), tail(detail, 2000));
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
