import * as z from "zod";
import { list, text, title } from "../../fields.ts";
import type { Finding, Role } from "../../role.ts";
import { MOST_ROWS, surplusRows } from "../../rows.ts";
import { stewardshipRole } from "../../stewardship.ts";
import { checkAction, clipped, groundFields, itemArgs, watchTask } from "../../watching.ts";
import prompt from "./prompt.md";

const task = watchTask.extend({
  woken_by: list(z.string(), "Why you are awake: alerts, the timer, or what a writer asks of you."),
  flow: list(z.string(), "How the flow of work has changed since your last wake."),
  paused_roles: list(z.string(), "Roles that do not run until a writer resumes them."),
  notes: z.string().default("").describe("Your own notes from your last wake."),
  findings: list(z.string(), "What the recognizer has found lately."),
});
export type StewardTask = z.infer<typeof task>;

const args = z.object({
  ...itemArgs,
  level: z.int().min(0).max(4).optional().describe("For `reprioritise`: 0 is the most urgent."),
  other: z.int().optional().describe("For `link`: the issue that `issue` must wait for."),
  role: stewardshipRole.optional().describe("For `pause_role`."),
});

const action = z.object({
  kind: z.enum(["amend", "move", "reprioritise", "link", "cancel", "rearm", "pause_role"]),
  ...groundFields,
  args: args.default({}),
});
export type StewardAction = z.infer<typeof action>;

const NEEDS: Record<StewardAction["kind"], (keyof z.infer<typeof args>)[]> = {
  amend: ["issue", "text"],
  move: ["issue", "after"],
  reprioritise: ["issue", "level"],
  link: ["issue", "other"],
  cancel: ["issue"],
  rearm: ["issue"],
  pause_role: ["role"],
};

const option = z.object({
  text: title("The choice, as a person would say it."),
  action: action.optional().describe("What choosing it does. Leave out for doing nothing."),
});

const result = z.object({
  summary: clipped(4000, "What you saw and did, for the repository's writers.").min(
    1,
    "must not be empty",
  ),
  notes: clipped(4000, "For your next wake. They replace your earlier notes.").default(""),
  actions: list(action, `What to do now, at most ${MOST_ROWS}. Often nothing.`),
  question: z
    .object({
      text: text("The question, with all that is needed to answer it.").max(2000),
      options: z.array(option).min(2).max(5).describe("Best first."),
    })
    .optional()
    .describe("For a decision that is a person's to make."),
});
export type Stewarding = z.infer<typeof result>;

export const steward: Role<StewardTask, Stewarding> = {
  name: "steward",
  prompt,
  writes: false,
  mayAsk: false,
  lenient: { actions: "drop", question: "drop", notes: "keep-as-text" },
  task,
  result,
  check({ actions, question }, given) {
    const checkRow = (place: string, row?: StewardAction): Finding[] =>
      row ? checkAction(place, row, NEEDS[row.kind], given) : [];
    return [
      ...surplusRows("actions", actions),
      ...actions.flatMap((row, at) => checkRow(`actions[${at}]`, row)),
      ...(question?.options ?? []).flatMap((one, at) =>
        checkRow(`question.options[${at}].action`, one.action),
      ),
    ];
  },
};
