import type { Effect, EffectInput, EffectResult, EffectType } from "../../flow/effect.ts";
import type { Fact } from "../../flow/fact.ts";
import { isCosmetic } from "../../flow/show.ts";
import type { Entry } from "./entry.ts";

/** What an effect wrote to GitHub, or `false` if it turned out to write nothing. */
type Wording<Type extends EffectType> = (
  input: EffectInput<Type>,
  result: EffectResult<Type>,
) => string | false;

const short = (commit: string): string => commit.slice(0, 7);
const branch = (ref: string): string => ref.replace("refs/heads/", "");

/** Effects that only read have no line. A dispatch has its own, which names the job. */
const WORDINGS: { [Type in EffectType]?: Wording<Type> } = {
  "propose-setup": (_input, { onboarding, upgrade }) =>
    Boolean(onboarding ?? upgrade) &&
    `has proposed its ${onboarding ? "set-up" : "upgrade"} in #${onboarding ?? upgrade}`,
  "check-settings": ({ head }, { checked }) => checked && `checked the settings at ${short(head)}`,
  "post-clearance": () => "asked for held code to be approved",
  "cancel-run": ({ runId }) => `cancelled run ${runId}`,
  "ensure-branch": (input) => `set up the branch ${input.branch}`,
  commit: ({ to }, made) =>
    "head" in made &&
    `committed ${short(made.head)} ${"ref" in to ? `to ${branch(to.ref)}` : "and held it off any branch"}`,
  publish: ({ ref }, made) => "head" in made && `committed ${short(made.head)} to ${branch(ref)}`,
  "merge-target": (input, made) =>
    "head" in made && Boolean(made.head) && `merged ${input.target} into ${input.branch}`,
  "release-held": () => "deleted the plan's held commits",
  "empty-commit": ({ ref }, { head }) =>
    head !== undefined && `pushed an empty commit to ${branch(ref)} to start CI`,
  "write-lessons": ({ ref }, made) =>
    "head" in made && Boolean(made.head) && `committed the lessons to ${branch(ref)}`,
  "lift-lessons": ({ ref }, { lifted }) =>
    lifted !== undefined && `set the lessons on ${branch(ref)} aside for a merge`,
  "write-spec": ({ ref, version }, made) =>
    "head" in made &&
    Boolean(made.head) &&
    `committed version ${version} of the spec to ${branch(ref)}`,
  "show-notebook": () => "updated its notebook",
  "delete-ref": ({ ref }) => `tidied away ${branch(ref)}`,
  "file-issue": ({ title }) => `filed the issue “${title}”`,
  "file-follow-up": ({ title, existing }) => !existing && `filed the follow-up “${title}”`,
  "file-fault": ({ title }) => `reported the fault “${title}”`,
  "edit-issue": () => "edited an issue",
  "link-blocker": ({ linked }) => `${linked ? "added" : "removed"} a “blocked by” link`,
  "post-proposal": ({ specVersion }) =>
    `posted ${specVersion ? `version ${specVersion} of the spec` : "a plan"} for approval`,
  "close-issue": ({ reason }) => `closed an issue as ${reason.replace("_", " ")}`,
  comment: () => "commented",
  "open-pull": ({ title }, made) => "number" in made && `opened the pull request “${title}”`,
  "retitle-pull": ({ title }) => `retitled a pull request as “${title}”`,
  dequeue: () => "took a pull request out of the merge queue",
  "mark-ready": () => "marked a pull request ready for review",
  "close-pull": () => "closed a pull request",
  rerun: ({ id }, { started }) => started && `ran workflow run ${id} again`,
  "answer-thread": ({ body }) => `${body ? "answered" : "updated"} a review thread`,
  react: () => "acknowledged a comment",
  steer: () => "passed comments to a running job",
  "post-review": () => "posted a review",
  land: ({ base }, landing) =>
    landing.landed
      ? `merged a pull request into ${base}`
      : landing.because === "queued" && "put a pull request in the merge queue",
  "show-status": () => "updated the status comment",
  "show-label": ({ add }) => (add ? `set the label ${add}` : "removed its label"),
  "show-check": ({ check }) => `updated the check “${check.name}”`,
  "show-body": () => "updated a pull request's description",
};

/** How an effect went, if it wrote to GitHub or failed. */
export function writeIn({ type, repo, input }: Effect, report: Fact): Entry[] {
  if (report.type === "effect-failed")
    return [{ kind: "failure", text: `failed at the step “${type}”`, evidence: report.detail }];
  if (report.type !== "effect-done") return [];
  const wording = WORDINGS[type] as
    | ((input: unknown, result: unknown) => string | false)
    | undefined;
  const text = wording?.(input, report.result);
  if (!text) return [];
  const { number } = { ...input, ...(report.result as object) } as { number?: number };
  return [
    {
      kind: isCosmetic(type) || type === "react" ? "display" : "write",
      text,
      at: number ? { repo, number } : undefined,
      evidence: type === "comment" ? (input as EffectInput<"comment">).body : undefined,
    },
  ];
}
