import { WORKFLOW_PATH } from "../../contracts/job.ts";
import type { Check } from "../flow/work-state.ts";
import { BUTTONS, CHECK_PREFIX, type CheckView } from "../views/checks.ts";
import type { RepoClient } from "./client.ts";
import { ignoring } from "./errors.ts";
import { evidenceOf, type CheckRun } from "./evidence.ts";
import type { Once } from "./markers.ts";
import { readRef } from "./refs.ts";

/** A matrix that fails everywhere fails for one reason, so a few logs tell all there is to know. */
const LOGS_READ = 5;

interface Listed {
  check: Check;
  /** The same on every commit. Two workflows may each have a job of one name. */
  identity: string;
  checkRun?: CheckRun;
}

/** Every check run, commit status and unstarted workflow on a commit, Planloom's own left out. */
export async function readChecks(
  client: RepoClient,
  ref: string,
  baseBranch?: string,
): Promise<Check[]> {
  const listed = await listChecks(client, ref);
  const failed = listed.filter(({ check }) => check.state === "failed");
  const onBase = baseBranch && failed.length > 0 ? await failedOn(client, baseBranch) : [];
  for (const { check, identity } of failed) if (onBase.includes(identity)) check.onBase = true;

  const withLogs = failed.filter(({ checkRun }) => checkRun).slice(0, LOGS_READ);
  return Promise.all(
    listed.map(async (one) =>
      one.checkRun && withLogs.includes(one)
        ? { ...one.check, evidence: await evidenceOf(client, one.checkRun) }
        : one.check,
    ),
  );
}

async function failedOn(client: RepoClient, branch: string): Promise<string[]> {
  const head = await readRef(client, `refs/heads/${branch}`);
  const listed = head ? await listChecks(client, head) : [];
  return listed.filter(({ check }) => check.state === "failed").map(({ identity }) => identity);
}

async function listChecks({ octokit, at }: RepoClient, ref: string): Promise<Listed[]> {
  // Workflow runs first: a job that starts between the two reads then still shows as unfinished.
  const runs = await octokit.paginate(octokit.rest.actions.listWorkflowRunsForRepo, {
    ...at,
    head_sha: ref,
    per_page: 100,
  });
  const [checkRuns, statuses] = await Promise.all([
    octokit.paginate(octokit.rest.checks.listForRef, { ...at, ref, per_page: 100 }),
    octokit.paginate(octokit.rest.repos.listCommitStatusesForRef, { ...at, ref, per_page: 100 }),
  ]);

  const workflows = newest(runs, (run) => `${run.path} ${run.event}`).filter(
    ({ path }) => path !== WORKFLOW_PATH,
  );
  const outdated = new Set(
    runs.filter((run) => !workflows.includes(run)).map((run) => run.check_suite_id),
  );
  const current = newest(checkRuns, (run) => `${run.check_suite?.id} ${run.name}`).filter(
    (run) => !run.name.startsWith(CHECK_PREFIX) && !outdated.has(run.check_suite?.id),
  );
  const fromRuns = current.flatMap((checkRun): Listed[] => {
    const { id, name, app, check_suite: suite } = checkRun;
    const workflow = workflows.find((run) => run.check_suite_id === suite?.id);
    const run = workflow && { id: Number(workflow.id), attempt: workflow.run_attempt ?? 1 };
    let state = stateOf(checkRun);
    if (workflow && run && checkRun.status === "completed" && state !== "passed") {
      // What an earlier attempt left behind, under a name that the newest did not use.
      if (run.attempt > 1 && stateOf(workflow) === "passed") return [];
      // It cannot be run again until the rest has ended, or else it is about to be.
      if (stateOf(workflow) === "running") state = "running";
    }
    const identity = `${workflow?.path ?? app?.slug} ${name}`;
    return [{ check: { id: Number(id), name, state, run }, identity, checkRun }];
  });

  // A workflow counts by itself when its jobs do not yet, or do not at all, account for its state.
  const fromWorkflows = workflows.flatMap((run): Listed[] => {
    const jobs = current.filter((job) => job.check_suite?.id === run.check_suite_id);
    if (jobs.some((job) => stateOf(job) !== "passed") || stateOf(run) === "passed") return [];
    const state = stateOf(run) === "running" ? "running" : "waiting";
    return [
      { check: { id: Number(run.id), name: run.name ?? run.path, state }, identity: run.path },
    ];
  });
  const fromStatuses = newest(statuses, ({ context }) => context).map(
    ({ id, context, state, description }): Listed => ({
      check: {
        id: Number(id),
        name: context,
        state: state === "success" ? "passed" : state === "pending" ? "running" : "failed",
        evidence: description ?? undefined,
      },
      identity: `status ${context}`,
    }),
  );
  return [...fromRuns, ...fromWorkflows, ...fromStatuses];
}

function newest<Row extends { id: number | bigint }>(
  rows: readonly Row[],
  keyOf: (row: Row) => string,
): Row[] {
  const byAge = rows.toSorted((a, b) => Number(a.id) - Number(b.id));
  return [...new Map(byAge.map((row) => [keyOf(row), row])).values()];
}

function stateOf({
  status,
  conclusion,
}: {
  status: string | null;
  conclusion: string | null;
}): Check["state"] {
  if (status !== "completed")
    return status === "waiting" || status === "action_required" ? "waiting" : "running";
  if (["success", "neutral", "skipped"].includes(conclusion ?? "")) return "passed";
  return conclusion === "failure" || conclusion === "timed_out" ? "failed" : "waiting";
}

/** Returns false if GitHub refuses. A run that is past this attempt is left alone. */
export async function rerunFailed(
  { octokit, at }: RepoClient,
  { id, attempt }: NonNullable<Check["run"]>,
): Promise<boolean> {
  const run = { ...at, run_id: id };
  const isPast = async (): Promise<boolean> => {
    const response = await octokit.rest.actions.getWorkflowRun(run).catch(ignoring(404));
    return (response?.data.run_attempt ?? 1) > attempt;
  };
  if (await isPast()) return true;
  const started = await octokit.rest.actions
    .reRunWorkflowFailedJobs(run)
    .catch(ignoring(403, 404, 409, 422));
  // A person may have been a moment quicker.
  return started !== undefined || isPast();
}

export async function putCheck(
  { octokit, at }: RepoClient,
  head: string,
  check: CheckView,
  known: number | undefined,
  once: Once,
): Promise<number> {
  const { name, conclusion, title, summary, url } = check;
  const annotations = check.annotations?.map(({ path, line, level, message }) => ({
    path,
    start_line: line,
    end_line: line,
    annotation_level: level,
    message,
  }));
  const status = conclusion ? "completed" : "in_progress";
  const fields = {
    ...at,
    name,
    status,
    conclusion,
    details_url: url,
    output: { title, summary, annotations },
    actions: annotations ? undefined : BUTTONS.map((button) => ({ ...button })),
  } as const;
  const earlier =
    once.again && !known
      ? await octokit.rest.checks.listForRef({ ...at, ref: head, check_name: name })
      : undefined;
  const id = known ?? earlier?.data.check_runs.find((run) => run.external_id === once.key)?.id;
  const { data } = id
    ? await octokit.rest.checks.update({ ...fields, check_run_id: Number(id) })
    : await octokit.rest.checks.create({ ...fields, head_sha: head, external_id: once.key });
  return Number(data.id);
}
