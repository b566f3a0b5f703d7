import { readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { parse } from "yaml";
import * as z from "zod";
import { packageRoot } from "../installed.ts";
import { UsageError } from "../usage.ts";

const caseFile = z.object({
  project: z.string(),
  title: z.string(),
  body: z.string(),
  /** Each is a diff with the whole file as its context. */
  files: z.record(z.string(), z.string()),
  defect: z
    .object({
      kind: z.string(),
      summary: z.string(),
      places: z.array(z.object({ file: z.string(), quote: z.string() })).min(1),
    })
    .optional(),
});

/** All that agents may see of a case. */
export interface Change {
  project: string;
  title: string;
  body: string;
  before: Record<string, string>;
  after: Record<string, string>;
}

export interface Place {
  file: string;
  first: number;
  last: number;
}

export interface Case {
  name: string;
  change: Change;
  /** A clean control has none. */
  defect?: { kind: string; summary: string; places: Place[] };
}

/** The cases that are named, or all of them. */
export async function readCases(typed: readonly string[] = []): Promise<Case[]> {
  const folder = join(packageRoot(), "dist/eval");
  const known = (await readdir(folder)).map((file) => basename(file, ".yml")).toSorted();
  const wanted = typed.flatMap((names) => names.toLowerCase().match(/[^\s,]+/g) ?? [names]);
  const unknown = wanted.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new UsageError(`there is no case "${unknown}". The cases are: ${known.join(", ")}.`);
  const read = async (name: string): Promise<Case> =>
    parseCase(name, await readFile(join(folder, `${name}.yml`), "utf8"));
  return Promise.all([...new Set(wanted.length > 0 ? wanted : known)].map(read));
}

function parseCase(name: string, text: string): Case {
  const { files, defect, ...pull } = caseFile.parse(parse(text));
  const change = { ...pull, before: without("+", files), after: without("-", files) };
  const places = defect?.places.map(({ file, quote }) => locate(change.after, file, quote)) ?? [];
  return { name, change, defect: defect && { ...defect, places } };
}

function without(mark: "+" | "-", diffs: Record<string, string>): Record<string, string> {
  const side = (diff: string): string =>
    diff
      .split("\n")
      .flatMap((line) => (line.startsWith(mark) ? [] : line.slice(1)))
      .join("\n");
  const files = Object.entries(diffs).map(([path, diff]) => [path, side(diff)] as const);
  return Object.fromEntries(files.filter(([, text]) => text !== ""));
}

function locate(files: Record<string, string>, file: string, quote: string): Place {
  const [above = "", ...below] = (files[file] ?? "").split(quote);
  if (below.length !== 1) throw new Error(`${file} must hold this exactly once: ${quote}`);
  const first = above.split("\n").length;
  return { file, first, last: first + quote.split("\n").length - 1 };
}
