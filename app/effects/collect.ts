import * as z from "zod";
import { artifactSchema, totalUsd, type Artifact } from "../../contracts/artifact.ts";
import {
  type ChangedFile,
  type ChangedPath,
  type MergeSides,
  takenFromOurs,
} from "../../contracts/change.ts";
import { checkDocumentationOnly } from "../../contracts/documentation.ts";
import { acceptablePart, inspectChange } from "../../contracts/inspect-change.ts";
import {
  CONTRACT_VERSION,
  hashJob,
  type Job,
  type JobOf,
  jobSchema,
  leadRoles,
} from "../../contracts/job.ts";
import type { Role } from "../../contracts/role.ts";
import { dedupe } from "../../contracts/roles/dedupe/contract.ts";
import type { Verdict } from "../../contracts/roles/reviewer/contract.ts";
import { salvage, type DroppedRow } from "../../contracts/rows.ts";
import { maskSecrets, maskTexts } from "../../contracts/secrets.ts";
import { clip } from "../../contracts/text.ts";
import { rejectionMessage, validate } from "../../contracts/validate.ts";
import type { Outcome, Usage } from "../flow/effect.ts";
import { itemsOf, protectedIn, repoOf } from "../flow/lookup.ts";
import { frozenFor } from "../flow/spec/obligations.ts";
import type { Failure } from "../flow/stop.ts";
import { BadArtifact, downloadArtifact } from "../github/artifacts.ts";
import type { RepoClient } from "../github/client.ts";
import { fileIn } from "../github/commits.ts";
import { hasStatus, NotYet } from "../github/errors.ts";
import { findRun, readEndedRun, type EndedRun } from "../github/runs.ts";
import { originAt, readSnapshot } from "../github/trees.ts";
import { loadJob, saveArtifact } from "../store/jobs.ts";
import type { Context, Handler } from "./context.ts";
import { removeCarrier } from "./dispatch.ts";
import { withOwedReports } from "./owed-reports.ts";
import { storeScreenshots } from "./screenshots.ts";
import { checkedSpecNotes } from "./spec-notes.ts";

/** Takes a run's artifact, trusting nothing in it. Reports no outcome while there is none to take. */
export const collect: Handler<"collect"> = async (context, { job, runId, dispatched }) => {
  const run = await readEndedRun(context.client, job, runId, dispatched).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
    return "missing" as const;
  });
  if (run === "missing")
    return { job, outcome: dispatched ? await ifDeleted(context, job, runId) : undefined };
  if (!run) return { job };

  let usage = usageOf(run);
  let findings: Omit<Outcome, "runUrl">;
  let artifact: Artifact | undefined;
  try {
    artifact = await readArtifact(context, run);
    if (artifact?.failure?.cause === "duplicate") return { job };
    usage = usageOf(run, artifact);
    findings = artifact
      ? await accept(context, job, artifact)
      : { failure: { ...failureOf(run), lost: isLost(run) } };
  } catch (error) {
    if (!(error instanceof BadArtifact) && !hasStatus(error, 410)) throw error;
    findings = {
      failure: { cause: "bad-artifact", detail: clip(maskSecrets(error.message), 5000) },
    };
  }
  // A repeated dispatch says so in its artifact. Without one, only the job's first run shows it.
  if (!artifact) {
    const first = await findRun(context.client, job);
    if (!first && run.fresh) throw new NotYet("The job's runs are not listed yet.");
    if (first && first.id !== runId)
      return collect(context, { job, runId: first.id, dispatched: false });
  }
  await removeCarrier(context, job);

  // A run that did not succeed may leave work worth keeping, but never a result that counts.
  if (run.conclusion !== "success" && (!findings.failure || run.conclusion === "cancelled")) {
    const { change, notes } = findings;
    findings = { change, notes: notes?.docs && { docs: notes.docs }, failure: failureOf(run) };
  }
  return { job, outcome: { ...findings, ...usage, runUrl: run.url } };
};

/** A repository that is out of reach answers 404 too, but then so does the list of its runs. */
async function ifDeleted(
  context: Context,
  job: string,
  runId: number,
): Promise<Outcome | undefined> {
  if ((await findRun(context.client, job))?.id === runId) return undefined;
  await removeCarrier(context, job);
  const { url } = repoOf(context.plan, { repo: context.slug });
  return {
    runUrl: `${url}/actions/runs/${runId}`,
    failure: { cause: "run-failed", detail: "The run no longer exists.", lost: true },
  };
}

/** For a run with no artifact. An invalid workflow or a failing step of its own would only fail again. */
function isLost({ conclusion, ownStepFailed }: EndedRun): boolean {
  return !ownStepFailed && ["success", "failure", "timed_out", "stale"].includes(conclusion);
}

export const readUsage: Handler<"read-usage"> = async (context, { job, runId }) => {
  let run: EndedRun | undefined;
  try {
    run = await readEndedRun(context.client, job, runId, true);
    return { job, usage: run && usageOf(run, await readArtifact(context, run)) };
  } catch (error) {
    if (!(error instanceof BadArtifact) && !hasStatus(error, 404, 410)) throw error;
    return { job, usage: run ? usageOf(run) : {} };
  }
};

function usageOf({ unstarted, minutes }: EndedRun, artifact?: Artifact): Usage {
  if (unstarted && !artifact) return { usd: 0, minutes: 0 };
  const roles = artifact?.runs.map(({ role, usd }) => ({ role, usd }));
  return { usd: artifact && totalUsd(artifact.runs), minutes, roles };
}

