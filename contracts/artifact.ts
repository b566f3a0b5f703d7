import * as z from "zod";
import { changedFile } from "./change.ts";
import { coercion } from "./coerce.ts";
import { checklist } from "./documentation.ts";
import { CONTRACT_VERSION } from "./job.ts";
import { panel } from "./panel.ts";
import { qaReport, screenshots } from "./qa.ts";
import { duplicate } from "./roles/dedupe/contract.ts";
import { discovery } from "./roles/implementer_discovery/contract.ts";
import { proposedPlan } from "./roles/planner/contract.ts";
import { specReview } from "./roles/spec_reviewer/contract.ts";
import { investigation } from "./roles/wedge_investigator/contract.ts";
import { droppedRows } from "./rows.ts";
import { reply } from "./task.ts";

export const ARTIFACT_NAME = "planloom-result";
export const ARTIFACT_FILE = "result.json";

/** Room for the largest change in base64, and the records around it. */
export const ARTIFACT_LIMIT_BYTES = 40 * 2 ** 20;

const amount = z.number().nonnegative().default(0);

export const usage = z.object({
  input_tokens: amount,
  output_tokens: amount,
  cache_read_tokens: amount,
  cache_write_tokens: amount,
  turns: amount,
  usd: amount,
});
export type Usage = z.infer<typeof usage>;

const roleRun = usage.extend({
  role: z.string(),
  engine: z.string(),
  seconds: amount,
  rejections: z.array(z.string()),
  coercions: z.array(coercion),
  added_text: z.string().optional(),
});
export type RoleRun = z.infer<typeof roleRun>;

const failure = z.object({
  cause: z.enum([
    "refused",
    "version",
    "duplicate",
    "model-key",
    "setup",
    "reference",
    "time-limit",
    "spend-limit",
    "no-result",
    "blocked",
    "unmergeable",
    "sandbox",
    "qa-start",
    "provider",
    "crash",
  ]),
  detail: z.string(),
  /** For `provider`: when it said that it would take requests again, in milliseconds since 1970. */
  retry_at: z.number().optional(),
});
export type JobFailure = z.infer<typeof failure>;

const commandFailure = z.object({
  command: z.string(),
  log: z.string(),
  /** Whether the same command fails without the work's change. Left out if that is not known. */
  on_base: z.boolean().optional(),
});
export type CommandFailure = z.infer<typeof commandFailure>;

/** What a job's other roles and steps found. */
const notes = z.object({
  /** Roles that gave no result, which the job went on without. */
  gaps: z.array(z.string()).optional(),
  duplicates: z.array(duplicate).optional(),
  /** The issues to file, by title, that another issue or pull request already covers. */
  twins: z.array(z.object({ title: z.string(), issue: z.int() })).optional(),
  dropped_rows: droppedRows.optional(),
  /** What the plan reviewer still holds against the plan. */
  objections: z.array(z.string()).optional(),
  /** The planner's last well-formed submission, when the job ended with no plan. */
  refused_plan: proposedPlan.optional(),
  /** Of the spec that the drafter's result leads to. */
  spec_review: specReview.optional(),
  discovery: discovery.optional(),
  docs: checklist.optional(),
  /** The paths that a merge needed an agent for. None if git and the lock files' tools were enough. */
  conflicts: z.array(z.string()).optional(),
  investigation: investigation.optional(),
  panel: panel.optional(),
  qa: qaReport.optional(),
  probe: z.object({ passed: z.boolean(), log: z.string() }).optional(),
});
export type Notes = z.infer<typeof notes>;

/** A person's comment that the agent was given before its result, and what it answered. */
const readComment = z.object({ id: z.string(), reply: reply.omit({ concern: true }).optional() });
export type ReadComment = z.infer<typeof readComment>;

/** What a job made. Any part may be there beside a failure, so that partial work is kept. */
const product = z.object({
  /** The lead role's result, which the App validates again. */
  result: z.unknown().optional(),
  change: z.array(changedFile).optional(),
  /** Only beside a result that is no question. */
  read: z.array(readComment).optional(),
  screenshots: screenshots.optional(),
  gate_failure: commandFailure.optional(),
  failure: failure.optional(),
  notes: notes.optional(),
  /** From a survey. `paths` is left out for a repository too large to list. */
  tree: z
    .object({ outline: z.array(z.string()), paths: z.array(z.string()).optional() })
    .optional(),
});
export type Product = z.infer<typeof product>;

export const artifactSchema = product.extend({
  version: z.literal(CONTRACT_VERSION),
  task_hash: z.string().optional(),
  runs: z.array(roleRun),
});
export type Artifact = z.infer<typeof artifactSchema>;

export function totalUsd(runs: readonly RoleRun[]): number {
  return runs.reduce((sum, run) => sum + run.usd, 0);
}
