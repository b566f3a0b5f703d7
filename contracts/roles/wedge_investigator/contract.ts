import * as z from "zod";
import { list, text } from "../../fields.ts";
import type { Role } from "../../role.ts";
import { issueToFile, type IssueToFile } from "../../stewardship.ts";
import { clip, oneLine } from "../../text.ts";
import { checkEvidence, evidenceField, triageTask } from "../triager/contract.ts";
import prompt from "./prompt.md";

const dossier = triageTask.extend({
  logs: list(
    z.object({ event: z.string(), text: z.string() }),
    "What failing commands and checks printed, by the id of their event.",
  ),
});
export type Dossier = z.infer<typeof dossier>;

export const investigation = z.object({
  root_cause: text("Why it is stuck, and how you know, in a few sentences."),
  recovery: text("The steps that would get it going, and who has to take them."),
  structural: z
    .boolean()
    .describe("Whether the cause will stop other work too, until it is fixed."),
  evidence: evidenceField,
  direction: text(
    "What to tell the agent that does the work, if that alone would get it past this.",
  ).optional(),
  issue: issueToFile.optional().describe("With `structural`: the issue to file."),
});
export type Investigation = z.infer<typeof investigation>;

export const wedgeInvestigator: Role<Dossier, Investigation> = {
  name: "wedge_investigator",
  prompt,
  writes: false,
  mayAsk: false,
  task: dossier,
  result: investigation,
  check: ({ evidence }, given) => (given ? checkEvidence(evidence, "evidence", given) : []),
};

export function issueFor({ issue, root_cause: cause, recovery }: Investigation): IssueToFile {
  return issue ?? { title: clip(oneLine(cause), 120), body: `${cause}\n\n${recovery}` };
}
