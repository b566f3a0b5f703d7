import { isCollection, isNode, isScalar, isSeq, parseDocument, stringify } from "yaml";

/**
 * Sets one value in a YAML map, or adds to the list that is there. It edits the text, since to
 * print the document again would change how people have laid it out.
 */
export function withValue(text: string, path: readonly string[], value: unknown): string {
  const document = parseDocument(text);
  const depth = path.findLastIndex((_, at) => document.hasIn(path.slice(0, at + 1))) + 1;
  const node = document.getIn(path.slice(0, depth), true);
  const wanted = path.slice(depth).reduceRight((inner, key) => ({ [key]: inner }), value);
  if (!isNode(node) || !node.range || (depth === 0 && !isCollection(node)))
    return withLines(text, text.length, wanted, 0);

  const [start, end] = node.range;
  const splice = (from: number, to: number, part: string): string =>
    text.slice(0, from) + part + text.slice(to);
  if (!isCollection(node)) {
    const single = isScalar(node) && Array.isArray(wanted) ? node.value : null;
    const written = inFlow(single === null ? wanted : [single, wanted].flat());
    if (start < end) return splice(start, end, written);
    const afterKey = text.slice(0, start).trimEnd().length;
    return splice(afterKey, afterKey, ` ${written}`);
  }

  const had: unknown[] = isSeq(node) ? node.toJSON() : [];
  const added = Array.isArray(wanted) ? wanted.filter((one) => !had.includes(one)) : wanted;
  if (Array.isArray(added) && added.length === 0) return text;
  if (node.flow) {
    const last = node.items.length > 0 ? text.slice(0, end - 1).trimEnd() : undefined;
    const at = last?.length ?? start + 1;
    const comma = last === undefined ? "" : last.endsWith(",") ? " " : ", ";
    return splice(at, at, comma + inFlow(added).slice(1, -1));
  }
  const column = start - (text.lastIndexOf("\n", start) + 1);
  return withLines(text, text.indexOf("\n", end - 1) + 1 || text.length, added, column);
}

function withLines(text: string, at: number, value: unknown, indent: number): string {
  const before = text.slice(0, at);
  const lines = stringify(value, { lineWidth: 0 }).replace(/^(?=.)/gm, " ".repeat(indent));
  const added = before === "" || before.endsWith("\n") ? lines : `\n${lines}`;
  return before + (text.includes("\r\n") ? added.replaceAll("\n", "\r\n") : added) + text.slice(at);
}

function inFlow(value: unknown): string {
  const style = { collectionStyle: "flow", flowCollectionPadding: false, lineWidth: 0 } as const;
  return stringify(value, style).trimEnd();
}
