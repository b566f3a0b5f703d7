import { createHash } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import * as z from "zod";
import { checklist } from "./documentation.ts";
import { sha } from "./fields.ts";
import { testRun } from "./qa.ts";
import type { Role } from "./role.ts";
import { assemblyFixer } from "./roles/assembly_fixer/contract.ts";
import { docsWriter } from "./roles/docs_writer/contract.ts";
import { implementer } from "./roles/implementer/contract.ts";
import { implementerDiscovery } from "./roles/implementer_discovery/contract.ts";
import { mergeResolver } from "./roles/merge_resolver/contract.ts";
import { amendingPlanner } from "./roles/planner/amendment.ts";
import { planner } from "./roles/planner/contract.ts";
import { prEditor } from "./roles/pr_editor/contract.ts";
import { qaPlanner } from "./roles/qa_planner/contract.ts";
import { recognizer } from "./roles/recognizer/contract.ts";
import { reviewer } from "./roles/reviewer/contract.ts";
import { specDrafter } from "./roles/spec_drafter/contract.ts";
import { steward } from "./roles/steward/contract.ts";
import { triager } from "./roles/triager/contract.ts";
import { wedgeInvestigator } from "./roles/wedge_investigator/contract.ts";
import { settingsSchema } from "./settings.ts";
import { baseTask } from "./task.ts";

/** Raised whenever an App and an Action of different builds would misread each other. */
export const CONTRACT_VERSION = 1;

export const WORKFLOW_FILE = "planloom.yml";
export const WORKFLOW_PATH = `.github/workflows/${WORKFLOW_FILE}`;

/** An engine that calls a model needs one of its keys. */
export const ENGINE_KEYS: Record<string, readonly string[]> = {
  claude: ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"],
  codex: ["OPENAI_API_KEY"],
  gemini: ["GEMINI_API_KEY"],
};

/** The secrets that the workflow hands to the Action. */
export const MODEL_KEYS: readonly string[] = Object.values(ENGINE_KEYS).flat();

/** On a runner, this names a folder to leave out of the sandbox. */
export const HIDDEN_FOLDER = "PLANLOOM_HIDDEN_FOLDER";

/** Set to `1` on a runner, this switches the sandbox off. No setting in a repository can. */
export const NO_SANDBOX = "PLANLOOM_NO_SANDBOX";

/** The one file of the commit that carries a job too large for the dispatch inputs. */
export const JOB_FILE = "job.json";

const common = z.object({
  version: z.literal(CONTRACT_VERSION),
  id: z.string(),
  settings: settingsSchema,
  /** What the job checks out. */
  commit: sha,
});

export const jobSchema = z.discriminatedUnion("kind", [
  common.extend({
    kind: z.literal("plan"),
    task: planner.task,
    /** Whether to look for work in flight that already does what is asked. */
    dedupe: z.boolean(),
    /** Every path of each other repository that is small enough to list. */
    trees: z.record(z.string(), z.array(z.string())),
  }),
  common.extend({ kind: z.literal("spec"), task: specDrafter.task, dedupe: z.boolean() }),
  common.extend({ kind: z.literal("amend"), task: amendingPlanner.task }),
  common.extend({ kind: z.literal("survey"), task: implementerDiscovery.task }),
  common.extend({ kind: z.literal("recognize"), task: recognizer.task }),
  common.extend({ kind: z.literal("steward"), task: steward.task }),
  common.extend({ kind: z.literal("checkup"), task: baseTask }),
  common.extend({ kind: z.literal("probe"), task: baseTask, command: z.string() }),
  common.extend({
    kind: z.literal("implement"),
    task: implementer.task,
    discover: z.boolean(),
    /** The spec's generated tests by path, for the checkout. `null` removes a file. */
    skeletons: z.record(z.string(), z.string().nullable()).optional(),
    /** Whether `commit` has passed the gate, so that an answer with no change needs none. */
    gated: z.boolean().default(false),
    /** The commit below all of the work's own change. */
    base: sha,
  }),
  common.extend({
    kind: z.literal("docs"),
    task: docsWriter.task,
    base: sha,
    gated: z.boolean(),
    /** What an earlier job left. Without one, the job starts by listing the pages. */
    checklist: checklist.optional(),
  }),
  common.extend({
    kind: z.literal("resolve"),
    task: mergeResolver.task,
    /** What `ours` changed since `base` is merged into `commit`, and the job's change applies to `commit`. */
    ours: sha,
    base: sha,
  }),
  common.extend({
    kind: z.literal("assemble"),
    task: assemblyFixer.task,
    /** The head of the default branch. */
    base: sha,
  }),
  common.extend({
    kind: z.literal("review"),
    task: reviewer.task,
    base: sha,
    /** A person's pull request, which gets the lenses although its review is not final. */
    guest: z.boolean().default(false),
    /** A fork's pull request, of which nothing may run. */
    foreign: z.boolean().default(false),
    /** The whole plan is one child of a few points. */
    trivial: z.boolean().default(false),
  }),
  common.extend({
    kind: z.literal("qa"),
    task: qaPlanner.task,
    base: sha,
    /** As earlier rounds left them. With none, the job plans them. */
    tests: z.array(testRun),
    /** What a job that was cut short has already run of this round. */
    ran: z.array(testRun).optional(),
    /** No round can follow, so every test runs. */
    last: z.boolean(),
  }),
  common.extend({ kind: z.literal("retitle"), task: prEditor.task }),
  common.extend({
    kind: z.literal("triage"),
    task: wedgeInvestigator.task,
    /** Those that may run. The investigator does only if the triager has no answer. */
    roles: z.array(z.enum(["triager", "wedge_investigator"])),
  }),
]);
export type Job = z.infer<typeof jobSchema>;
export type JobKind = Job["kind"];
export type JobOf<Kind extends JobKind> = Extract<Job, { kind: Kind }>;

/** The role whose result each kind of job returns. */
export const leadRoles = {
  plan: planner,
  spec: specDrafter,
  amend: amendingPlanner,
  survey: undefined,
  probe: undefined,
  checkup: undefined,
  recognize: recognizer,
  steward,
  implement: implementer,
  docs: docsWriter,
  review: reviewer,
  resolve: mergeResolver,
  assemble: assemblyFixer,
  qa: qaPlanner,
  retitle: prEditor,
  triage: triager,
} satisfies Record<JobKind, Role | undefined>;
export type ResultOf<Kind extends JobKind> = z.infer<
  NonNullable<(typeof leadRoles)[Kind]>["result"]
>;

export function hashJob(json: string): string {
  return createHash("sha256").update(json).digest("hex");
}

export function packJob(json: string): string {
  return gzipSync(json).toString("base64");
}

export function unpackJob(packed: string): string {
  return gunzipSync(Buffer.from(packed, "base64")).toString();
}

export function jobRef(id: string): string {
  return `refs/planloom/jobs/${id}`;
}

/** A run carries no inputs in GitHub's API, so its title is what ties it to a job. */
export function runTitle(id: string): string {
  return `Planloom ${id}`;
}

export function jobIdOf(title: string): string | undefined {
  return /^Planloom (\S+)$/.exec(title)?.[1];
}
