import { toString } from "mdast-util-to-string";
import { clip } from "../../contracts/text.ts";
import type { Repo } from "../flow/plan.ts";
import { defuse } from "./defuse.ts";
import { blocks, parseMarkdown, plainTitle } from "./markdown.ts";

const CONVENTIONAL =
  /^(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\([^)]+\))?(!?): +(.+)$/i;

/** Subjects that git, GitHub or a release tool wrote say nothing about how people write theirs. */
const AUTOMATIC = /^(Merge |Revert "|Initial commit$|v?\d+\.\d+\.\d+)/i;

/** What issue templates put before a title, such as "[Bug]:". */
const FORM_PREFIX =
  /^(\[(bug|feat|feature|enhancement|task|docs?)( \w+)?\]:?|(bug|feature|enhancement|task)( request| report)?:)\s*(?=\S)/i;

const TYPE_BY_WORDING: readonly [RegExp, string][] = [
  [/^(document|explain)\b|\b(readme|docs|documentation|typo)\b/i, "docs"],
  [/^(fix|correct|repair|prevent|stop|avoid)\b|\b(bug|crash(es)?|broken|fails)\b/i, "fix"],
  [/^(test|cover)\b|^add (\w+ )?tests?\b/i, "test"],
  [/^(refactor|rename|move|extract|simplify|split)\b/i, "refactor"],
  [/^(speed up|optimi[sz]e)\b/i, "perf"],
  [/^(bump|upgrade|set up)\b/i, "chore"],
];

const DESCRIPTION_HEADING = /descri|summary|what|changes|overview|purpose|motivation|why/i;

/** Agents are shown the repository's style; the commonest one is also enforced here. */
export function titleFor(
  { recentSubjects, lintsCommits }: Pick<Repo, "recentSubjects" | "lintsCommits">,
  wanted: string,
): string {
  const written = recentSubjects.filter((subject) => !AUTOMATIC.test(subject));
  const conventional = written.filter((subject) => CONVENTIONAL.test(subject));
  return plainTitle(
    lintsCommits || conventional.length > written.length / 2 ? asConventional(wanted) : wanted,
  );
}

export function asConventional(title: string): string {
  const [, type, scope = "", breaking = "", subject = title.replace(FORM_PREFIX, "")] =
    CONVENTIONAL.exec(title) ?? [];
  const inferred = TYPE_BY_WORDING.find(([wording]) => wording.test(title))?.[1] ?? "feat";
  const lowered = subject
    .replace(/^\p{Lu}(?=\p{Ll}*\b)/u, (initial) => initial.toLowerCase())
    .replace(/\.$/, "");
  return `${type?.toLowerCase() ?? inferred}${scope}${breaking}: ${lowered}`;
}

export function commitText(text: string): string {
  return defuse(clip(text, 4000));
}

export function commitMessage(subject: string, summary: string): string {
  // As a whole, since a closing phrase can start in the subject and end in the body.
  return commitText(blocks(subject, summary));
}

/** Puts a summary where the template asks for one, and leaves its boxes for a person to tick. */
export function fillTemplate(template: string, summary: string): string {
  const heading = parseMarkdown(template).children.find(
    (node) => node.type === "heading" && DESCRIPTION_HEADING.test(toString(node)),
  );
  const at = heading?.position?.end.offset ?? 0;
  return blocks(template.slice(0, at), summary, template.slice(at).trim());
}
