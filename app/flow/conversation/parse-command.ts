import { distance } from "fastest-levenshtein";
import { parseMarkdown } from "../../views/markdown.ts";
import { isCourtesy } from "./wishes.ts";

const COMMON_VERBS = [
  "plan",
  "approve",
  "refer-back",
  "answer",
  "replan",
  "add",
  "review",
  "retry",
  "pause",
  "resume",
  "cancel",
  "status",
  "help",
] as const;
/** These need `/planloom` before them. */
const RARE_VERBS = ["amend", "close", "priority", "link", "unlink", "allow", "steward"] as const;

export type Verb = (typeof COMMON_VERBS)[number] | (typeof RARE_VERBS)[number];

export interface Command {
  /** `unknown` is a near miss, or anything else after `/planloom`. */
  verb: Verb | "unknown";
  /** Everything after the verb, up to the next command. For `unknown`, the verb that was probably meant. */
  text: string;
  /** It was typed without `/planloom`, as other bots' commands are. */
  bare: boolean;
}

const COMMAND_LINE =
  /^[^\S\n]*(?:@planloom\S*[^\S\n]+)?\/(planloom\b:?[^\S\n]*\/?)?(refer[-_ ]?back|[a-z]+(?:-[a-z]+)?)?[:,.!?]*(?=\s|$)/gim;

/** Other bots' commands that are spelt like ours, or nearly. */
const FOREIGN = /^\/(approve (cancel|no-issue)|preview|remove-[a-z]+|rerun|retro|states?|stats)\b/i;

/** Where a reply by email stops being its author's own words. */
const EMAIL_TAIL =
  /^(On (?=.*(\d{4}|\d:\d\d)).+(\n.*)?wrote:|(?=.*(\*{3}@\*{3}|notifications@github\.com)).+:|-{2,} ?(Original|Forwarded) message ?-{2,}|_{10,}|From: .+\n(Sent|Date): .+|-- |(-+\n)?(Sent from my|Get Outlook for) .+)[^\S\n]*$/im;

export function takesText({ verb }: Command): boolean {
  return ["plan", "refer-back", "answer", "replan", "add", ...RARE_VERBS].includes(verb);
}

interface Reading {
  /** What comes before the first command. */
  opening: string;
  commands: Command[];
}

/** Finds the commands that start a line of the author's own words. */
export function parseComment(comment: string, { onCode = false } = {}): Reading {
  // Four spaces before a command would make a code block of it, which is never what was meant.
  const whole = comment.replace(/\r\n?/g, "\n").trimStart();
  const lines = [...whole.matchAll(COMMAND_LINE)];
  if (lines.length === 0) return { opening: whole, commands: [] };

  // A line of dashes under a command, as before a signature, makes a heading of it.
  const blocks = parseMarkdown(whole).children;
  const isIn = (offset: number, ...types: string[]): boolean =>
    blocks.some(
      ({ type, position }) =>
        types.includes(type) &&
        (position?.start.offset ?? 0) <= offset &&
        offset < (position?.end.offset ?? 0),
    );
  const tail = EMAIL_TAIL.exec(whole);
  const end = tail && !isIn(tail.index, "code") ? tail.index : whole.length;

  const found = lines.flatMap(({ index, 0: typed, 1: prefix, 2: word = "" }) => {
    const slash = index + typed.indexOf("/");
    const after = index + typed.length;
    // Markdown also takes the line straight after a list for a part of it.
    const isText = isIn(slash, "paragraph", "heading") || (slash === index && isIn(slash, "list"));
    const isOwn = slash < end && isText && !FOREIGN.test(whole.slice(slash));
    const command = isOwn && commandFor(word, prefix === undefined);
    if (!command) return [];
    // Beside a line of code, "/cancel needs a login" is about a route.
    const isPath =
      onCode && command.bare && !takesText(command) && !isCourtesy(restOfLine(whole, after));
    return isPath ? [] : [{ command, start: index, after }];
  });
  // Beside a real command, a line that only looks like one is part of its text.
  const real = found.filter(({ command }) => command.verb !== "unknown");
  if (real.length === 0)
    return { opening: whole, commands: found.slice(0, 1).map(({ command }) => command) };
  const opening = whole.slice(0, real[0]?.start).trim();
  const commands = real.map(({ command, after }, at) => {
    const text = whole.slice(after, real[at + 1]?.start ?? end).trim();
    // People explain, or quote, and then say "fix that".
    const isExplained = at === 0 && command.verb === "refer-back" && !isCourtesy(opening);
    return { ...command, text: isExplained ? `${opening}\n\n${text}`.trim() : text };
  });
  return { opening, commands };
}

function restOfLine(text: string, from: number): string {
  return text.slice(from).split("\n", 1).join("");
}

function commandFor(word: string, bare: boolean): Command | undefined {
  const verbs = bare ? COMMON_VERBS : [...COMMON_VERBS, ...RARE_VERBS];
  const typed = letters(word || (bare ? "" : "help"));
  const verb = verbs.find((known) => letters(known) === typed);
  if (verb) return { verb, text: "", bare };
  const meant = verbs.find((known) => isSlip(typed, letters(known)));
  return meant || !bare ? { verb: "unknown", text: meant ?? "", bare } : undefined;
}

/** Strict, because short words that differ by two letters are other words: `/hold` is not `/help`. */
function isSlip(typed: string, verb: string): boolean {
  const sorted = (word: string): string => word.split("").toSorted().join("");
  const allowed = verb.length > 6 || sorted(typed) === sorted(verb) ? 2 : 1;
  return typed.length > 2 && distance(typed, verb) <= allowed;
}

function letters(verb: string): string {
  return verb.toLowerCase().replace(/[^a-z]/g, "");
}
