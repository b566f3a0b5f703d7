import type { Nodes } from "mdast";
import type { Settings } from "../../../contracts/settings.ts";
import { parseMarkdown } from "../../views/markdown.ts";

export type Phase = keyof Settings["phases"];

/** What people call each phase, once all but letters is taken out. */
const NAMES: Record<Phase, RegExp> = {
  dedupe: /^(dedupe?|deduplication|duplicates?(check)?)$/,
  plan_review: /^planreview(er)?$/,
  discovery: /^discovery$/,
  docs: /^(docs?|documentation)$/,
  qa: /^(qa|browsertest(s|ing))$/,
  parity: /^parity$/,
  panel: /^((review)?panel|lenses)$/,
  second_opinion: /^(second|nd)opinion$/,
};
export const PHASES = Object.keys(NAMES) as Phase[];

const BULLET = String.raw`(?:[-*+]|\d+[.)])[ \t]+`;
const SKIP_LINE = new RegExp(
  String.raw`^[ \t]*(?:#+[ \t]+|${BULLET}(?:\[x\][ \t]+)?)?[*_]*(?<word>skip)(?:[ _-]phases?)?[*_]*(?:[ \t]*(?<colon>[:：=])[*_]*|(?=\s|$))(?<rest>.*)`,
  "dgim",
);
/** Names on the lines below, as in a list or in the field of an issue form. */
const BELOW = new RegExp(String.raw`^\s*\n((?:[ \t]*${BULLET}.*\r?\n?)+|[^#\s].*)`);
const NOTHING = /^(none|nothing|na|noresponse)?$/;

export interface Skips {
  phases: Phase[];
  /** What was named beside them, and is no optional phase. */
  unknown: string[];
  /** The request without these lines, which are no criteria. */
  rest: string;
}

/** Reads lines such as `Skip: qa, docs`. */
export function readSkips(body: string): Skips {
  const asides = asidesIn(parseMarkdown(body));
  const names: string[] = [];
  let rest = "";
  let taken = 0;
  for (const match of body.matchAll(SKIP_LINE)) {
    const { colon, rest: inLine = "" } = match.groups ?? {};
    const [word = 0] = match.indices?.groups?.word ?? [];
    if (match.index < taken || asides.some(([from, to]) => from <= word && word < to)) continue;
    const end = match.index + match[0].length;
    const below = inLine.trim() ? "" : (BELOW.exec(body.slice(end))?.[0] ?? "");
    const named = namesIn(inLine + below);
    // "Skip empty rows" is a request's own sentence, and so is a long one after a colon.
    const isMeant = colon
      ? named.some(phaseNamed) || named.every((name) => name.split(/\s+/).length <= 2)
      : named.length > 0 && named.every(phaseNamed);
    if (!isMeant) continue;
    names.push(...named);
    rest += body.slice(taken, match.index);
    taken = end + below.length;
  }
  return {
    phases: PHASES.filter((phase) => names.some((name) => phaseNamed(name) === phase)),
    unknown: [...new Set(names.filter((name) => !phaseNamed(name)))],
    rest: rest + body.slice(taken),
  };
}

function namesIn(text: string): string[] {
  return text
    .replace(/<!--[\s\S]*?(-->|$)|~~.*?~~|\(.*?\)|^.*\[ \].*|\[x\]/gim, "")
    .split(/[,;，、&+\n]|(?<!\bn)\/|\band\b/i)
    .map((name) => name.replace(/^[^\p{L}]*?(?=2nd|\p{L})|[^\p{L}]+$/gu, ""))
    .flatMap((name) => (name.split(/\s+/).every(phaseNamed) ? name.split(/\s+/) : name))
    .filter((name) => !NOTHING.test(lettersOf(name)));
}

function phaseNamed(name: string): Phase | undefined {
  const letters = lettersOf(name.replace(/^the\s|\s(phases?|please)$/gi, ""));
  return PHASES.find((phase) => NAMES[phase].test(letters));
}

function lettersOf(name: string): string {
  return name.toLowerCase().replace(/\P{L}/gu, "");
}

/** Where the text is shown or hidden, and not said. */
function asidesIn(node: Nodes): [from: number, to: number][] {
  if (["code", "inlineCode", "blockquote", "html", "delete"].includes(node.type))
    return [[node.position?.start.offset ?? 0, node.position?.end.offset ?? 0]];
  return "children" in node ? node.children.flatMap(asidesIn) : [];
}
