import * as z from "zod";
import { SECOND_OPINION } from "./panel.ts";
import { qaSettings } from "./qa.ts";
import { roles } from "./roles/index.ts";
import { specTestSettings } from "./spec/skeletons/layout.ts";
import { stewardshipSettings } from "./stewardship.ts";

export const SETTINGS_PATH = ".github/planloom.yml";

/** The owner's repository whose settings are the defaults of all the others. */
export const ORGANISATION_REPO = ".github";

/** The limits that all repositories of an installation draw on together. */
export const SHARED_CAPS = ["parallel_jobs", "usd_per_day", "minutes_per_day"] as const;

function strings(
  description: string,
  one = z.string().trim().min(1, "must not be empty"),
): z.ZodDefault<z.ZodType<string[]>> {
  return z
    .preprocess((value) => (typeof value === "string" ? [value] : value), z.array(one))
    .default([])
    .describe(description);
}

const engine = z.enum(["claude", "codex", "gemini", "command"]);

export const roleSettings = z.strictObject({
  engine: engine.optional(),
  model: z.string().trim().min(1).optional(),
  effort: z.enum(["low", "medium", "high", "xhigh", "max"]).optional(),
});
export type RoleSettings = z.infer<typeof roleSettings>;

const dollars = z.number().nonnegative();
const price = z.strictObject({ input: dollars, output: dollars, cached_input: dollars.optional() });
export type Price = z.infer<typeof price>;

const invariant = z.strictObject({
  paths: strings("The code that must keep it.").refine(
    (paths) => paths.length > 0,
    "must name at least one path",
  ),
  test: z.string().trim().min(1, "must not be empty"),
});

const phases = z.strictObject({
  dedupe: z.boolean().default(true).describe("Compare new work with work in flight."),
  plan_review: z.boolean().default(true).describe("Have a second agent review each plan."),
  discovery: z
    .boolean()
    .default(true)
    .describe("Have an agent read the code before the implementer or the reviewer starts."),
  panel: z
    .boolean()
    .default(true)
    .describe(
      "Review a PR into the default branch through several lenses, and have skeptics test their findings.",
    ),
  second_opinion: z
    .boolean()
    .default(true)
    .describe("After a final approval, have a fresh reviewer look for the reason not to merge."),
  qa: z
    .boolean()
    .default(false)
    .describe("Have agents test the running app in a browser before the final review."),
  docs: z
    .boolean()
    .default(false)
    .describe("Have agents update the documentation before the final review."),
  parity: z
    .boolean()
    .default(false)
    .describe("Compare the plan and the code with a reference implementation."),
});

export const DEFAULT_PLAN_DAYS = 7;

const limits = z.strictObject({
  parallel_jobs: z.int().min(1).default(10).describe("Jobs at once, across the installation."),
  children: z.int().min(1).max(100).default(50).describe("Children in one plan."),
  refer_backs: z.int().min(0).default(5).describe("Automatic refer-backs for one pull request."),
  spec_revisions: z
    .int()
    .min(0)
    .default(3)
    .describe("Revisions of a spec, to settle its findings, before a person is shown it."),
  unpriced_tokens_per_job: z
    .int()
    .min(1)
    .default(1_000_000)
    .describe(
      "Tokens for one job on models with no known price. Output counts five times, and cached input a tenth.",
    ),
  job_minutes: z.number().positive().max(350).default(60).describe("Time for one job."),
  plan_days: z
    .number()
    .positive()
    .default(DEFAULT_PLAN_DAYS)
    .describe(
      "Days that a plan may be at work before it stops, or may wait for a person before its one reminder.",
    ),
  usd_per_job: z.number().positive().default(10).describe("Model spend for one job."),
  usd_per_plan: z
    .number()
    .positive()
    .default(100)
    .describe("Model spend for one request, until a writer's `/resume` raises it."),
  usd_per_day: z
    .number()
    .positive()
    .default(300)
    .describe("Model spend in one UTC day, across the installation."),
  minutes_per_plan: z
    .number()
    .positive()
    .default(3000)
    .describe("Runner minutes for one request, until a writer's `/resume` raises it."),
  minutes_per_day: z
    .number()
    .positive()
    .default(10_000)
    .describe("Runner minutes in one UTC day, across the installation."),
});

