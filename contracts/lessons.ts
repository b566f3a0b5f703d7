import * as z from "zod";
import { clip } from "./text.ts";

export const LEDGER_PATH = ".github/planloom/lessons.md";

export const RULE_LIMIT = 200;
const LINE_LIMIT = 500;
const TASK_LIMIT = 12_000;

const HEADING = [
  "# Lessons",
  "",
  "Planloom adds a rule here when a person catches a defect that its agents had passed. Its planners and reviewers are given these rules. Edit them freely.",
];

const BULLET = /^(\uFEFF?\s*(?:[-*+]|\d+[.)])\s+)(.*\S)\s*$/;
const TAUGHT_BY = /\s?\((#\d+(?:[, ]+#\d+)*)\)\.?$/;

export const weight = z.enum(["major", "minor", "trivial"]);
export type Weight = z.infer<typeof weight>;

/** What an implementer's reply may say of a person's comment that it has acted on. */
export const findingFields = {
  weight: z
    .enum([...weight.options, "none"])
    .optional()
    .describe("For a person's comment: how bad the defect was, or `none` if it named no defect."),
  lesson: z
    .string()
    .optional()
    .describe("For a person's comment: one line, the rule that would have prevented the defect."),
};

export const lessonsField = z
  .array(z.string())
  .optional()
  .describe(
    `For planning and reviewing: rules from defects that people caught here after agents had passed them. Hold the work to each one that applies. Planloom itself keeps them in ${LEDGER_PATH}, so a change to that file is no fault of the work's.`,
  );

/** A rule on one line of Markdown, and a pull request that taught it. */
export interface Lesson {
  rule: string;
  pull: number;
}

interface Entry {
  bullet: string;
  rule: string;
  pulls: number[];
}

/** The ledger's text, which people edit too: a change touches only the lines that it is about. */
export class Ledger {
  /** Each keeps its own carriage return, if it has one. */
  #lines: string[];
  readonly #cr: string;

  constructor(text = "") {
    this.#cr = text.includes("\r\n") ? "\r" : "";
    this.#lines = text.split("\n");
  }

  toString(): string {
    return this.#lines.join("\n");
  }

  /** As many as a task has room for. The newest stay. */
  forTask(): string[] {
    let room = TASK_LIMIT;
    return this.#content()
      .filter((line) => !/^#+ /.test(line) && !HEADING.includes(line))
      .map((line) => clip(unescaped(BULLET.exec(line)?.[2] ?? line), LINE_LIMIT))
      .toReversed()
      .filter(({ length }) => (room -= length) >= 0)
      .toReversed();
  }

  learn({ rule, pull }: Lesson): void {
    this.#add({ bullet: this.#usualBullet(), rule, pulls: [pull] });
  }

  /** A rule goes with the last pull request that taught it. */
  unlearn({ rule, pull }: Lesson): void {
    const [at, entry] = this.#find(rule);
    if (!entry?.pulls.includes(pull)) return;
    const pulls = entry.pulls.filter((one) => one !== pull);
    this.#lines.splice(at, 1, ...(pulls.length > 0 ? [this.#line({ ...entry, pulls })] : []));
  }

  /** Repeats here what was done to another copy, by Planloom or by people. */
  replay(before: Ledger, after: Ledger): void {
    const [old, now] = [new Set(before.#content()), new Set(after.#content())];
    this.#lines = this.#lines.filter((line) => !old.has(line.trim()) || now.has(line.trim()));
    for (const line of now) {
      if (old.has(line) || this.#content().includes(line)) continue;
      const entry = entryIn(line);
      if (entry) this.#add(entry);
      else if (!HEADING.includes(line)) this.#append(line);
    }
  }

  #add(entry: Entry): void {
    const [at, known] = this.#find(entry.rule);
    if (!known) return this.#append(this.#line(entry));
    const pulls = [...new Set([...known.pulls, ...entry.pulls])];
    if (pulls.length > known.pulls.length) this.#lines[at] = this.#line({ ...known, pulls });
  }

  #append(line: string): void {
    if (this.#content().length === 0) this.#lines = [...HEADING];
    while (this.#lines.at(-1)?.trim() === "") this.#lines.pop();
    const last = this.#lines.pop() ?? "";
    const inList = BULLET.test(last) || /^ +\S/.test(last);
    const ending = inList ? [last, line] : [last, "", line];
    this.#lines.push(...ending.map((one) => one.replace(/\r?$/, this.#cr)), "");
  }

  #find(rule: string): [number, Entry | undefined] {
    const entries = this.#lines.map(entryIn);
    const at = entries.findIndex((entry) => entry && wordsOf(entry.rule) === wordsOf(rule));
    return [at, entries[at]];
  }

  #usualBullet(): string {
    return this.#lines.flatMap((line) => /^[-*+] /.exec(line) ?? []).at(-1) ?? "- ";
  }

  #line({ bullet, rule, pulls }: Entry): string {
    const taughtBy = pulls.length > 0 ? ` (${pulls.map((pull) => `#${pull}`).join(", ")})` : "";
    return `${bullet}${rule}${taughtBy}${this.#cr}`;
  }

  #content(): string[] {
    return this.#lines.map((line) => line.trim()).filter(Boolean);
  }
}

/** As Markdown shows it: a backslash before punctuation counts only in code. */
function unescaped(markdown: string): string {
  return markdown.replace(/(`[^`]+`)|\\([\p{P}\p{S}])/gu, "$1$2");
}

function entryIn(line: string): Entry | undefined {
  const [, bullet, text] = BULLET.exec(line) ?? [];
  if (!bullet || !text) return undefined;
  const pulls = TAUGHT_BY.exec(text)?.[1]?.match(/\d+/g) ?? [];
  return { bullet, rule: text.replace(TAUGHT_BY, ""), pulls: pulls.map(Number) };
}

/** Two texts say the same if they differ only in case, spacing and punctuation. */
export function wordsOf(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+|[<>=]|!(?=\\?=)/gu) ?? []).join(" ");
}
