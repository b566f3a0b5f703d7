import { toString } from "mdast-util-to-string";
import type { ReadComment } from "../../../contracts/artifact.ts";
import { RULE_LIMIT, type Weight } from "../../../contracts/lessons.ts";
import { approves } from "../../../contracts/roles/reviewer/checks.ts";
import { clip, oneLine } from "../../../contracts/text.ts";
import { parseMarkdown } from "../../views/markdown.ts";
import { isCourtesy } from "../conversation/wishes.ts";
import { workAt, worksOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import type { Remark, Work } from "../work-state.ts";

/** A defect that a person caught after the agents had passed it, and that has been fixed. */
export interface PersonsFinding {
  weight: Weight;
  /** The rule as the implementer put it. */
  lesson?: string;
}

const CHANGE_OF_MIND =
  /\b(chang(ed?|ing) (of |my |our )minds?|second thoughts?|never ?mind|scratch that|after all|(I|we)(['’]d| would)? (prefer|rather))\b|^actually\b|\blet['’]?s\b.*\binstead\b/i;
const LABEL = /^[[(]?(nit(pick)?|trivial|minor|major|blocker|critical)[:\])]+\s*/i;
const ONLY_POINTS =
  /^(please )?((fix|change|remove|delete) (this|that|it)|(same|and|also) here|ditto|as above|like (so|this))\W*$/i;

/** Notes of each new comment whether the agents had passed the work by the time that it came. */
export function notePassed(plan: Plan): void {
  for (const work of worksOf(plan))
    if (work.review && approves(work.review.verdict)) work.passed = true;
  for (const work of worksOf(plan))
    for (const remark of work.remarks)
      remark.afterPass ??= (work.passed ?? workAt(plan, remark.at)?.passed) === true;
}

/** For a comment after which the code was changed. An agent that does not weigh it leaves that to its wording. */
export function findingIn(
  { said, afterPass }: Remark,
  reply: ReadComment["reply"],
): PersonsFinding | undefined {
  if (!afterPass || reply?.resolved === false || reply?.weight === "none") return undefined;
  const lesson = clip(oneLine(reply?.lesson ?? ""), RULE_LIMIT) || undefined;
  const words = proseOf(said.comment);
  const isDefect =
    (reply?.weight ?? lesson ?? said.suggestion) !== undefined ||
    (!CHANGE_OF_MIND.test(words) && statementsIn(words).length > 0);
  return isDefect ? { weight: reply?.weight ?? weightOf(words), lesson } : undefined;
}

/** One for each thread, since a reply such as "still wrong" is about the same defect. */
export function findingsOf({ remarks }: Work): (Remark & { finding: PersonsFinding })[] {
  const standing = remarks.flatMap(({ finding, ...remark }) =>
    finding && remark.change !== "withdrawn" ? [{ ...remark, finding }] : [],
  );
  return standing.filter(
    ({ thread }, at) => !thread || standing.findIndex((one) => one.thread?.id === thread.id) === at,
  );
}

/** What a person said was wrong, unless it means nothing away from the line that it was about. */
export function ownWords({ said }: Remark): string | undefined {
  const words = statementsIn(proseOf(said.comment).replace(LABEL, "")).join(" ");
  return /\p{L}/u.test(words) && !ONLY_POINTS.test(words) ? words : undefined;
}

/** Without quotations, blocks of code and the command that carried it. */
function proseOf(comment: string): string {
  const parts = parseMarkdown(comment).children.flatMap((node) => {
    if (node.type === "list") return node.children.map((item) => toString(item));
    const { start, end } = node.position ?? {};
    return node.type === "paragraph" ? [comment.slice(start?.offset, end?.offset)] : [];
  });
  return oneLine(parts.join(" ")).replace(/(^| )\/(planloom )?refer-back\b:? ?/i, "$1");
}

function statementsIn(words: string): string[] {
  return words.split(/(?<=[.!?]) /).filter((one) => !/[?？]$/.test(one) && !isCourtesy(one));
}

function weightOf(words: string): Weight {
  if (/^\W?(nit(pick)?|trivial|typo)\b/i.test(words)) return "trivial";
  return /^\W?(major|blocker|critical)\b/i.test(words) ? "major" : "minor";
}