const sandbox = z.strictObject({
  hosts: strings(
    "More hosts that set-up, agents and the gate may reach, as `host`, `*.domain` or `host:port`.",
    z.string().regex(/^(\*\.)?[\w-]+(\.[\w-]+)*(:\d+)?$/, "must be a host, with no scheme or path"),
  ),
  ports: z
    .array(z.int().min(1024).max(65_535))
    .default([])
    .describe("Ports of services on the runner's loopback, which answer inside the sandbox too."),
  env: strings(
    "Variables for set-up, agents and the gate: `NAME=value`, or `NAME` to pass on the runner's.",
    z.string().regex(/^[A-Za-z_]\w*(=|$)/, "must be NAME or NAME=value"),
  ),
  readable: strings(
    "More files and folders of the runner that the sandbox may read.",
    z.string().regex(/^~?\//, "must start with / or ~/"),
  ),
});

export const settingsSchema = z
  .strictObject({
    engine: engine.default("claude").describe("The agent that runs each role."),
    agent_command: z
      .string()
      .trim()
      .min(1)
      .optional()
      .describe("The shell command for `engine: command`."),
    roles: z
      .strictObject(
        Object.fromEntries(
          [...roles.map(({ name }) => name), SECOND_OPINION].map((name) => [
            name,
            roleSettings.optional(),
          ]),
        ),
      )
      .default({})
      .describe("For each role by name, and for `second_opinion`: `engine`, `model` and `effort`."),
    prices: z
      .record(z.string(), price)
      .default({})
      .describe(
        "For a model's id, dollars for a million tokens: `input`, `output` and, if it is cheaper, `cached_input`. Adds to the built-in prices, or overrides them.",
      ),
    setup: strings("Commands that prepare the checkout, such as `npm ci`."),
    gate: strings("Commands that a change must pass, such as `npm test`."),
    repos: strings("Other repositories that a plan may change. Each must list this one too."),
    branch_model: z
      .enum(["continuous", "deferred", "per-child"])
      .default("continuous")
      .describe(
        "`continuous` lands each child on the plan branch when it is ready; `deferred` holds every child until all are approved; `per-child` sends each child's PR to the default branch.",
      ),
    stacking: z
      .boolean()
      .default(true)
      .describe("Whether a child starts on its dependencies' code before that is reviewed."),
    wait_for_child_ci: z
      .boolean()
      .default(true)
      .describe(
        "With `false`, children land on the gate and the review alone, and CI judges the plan PR.",
      ),
    ignored_checks: strings(
      "Names of checks that Planloom neither waits for nor repairs. `*` matches any text. Required checks always count.",
    ),
    lock_files: z
      .record(z.string(), z.string().trim().min(1))
      .default({})
      .describe(
        "For a lock file's name, the command that makes it again in its folder after a conflict. Adds to the built-in ones.",
      ),
    merge: z
      .enum(["manual", "auto"])
      .default("manual")
      .describe(
        "With `auto`, Planloom merges a ready PR into the default branch once the repository's rules allow it.",
      ),
    bare_commands: z
      .boolean()
      .default(true)
      .describe(
        "With `false`, commands count only as `/planloom <verb>`, for repositories where another bot owns `/approve` or `/retry`.",
      ),
    second_opinion_on_review: z
      .boolean()
      .default(false)
      .describe("With `true`, `phases.second_opinion` applies to `/review` on a person's PR too."),
    hold_code: z
      .boolean()
      .default(false)
      .describe(
        "With `true`, no agent's commit reaches a branch, and so your CI, until a writer approves that exact code.",
      ),
    plan_approval: z
      .enum(["auto", "manual"])
      .default("auto")
      .describe("With `manual`, every plan waits for `/approve`."),
    phases: phases.prefault({}),
    stewardship: stewardshipSettings.prefault({}),
    limits: limits.prefault({}),
    sandbox: sandbox.prefault({}),
    qa: qaSettings.optional(),
    spec_tests: specTestSettings.optional(),
    protected_paths: strings("More paths that agents may not change, as `.gitignore` patterns."),
    layers: z
      .record(z.string().trim().min(1), z.string().trim().min(1, "must not be empty"))
      .default({})
      .describe(
        "For a `.gitignore` pattern, the document with that code's conventions. Agents get it from the default branch.",
      ),
    invariants: z
      .record(z.string(), invariant)
      .default({})
      .describe(
        "For each thing that must stay true: the `paths` that can break it, and the `test` that guards it.",
      ),
    sensitive_paths: strings(
      "Paths in which the reviewer wants a test for each change of behaviour, as `.gitignore` patterns.",
    ),
    reference: z
      .string()
      .trim()
      .overwrite((path) => path.replace(/^(\.?\/)+|\/+$/g, ""))
      .regex(
        /^(?!\.\.?(\/|$))[^:]+$/,
        "must be a folder of this repository, such as legacy/billing",
      )
      .optional()
      .describe("For `phases.parity`: the folder that holds the reference implementation."),
    doc_paths: strings("More files that count as documentation, as `.gitignore` patterns."),
    dummy_secrets: strings(
      "What the secret scanner finds is accepted if it contains one of these texts.",
    ),
  })
  .refine((settings) => settings.qa !== undefined || !settings.phases.qa, {
    path: ["qa"],
    message: "is needed, with `start` and `url`, because `phases.qa` is on",
  })
  .refine((settings) => settings.agent_command !== undefined || !usesCommand(settings), {
    path: ["agent_command"],
    message: "is needed, because an engine is set to `command`",
  })
  .refine((settings) => settings.reference !== undefined || !settings.phases.parity, {
    path: ["reference"],
    message: "is needed, because `phases.parity` is on",
  });
export type Settings = z.infer<typeof settingsSchema>;

interface EngineChoices {
  engine: string;
  roles: Record<string, RoleSettings | undefined>;
}

function usesCommand(choices: EngineChoices): boolean {
  return [choices, ...Object.values(choices.roles)].some((choice) => choice?.engine === "command");
}
