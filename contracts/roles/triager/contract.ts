import * as z from "zod";
import { list, text } from "../../fields.ts";
import { openWorkField } from "../../open-work.ts";
import { when, type Finding, type Role } from "../../role.ts";
import { surplusRows } from "../../rows.ts";
import { event, issueToFile, seenItem, type IssueToFile } from "../../stewardship.ts";
import { baseTask } from "../../task.ts";
import prompt from "./prompt.md";

export const triageTask = baseTask.extend({
  stuck: seenItem
    .extend({
      kind: z.enum(["planning", "child", "only-child", "child-in-another-repository", "plan-pull"]),
      cause: z.string(),
      detail: z.string(),
    })
    .optional()
    .describe("The item that has stopped, and why."),
  neighbours: list(seenItem, "The rest of its plan."),
  events: list(event, "What has happened to it, oldest first. Cite only these ids."),
  tried: list(z.string(), "What has been done about its stops already, which was not enough."),
  open_work: openWorkField,
});
type TriageTask = z.infer<typeof triageTask>;

export const evidenceField = list(z.string(), "The ids of the events that this rests on.");

const grounds = {
  confidence: z.enum(["high", "medium", "low"]).describe("Only `high` acts without a person."),
  rationale: text("What you saw, and why this gets past it. A person reads this."),
  evidence: evidenceField,
};

/** The tool shows one shape for `args`, so it lists what any action takes. */
const args = z.object({
  issues: z.array(z.int()).optional().describe("For drop_dependency: what to stop waiting for."),
  text: text("For propose_amendment and escalate_plan_defect: what should change.").optional(),
  ...issueToFile.partial().shape,
  question: text("For ask_person: what only a person can decide.").optional(),
  options: z
    .array(text("A direction that the work could be given, word for word."))
    .max(6)
    .optional()
    .describe("For ask_person: the answers that you can see, best first."),
});

const NEEDED_ARGS = {
  requeue: [],
  drop_dependency: [],
  abandon_orphan: [],
  close_finished: [],
  propose_amendment: ["text"],
  escalate_plan_defect: ["text"],
  pass_to_recognizer: [],
  file_issue: ["title", "body"],
  ask_person: ["question"],
  nothing: [],
} satisfies Record<string, (keyof z.infer<typeof args>)[]>;

const row = z.object({
  action: z.enum(Object.keys(NEEDED_ARGS) as (keyof typeof NEEDED_ARGS)[]),
  ...grounds,
  args: args.default({}),
});
export type TriageRow = z.infer<typeof row>;

const result = z.object({
  actions: z.array(row).describe("What to do about the item, best first."),
});

export const triager: Role<TriageTask, z.infer<typeof result>> = {
  name: "triager",
  prompt,
  writes: false,
  mayAsk: false,
  lenient: { actions: "drop" },
  task: triageTask,
  result,
  check: ({ actions }, given) => [
    ...surplusRows("actions", actions),
    ...actions.flatMap((one, at) => [
      ...NEEDED_ARGS[one.action].flatMap((name) =>
        when(!one.args[name], `actions[${at}].args.${name}`, `is needed for ${one.action}.`),
      ),
      ...(given ? checkEvidence(one.evidence, `actions[${at}].evidence`, given) : []),
      ...(given?.stuck ? checkFit(one, `actions[${at}]`, given.stuck) : []),
    ]),
  ],
};

export function checkEvidence(
  ids: string[],
  field: string,
  { events }: Pick<TriageTask, "events">,
): Finding[] {
  const invented = ids.filter((cited) => events.every(({ id }) => id !== cited));
  return when(invented.length > 0, field, `cites what is not in \`events\`: ${invented.join()}.`);
}

function checkFit(
  { action, args: { issues = [] } }: TriageRow,
  field: string,
  { kind, cause, waits_for: awaited }: NonNullable<TriageTask["stuck"]>,
): Finding[] {
  const onlyIf = (fits: boolean, what: string): Finding[] =>
    when(!fits, `${field}.action`, `cannot be ${action}, which is only for ${what}.`);
  switch (action) {
    case "abandon_orphan":
      return onlyIf(kind === "child" && cause === "orphaned", "a child whose `cause` is orphaned");
    case "close_finished":
      return onlyIf(kind === "child", "a child with an issue of its own");
    case "propose_amendment":
      return onlyIf(kind === "child" || kind === "only-child", "a child");
    case "drop_dependency":
      return when(
        issues.length > 0 ? issues.some((one) => !awaited.includes(one)) : cause !== "orphaned",
        `${field}.args.issues`,
        `must name issues that it waits for, which are: ${awaited.join(", ") || "none"}.`,
      );
    default:
      return [];
  }
}

/** Whether it is meant to get the item going, or out of the plan. */
export function isRemedy({ action }: TriageRow): boolean {
  return !["pass_to_recognizer", "file_issue", "ask_person", "nothing"].includes(action);
}

/** Without an answer, the item goes on to the investigator. */
export function hasAnswer(rows: readonly TriageRow[]): boolean {
  return rows.some(
    (one) => one.confidence === "high" && (isRemedy(one) || one.action === "ask_person"),
  );
}

export function issueIn({ action, args: { title, body } }: TriageRow): IssueToFile | undefined {
  return action === "file_issue" && title && body ? { title, body } : undefined;
}
