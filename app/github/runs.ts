import { setTimeout as sleep } from "node:timers/promises";
import { runTitle, WORKFLOW_FILE, WORKFLOW_PATH } from "../../contracts/job.ts";
import type { RepoClient } from "./client.ts";
import { ignoring } from "./errors.ts";
import { readTextFile } from "./repos.ts";

export interface Run {
  id: number;
  url: string;
}

interface RunFields {
  path: string;
  event: string;
  display_title: string;
  actor?: { login: string } | null;
}

/** GitHub lists a new workflow file some moments after the push, and never where Actions are off. */
const LISTING_WAITS_MS = [1000, 3000, 10_000];

export async function workflowState(
  client: RepoClient,
  waits = LISTING_WAITS_MS,
): Promise<"active" | "disabled" | "missing"> {
  const response = await client.octokit.rest.actions
    .getWorkflow({ ...client.at, workflow_id: WORKFLOW_FILE })
    .catch(ignoring(404));
  const state = response?.data.state ?? "deleted";
  if (state !== "deleted") return state === "active" ? "active" : "disabled";
  if ((await readTextFile(client, WORKFLOW_PATH)) === undefined) return "missing";
  const [wait, ...later] = waits;
  if (wait === undefined) return "disabled";
  await sleep(wait);
  return workflowState(client, later);
}

export async function dispatchRun(
  { octokit, at }: RepoClient,
  branch: string,
  inputs: { job: string; task: string },
): Promise<Run> {
  const response = await octokit.rest.actions.createWorkflowDispatch({
    ...at,
    workflow_id: WORKFLOW_FILE,
    ref: branch,
    inputs,
    return_run_details: true,
  });
  const data = response.data as { workflow_run_id: number; html_url: string };
  return { id: data.workflow_run_id, url: data.html_url };
}

/** The first run that we started for a job, among the newest. */
export async function findRun(
  client: RepoClient,
  job: string,
): Promise<(Run & { ended: boolean }) | undefined> {
  const { octokit, at } = client;
  const { data } = await octokit.rest.actions.listWorkflowRuns({
    ...at,
    workflow_id: WORKFLOW_FILE,
    per_page: 100,
    exclude_pull_requests: true,
  });
  const run = data.workflow_runs.findLast((one) => isRunOf(client, job, one));
  return run && { id: Number(run.id), url: run.html_url, ended: run.status === "completed" };
}

/** The names that GitHub gives to the runner's own start, the checkouts and the Action. */
const OUR_STEPS =
  /^(Set up job$|Check out the Planloom Action$|Run actions\/checkout@|Run (\S+\/action(@|$)|\S+planloom-action$))/;

const LIST_LAG_MS = 60_000;

export interface EndedRun extends Run {
  conclusion: string;
  /** Somebody has run it again, which replaces its artifacts. */
  repeated: boolean;
  /** It ended before any runner took it, and so cost nothing. */
  unstarted: boolean;
  /** A step failed that the repository has added to the workflow. */
  ownStepFailed: boolean;
  /** It is so new that `findRun` may miss it, and the job's other runs. */
  fresh: boolean;
  /** Its time on runners, in whole minutes as GitHub bills them. */
  minutes: number;
}

/** Returns nothing for a run that is still going, or that is not this job's. One whose id
 * the dispatch itself returned is the job's whatever its title. */
export async function readEndedRun(
  client: RepoClient,
  job: string,
  id: number,
  dispatched = false,
): Promise<EndedRun | undefined> {
  const { data } = await client.octokit.rest.actions.getWorkflowRun({ ...client.at, run_id: id });
  const repeated = (data.run_attempt ?? 1) > 1;
  const ours = dispatched || isRunOf(client, job, data);
  if (!ours || (data.status !== "completed" && !repeated)) return undefined;
  const conclusion = data.conclusion ?? "unknown";
  const isVoid = !repeated && ["skipped", "startup_failure"].includes(conclusion);
  const { spells, failedSteps } = isVoid
    ? { spells: [], failedSteps: [] }
    : await readJobs(client, id, data.updated_at);
  return {
    id,
    url: data.html_url,
    conclusion,
    repeated,
    fresh: isRunOf(client, job, data) && Date.now() < Date.parse(data.created_at) + LIST_LAG_MS,
    unstarted: isVoid || (!repeated && conclusion === "cancelled" && spells.length === 0),
    ownStepFailed: failedSteps.some((name) => !OUR_STEPS.test(name)),
    minutes: spells.reduce((sum, minutes) => sum + minutes, 0),
  };
}

/** A run's own times include its wait for a runner. Those of its jobs do not. */
async function readJobs(
  { octokit, at }: RepoClient,
  id: number,
  lastSeen: string,
): Promise<{ spells: number[]; failedSteps: string[] }> {
  const { data } = await octokit.rest.actions.listJobsForWorkflowRun({ ...at, run_id: id });
  const failedSteps = data.jobs.flatMap(({ steps = [] }) =>
    steps.flatMap(({ name, conclusion }) => (conclusion === "failure" ? [name] : [])),
  );
  const spells = data.jobs
    .filter(({ runner_id, steps }) => runner_id || steps?.length)
    .map(({ started_at, completed_at }) =>
      Math.max(
        1,
        Math.ceil((Date.parse(completed_at ?? lastSeen) - Date.parse(started_at)) / 60_000),
      ),
    );
  return { spells, failedSteps };
}

function isRunOf({ login }: RepoClient, job: string, run: RunFields): boolean {
  return (
    run.path === WORKFLOW_PATH &&
    run.event === "workflow_dispatch" &&
    run.actor?.login === login &&
    run.display_title === runTitle(job)
  );
}

export async function cancelRun({ octokit, at }: RepoClient, id: number): Promise<void> {
  // 409 says that it has ended already.
  await octokit.rest.actions.cancelWorkflowRun({ ...at, run_id: id }).catch(ignoring(404, 409));
}

/** A workflow's newest run on a branch that came to a verdict. */
export async function newestRunOn(
  { octokit, at }: RepoClient,
  file: string,
  branch: string,
): Promise<{ head: string; url: string; conclusion: string } | "no-workflow" | undefined> {
  const response = await octokit.rest.actions
    .listWorkflowRuns({ ...at, workflow_id: file, branch, status: "completed", per_page: 20 })
    .catch(ignoring(404));
  if (!response) return "no-workflow";
  // A fork's pull request may come from a branch of the same name.
  const run = response.data.workflow_runs.find(
    ({ event, conclusion }) =>
      !event.startsWith("pull_request") && conclusion !== "cancelled" && conclusion !== "skipped",
  );
  return run && { head: run.head_sha, url: run.html_url, conclusion: run.conclusion ?? "unknown" };
}
