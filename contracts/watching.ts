import * as z from "zod";
import { list, text } from "./fields.ts";
import { openWorkField } from "./open-work.ts";
import { when, type Finding } from "./role.ts";
import { event, seenItem } from "./stewardship.ts";
import { baseTask } from "./task.ts";
import { clip } from "./text.ts";

/** What the recognizer and the steward, who both watch a whole repository, are given. */
export const watchTask = baseTask.extend({
  open_work: openWorkField,
  proposals: list(
    z.object({ issue: z.int(), title: z.string(), signature: z.string() }),
    "Issues and pull requests that were proposed before. Their patterns need no other.",
  ),
  suppressed: list(
    z.object({
      signature: z.string(),
      rationale: z.string(),
      until: z.iso.datetime(),
      recurrences: z.int(),
    }),
    "Signals that the recognizer has deferred, and how often each has come since.",
  ),
  items: list(seenItem, "The open requests and their children."),
  events: list(event, "What has happened, oldest first. Only these ids count as evidence."),
});
export type WatchTask = z.infer<typeof watchTask>;
export type Sight = Pick<WatchTask, "items" | "events">;

/** Text that is kept and shown, where too much is no reason to refuse it. */
export function clipped(limit: number, description: string): z.ZodString {
  return z
    .string()
    .trim()
    .overwrite((whole) => clip(whole, limit))
    .describe(description);
}

export const groundFields = {
  rationale: text("Why, for a person who reads the audit trail.").overwrite((why) =>
    clip(why, 1000),
  ),
  evidence: list(z.string().trim(), "Ids from `events`.").overwrite((ids) => [...new Set(ids)]),
};

export const itemArgs = {
  issue: z.int().optional().describe("The request or child to act on, from `items`."),
  text: text("What must change, or the text to propose.").max(8000).optional(),
  after: z
    .array(z.int())
    .optional()
    .describe("For `move`: all the siblings that it must wait for."),
};

interface Row {
  kind: string;
  evidence: string[];
  args: { issue?: number; after?: number[]; other?: number };
}

/** Holds an action to the `args` that its kind needs, and to the events and items of its task. */
export function checkAction(
  place: string,
  { kind, evidence, args }: Row,
  needed: readonly string[],
  seen: Sight | undefined,
): Finding[] {
  const missing = needed.flatMap((name) =>
    when(!(name in args), `${place}.args.${name}`, `is missing, and \`${kind}\` needs it.`),
  );
  if (!seen) return missing;
  const invented = evidence.filter((id) => seen.events.every((one) => one.id !== id));
  const unknown = (["issue", "after", "other"] as const)
    .filter((name) => needed.includes(name))
    .flatMap((name) =>
      [args[name] ?? []].flat().flatMap((issue) =>
        when(
          seen.items.every((item) => item.issue !== issue),
          `${place}.args.${name}`,
          `names ${issue}, which is not in items.`,
        ),
      ),
    );
  const isChild = seen.items.some(
    ({ issue, request }) => issue === args.issue && issue !== request,
  );
  return [
    ...missing,
    ...when(
      invented.length > 0,
      `${place}.evidence`,
      `cites ${invented.join(", ")}, which the task's events do not have.`,
    ),
    ...unknown,
    ...when(
      kind === "reject_plan" && isChild,
      `${place}.args.issue`,
      "is a child. Name its request, or use `amend`.",
    ),
  ];
}
