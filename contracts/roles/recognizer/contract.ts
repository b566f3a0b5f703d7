import * as z from "zod";
import { list, text, title } from "../../fields.ts";
import { when, type Finding, type Role } from "../../role.ts";
import { MOST_ROWS, surplusRows } from "../../rows.ts";
import { checkAction, clipped, groundFields, itemArgs, watchTask } from "../../watching.ts";
import prompt from "./prompt.md";

/** Once is an accident. */
const LEAST_EVIDENCE = 2;

const task = watchTask.extend({
  upgrade_pull: z
    .int()
    .optional()
    .describe("The pull request that Planloom last opened to move the workflow to a newer Action."),
  findings: list(z.string(), "What you found at earlier runs."),
  reflection: z.string().default("").describe("What you told yourself at your last run."),
});
export type RecognizerTask = z.infer<typeof task>;

const args = z.object({
  ...itemArgs,
  title: title("For a proposal: what is wrong, in one line.").optional(),
  setting: text("For `propose_settings`: its path, such as `roles.planner.effort`.").optional(),
  value: z
    .union([z.string(), z.number(), z.boolean(), z.array(z.string())])
    .optional()
    .describe("For `propose_settings`: the new value or, for a list, the entries to add."),
  role: text("For `propose_prompt`: the role whose prompt gains `text`.").optional(),
  signature: text("For `defer`: the `signature` of the cited events.").optional(),
  days: z.int().min(1).max(30).optional().describe("For `defer`: how long. 7 if left out."),
});

const action = z.object({
  kind: z.enum([
    "cancel",
    "move",
    "amend",
    "reject_plan",
    "file_issue",
    "propose_settings",
    "propose_prompt",
    "flag_outdated",
    "defer",
  ]),
  ...groundFields,
  args: args.default({}),
});
export type RecognizerAction = z.infer<typeof action>;

const NEEDS: Record<RecognizerAction["kind"], (keyof z.infer<typeof args>)[]> = {
  cancel: ["issue"],
  move: ["issue", "after"],
  amend: ["issue", "text"],
  reject_plan: ["issue", "text"],
  file_issue: ["title", "text"],
  propose_settings: ["title", "setting", "value"],
  propose_prompt: ["title", "role", "text"],
  flag_outdated: [],
  defer: ["signature"],
};

const result = z.object({
  actions: list(action, `What to do, at most ${MOST_ROWS}. Often nothing.`),
  findings: list(clipped(500, ""), "Each pattern that you saw, in a sentence or two.").overwrite(
    (findings) => findings.filter(Boolean).slice(0, MOST_ROWS),
  ),
  reflection: clipped(2000, "What to look for at your next run.").default(""),
});
export type Recognition = z.infer<typeof result>;

export const recognizer: Role<RecognizerTask, Recognition> = {
  name: "recognizer",
  prompt,
  writes: false,
  mayAsk: false,
  lenient: { actions: "drop", findings: "keep-as-text", reflection: "keep-as-text" },
  task,
  result,
  check: ({ actions }, given) => [
    ...surplusRows("actions", actions),
    ...actions.flatMap((row, at) => checkRow(`actions[${at}]`, row, given)),
  ],
};

function checkRow(place: string, row: RecognizerAction, given?: RecognizerTask): Finding[] {
  const { signature } = row.args;
  const alike = given?.events.filter(
    (event) => row.evidence.includes(event.id) && event.signature === signature,
  );
  return [
    ...checkAction(place, row, NEEDS[row.kind], given),
    ...when(
      row.evidence.length < LEAST_EVIDENCE,
      `${place}.evidence`,
      `needs ${LEAST_EVIDENCE} different event ids. What happened once is a finding.`,
    ),
    ...when(
      row.kind === "defer" && alike?.length === 0,
      `${place}.args.signature`,
      "is not the signature of any cited event. Copy it from one.",
    ),
  ];
}