export function failureOf({ conclusion }: EndedRun): Failure {
  if (conclusion === "success")
    return { cause: "bad-artifact", detail: "It is missing: the run uploaded none." };
  if (conclusion === "skipped")
    return { cause: "switched-off", detail: "The workflow skipped its job." };
  return {
    cause: conclusion === "cancelled" ? "run-cancelled" : "run-failed",
    detail: `Conclusion: ${conclusion}`,
  };
}

export async function readArtifact(
  { client }: Pick<Context, "client">,
  run: EndedRun,
): Promise<Artifact | undefined> {
  if (run.repeated)
    throw new BadArtifact("The run was run again by hand, and only a first attempt counts.");
  const json = await downloadArtifact(client, run.id);
  if (json === undefined) return undefined;

  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    throw new BadArtifact("It is not valid JSON.");
  }
  const version =
    z.object({ version: z.number() }).safeParse(value).data?.version ?? CONTRACT_VERSION;
  if (version !== CONTRACT_VERSION) {
    // An Action of any version stops at a job of another before it spends anything.
    const detail = `The workflow pins an Action of contract version ${version}, and the App has version ${CONTRACT_VERSION}.`;
    return { version: CONTRACT_VERSION, runs: [], failure: { cause: "version", detail } };
  }
  const parsed = artifactSchema.safeParse(value);
  if (!parsed.success) throw new BadArtifact(`It is invalid:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

async function accept(
  context: Context,
  id: string,
  artifact: Artifact,
): Promise<Omit<Outcome, "runUrl">> {
  if (artifact.failure && artifact.task_hash === undefined)
    return { failure: maskTexts(artifact.failure, {}) };
  const json = await loadJob(context.db, id);
  if (artifact.task_hash !== hashJob(json))
    throw new BadArtifact("It answers another task than the one that was sent.");

  const job = jobSchema.parse(JSON.parse(json));
  const change = await checkedChange(context, job, artifact);
  const secrets = { dummies: job.settings.dummy_secrets, published: json };
  const masked = maskTexts({ ...artifact, change: undefined, screenshots: undefined }, secrets);
  const { failure, gate_failure: gateFailure, read } = masked;
  const { result, dropped = [] } =
    failure || masked.result === undefined ? {} : checkedResult(job, masked.result);
  if (dropped.length > 0)
    masked.notes = {
      ...masked.notes,
      dropped_rows: [...(masked.notes?.dropped_rows ?? []), ...dropped],
    };
  await saveArtifact(context.db, id, { ...masked, change });
  return {
    result,
    read,
    change: change.map(({ path, before, after }) => ({ path, before, after })),
    gateFailure,
    failure,
    notes: checkedNotes(job, masked, result),
    screenshots:
      job.kind === "qa" ? await storeScreenshots(context, id, artifact.screenshots) : undefined,
  };
}

function checkedResult(job: Job, payload: unknown): { result?: unknown; dropped?: DroppedRow[] } {
  const role: Role | undefined = leadRoles[job.kind];
  if (!role) return {};
  const validation = validate(role, payload, job.task);
  if (validation.ok) return { result: validation.result };
  const saved = salvage(role, payload, job.task);
  if (!saved) throw new BadArtifact(rejectionMessage(validation.findings));
  return saved;
}

function checkedNotes(job: Job, { notes }: Artifact, result: unknown): Outcome["notes"] {
  if (job.kind === "review" && result)
    return { ...notes, panel: withOwedReports(job, result as Verdict, notes?.panel) };
  const duplicates = [
    ...(notes?.duplicates ?? []),
    ...(notes?.twins ?? []).map(({ issue, title }) => ({ issue, overlap: title })),
  ];
  const findings = "open_work" in job.task ? dedupe.check({ duplicates }, job.task) : [];
  if (findings.length > 0) throw new BadArtifact(rejectionMessage(findings));
  return job.kind === "spec" ? checkedSpecNotes(job, result, notes) : notes;
}

async function checkedChange(
  { client, plan, slug }: Context,
  job: Job,
  { change = [], failure }: Artifact,
): Promise<ChangedFile[]> {
  if (change.length > 0 && !leadRoles[job.kind]?.writes)
    throw new BadArtifact(`A ${job.kind} job may not change files.`);
  const code = job.kind === "docs" ? checkDocumentationOnly(change, job.settings.doc_paths) : [];
  if (code.length > 0) throw new BadArtifact(rejectionMessage(code));
  const sides =
    job.kind === "resolve" ? await sidesOf(client, job, takenFromOurs(change)) : undefined;
  const item = itemsOf(plan).find((one) => one.job?.id === job.id);
  const settings = {
    ...repoOf(plan, { repo: slug }).settings,
    protected_paths: [...protectedIn(plan, slug), ...(item ? frozenFor(plan, item) : [])],
  };
  const rules = { settings, sides, origin: originAt(client, job.commit) };
  if (failure) return acceptablePart(change, rules);
  const findings = await inspectChange(change, rules);
  if (findings.length > 0) throw new BadArtifact(rejectionMessage(findings));
  return change;
}

async function sidesOf(
  client: RepoClient,
  job: JobOf<"resolve">,
  files: readonly ChangedPath[],
): Promise<MergeSides> {
  const paths = files.map(({ path }) => path);
  const [ours, base] = await Promise.all([
    readSnapshot(client, job.ours, paths),
    readSnapshot(client, job.base, paths),
  ]);
  return { ours: (path) => fileIn(ours, path), base: (path) => fileIn(base, path) };
}
