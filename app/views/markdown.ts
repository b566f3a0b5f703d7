import type { Parent, Root, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown, gfmToMarkdown } from "mdast-util-gfm";
import { toMarkdown } from "mdast-util-to-markdown";
import { toString } from "mdast-util-to-string";
import { gfm } from "micromark-extension-gfm";
import { visit } from "unist-util-visit";
import { clip, fence, oneLine } from "../../contracts/text.ts";
import { defuse, defuseFragment, defuseSource } from "./defuse.ts";

/** GitHub takes 65,536 characters; the rest is room for a marker and a note about the cut. */
const BODY_LIMIT = 64_000;

/** Thousands of nested quotes would overflow the stack of whatever walks the tree. */
const MOST_LEVELS = 50;

/** GitHub draws a block in one of these languages, and a drawing can load images. */
const DRAWN = /^(geojson|math|mermaid|stl|topojson)/i;

export function parseMarkdown(source: string): Root {
  return fromMarkdown(source, {
    extensions: [gfm()],
    mdastExtensions: [{ transforms: [(tree) => prune(tree, MOST_LEVELS)] }, gfmFromMarkdown()],
  });
}

/** Leaves an empty comment for what lies too deep, so that a reader of the tree can tell. */
function prune(parent: Parent, levels: number): void {
  if (levels === 0) parent.children = [{ type: "html", value: "<!---->" }];
  for (const child of parent.children) if ("children" in child) prune(child, levels - 1);
}

/** The text of some Markdown, for a place that shows none. */
export function plain(markdown: string): string {
  return toString(parseMarkdown(markdown));
}

export function stringify(tree: Root): string {
  return toMarkdown(tree, {
    bullet: "-",
    extensions: [gfmToMarkdown({ tablePipeAlign: false })],
  }).trimEnd();
}

/** For a title, which GitHub does not read as Markdown but does copy into commit messages. */
export function plainTitle(text: string): string {
  // "fix: #12 ..." would close that issue, and a joiner in the type would break the convention.
  return clip(defuse(oneLine(text).replace(/^(\w+: +)(?=#\d)/, "$1issue ")), 240);
}

/** Someone else's text on one line, where only its code spans keep their meaning. */
export function inline(text: string, limit = 300): string {
  return defuse(clip(oneLine(text), limit))
    .split(/(`[^`|<\\]+`)/)
    .map((part, at) => (at % 2 === 1 ? part : part.replace(/[\\`*_[\]<>|~&$]/g, "\\$&")))
    .join("");
}

/** Someone else's Markdown, with its formatting kept and its powers taken away. */
export function prose(markdown: string): string {
  // A lone carriage return would start a line that `bullets` does not indent, and end a code block.
  const tree = parseMarkdown(clip(markdown, BODY_LIMIT + 1000).replace(/\r\n?/g, "\n"));
  visit(tree, (node) => {
    if (!("children" in node)) return;
    const parent: Parent = node;
    parent.children = joinText(parent.children.flatMap((child) => disarm(child, parent)));
  });
  return defuseSource(stringify(tree));
}

/** A log, or other text of someone else's, to be shown as it is. */
export function codeBlock(text: string): string {
  return fence(defuseSource(text));
}

function disarm(node: RootContent, parent: Parent): RootContent[] {
  if (node.type === "image" || node.type === "imageReference")
    return [{ type: "text", value: node.alt ?? "" }];
  if (node.type === "code")
    return [{ ...node, lang: DRAWN.test(node.lang ?? "") ? "text" : node.lang, meta: null }];
  if (node.type === "link" || node.type === "definition") return [{ ...node, title: null }];
  if (node.type !== "html") return [node];
  const text = { type: "text", value: node.value.replace(/<!--[\s\S]*?-->/g, "") } as const;
  if (text.value.trim() === "") return [];
  const isBlock = ["root", "listItem", "blockquote", "footnoteDefinition"].includes(parent.type);
  return [isBlock ? { type: "paragraph", children: [text] } : text];
}

/** Text is defused only once it is whole: a comment or an image may have stood in its middle. */
function joinText(nodes: readonly RootContent[]): RootContent[] {
  const joined: RootContent[] = [];
  for (const node of nodes) {
    const last = joined.at(-1);
    if (node.type === "text" && last?.type === "text") last.value += node.value;
    else joined.push(node);
  }
  return joined.map((node) =>
    node.type === "text" ? { ...node, value: defuseFragment(node.value) } : node,
  );
}

export function code(text: string): string {
  return inline(`\`${text}\``, 1000);
}

/** Cuts a body that GitHub would refuse, at a line's end and with no code block left open. */
export function fit(body: string, wholeAt: string | undefined, limit = BODY_LIMIT): string {
  if (body.length <= limit) return body;
  const start = clip(body, limit);
  const lineEnd = start.lastIndexOf("\n");
  const kept = beforeSpan(body, lineEnd > limit / 2 ? start.slice(0, lineEnd) : start);
  const last = parseMarkdown(`${kept}\n\nafter`).children.at(-1);
  const opening =
    last?.type === "code"
      ? /^(`+|~+)/.exec(kept.slice(last.position?.start.offset))?.[0]
      : undefined;
  const where = wholeAt ? ` The whole text is in [the job's artifact](${wholeAt}).` : "";
  return blocks(
    opening ? `${kept}\n${opening}` : kept,
    `_Cut short to fit GitHub's limit.${where}_`,
  );
}

/** Half of a code span or a link is ordinary text, in which a mention or an image would work. */
function beforeSpan(body: string, kept: string): string {
  let cut = kept.length;
  visit(
    parseMarkdown(body.slice(0, 2 * BODY_LIMIT + 2000)),
    ["inlineCode", "link", "definition"],
    ({ position }) => {
      const [start = 0, end = 0] = [position?.start.offset, position?.end.offset];
      if (start < cut && cut <= end) cut = start;
    },
  );
  return kept.slice(0, cut);
}

export function blocks(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function utcMinute(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${item.replaceAll("\n", "\n  ")}`).join("\n");
}

/** Nothing at all when there is no content. */
export function section(heading: string, content: string): string | false {
  return content !== "" && `### ${heading}\n\n${content}`;
}

export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return "";
  return [header, header.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}
