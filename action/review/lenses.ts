import architecture from "../../contracts/roles/lens/briefs/architecture.md";
import correctness from "../../contracts/roles/lens/briefs/correctness.md";
import docs from "../../contracts/roles/lens/briefs/docs.md";
import security from "../../contracts/roles/lens/briefs/security.md";
import tests from "../../contracts/roles/lens/briefs/tests.md";
import type { ReviewerTask } from "../../contracts/roles/reviewer/contract.ts";
import type { Settings } from "../../contracts/settings.ts";
import { readWithin } from "../engines/confined.ts";
import { linesIn, type FileDiff } from "./change.ts";
import type { Part } from "./parts.ts";

const OWN_LENSES = ".github/planloom/lenses";

/** In changed lines. */
export const SMALL = 30;
const LARGE = 200;

const MANY_FILES = 5;

const PROSE = /\.(md|mdx|rst|adoc)$/i;
const TEST = /(^|[/._-])(tests?|specs?)[/._-]|__tests__\//i;
const RISKY =
  /auth(?!or\b)|login|passw|secret|token|credential|session|cookie|permission|crypt|sql|\bselect\b.+\bfrom\b|\b(exec\w*|spawn\w*|eval|system|popen|query|fetch|redirect)\(|subprocess|pickle|(read|write|send)_?file|path\.(join|resolve)|upload|innerhtml|\.github\/|dockerfile|package\.json|requirements\.txt|go\.mod|cargo\.toml/i;

/** What a lens is chosen by. */
export interface Sight {
  part: Part;
  /** The files of the part that are not prose. */
  code: FileDiff[];
  task: ReviewerTask;
  settings: Settings;
}

export interface Lens {
  name: string;
  /** What to look for. It becomes the last section of the role's prompt. */
  brief: string;
  isWanted(sight: Sight): boolean;
}

export const CORRECTNESS: Lens = {
  name: "correctness",
  brief: correctness,
  isWanted: ({ part, code }) => code.length > 0 || part.length === 0,
};

/** Most needed first, which is the order in which they get the job's time and money. */
const BUILT_IN: readonly Lens[] = [
  CORRECTNESS,
  {
    name: "security",
    brief: security,
    isWanted: ({ code, task }) =>
      task.sensitive_paths.length > 0 ||
      linesIn(code) >= LARGE ||
      code.some(({ patch }) => RISKY.test(patch)),
  },
  {
    name: "tests",
    brief: tests,
    isWanted: ({ code, task }) =>
      linesIn(code) >= SMALL ||
      task.invariants.length > 0 ||
      code.some(({ path, removed }) => removed > 0 && TEST.test(path)),
  },
  {
    name: "architecture",
    brief: architecture,
    isWanted: ({ code, task }) =>
      linesIn(code) >= LARGE ||
      (linesIn(code) >= SMALL && (code.length >= MANY_FILES || task.layers.length > 0)),
  },
  {
    name: "docs",
    brief: docs,
    isWanted: ({ part, code }) => code.length < part.length || linesIn(code) >= LARGE,
  },
];

/** A repository's own lens always runs. With a built-in one's name, it takes that one's place. */
export async function readLenses(defaultCheckout: string): Promise<Lens[]> {
  const lenses = new Map(BUILT_IN.map((lens) => [lens.name, lens]));
  const listing = (await readWithin(defaultCheckout, OWN_LENSES)) ?? "";
  for (const file of listing.split("\n").toSorted()) {
    const name = /^(.+)\.md$/.exec(file.toLowerCase())?.[1];
    if (!name || name === "readme") continue;
    const brief = (await readWithin(defaultCheckout, `${OWN_LENSES}/${file}`))?.trim();
    if (brief) lenses.set(name, { name, brief, isWanted: () => true });
  }
  return [...lenses.values()];
}

export function sightOf(part: Part, task: ReviewerTask, settings: Settings): Sight {
  return { part, code: part.filter(({ path }) => !PROSE.test(path)), task, settings };
}
