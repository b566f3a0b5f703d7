import * as z from "zod";
import { list, text, title } from "./fields.ts";

export const stewardshipRole = z.enum(["triager", "wedge_investigator", "recognizer", "steward"]);
export type StewardshipRole = z.infer<typeof stewardshipRole>;

/** Something that happened. It is the only evidence that these roles can cite. */
export const event = z.object({
  id: z.string(),
  time: z.iso.datetime(),
  kind: z.string(),
  /** The request whose plan it happened in. */
  request: z.int().optional(),
  text: z.string(),
  signature: z.string().optional().describe("The same for failures that are alike."),
});
export type Event = z.infer<typeof event>;

/** A request or one of its children, as these roles see it. */
export const seenItem = z.object({
  issue: z.int(),
  request: z.int(),
  version: z.string().describe("An action is dropped if this has moved on."),
  title: z.string(),
  state: z.string(),
  stopped_because: z.string().optional(),
  priority: z.int(),
  waits_for: list(z.int(), "The issues that it depends on."),
});
export type SeenItem = z.infer<typeof seenItem>;

export const issueToFile = z.object({
  title: title("What is wrong, in one line."),
  body: text("The pattern, its likely cause and the fix, for a person who has seen none of it."),
});
export type IssueToFile = z.infer<typeof issueToFile>;

export const stewardshipSettings = z.strictObject({
  triage: z
    .boolean()
    .default(true)
    .describe("Have agents look at stuck work before a person is asked."),
  recognizer: z.boolean().default(true).describe("Have an agent look for faults that recur."),
  steward: z
    .boolean()
    .default(true)
    .describe("Let alerts and a timer wake the steward. A writer can always summon it."),
});
