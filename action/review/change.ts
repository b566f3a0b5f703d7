import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { isMachineWritten, matchPaths } from "../../contracts/protected-paths.ts";
import type { ReviewerTask } from "../../contracts/roles/reviewer/contract.ts";
import type { Session } from "../session.ts";

export interface FileDiff {
  path: string;
  /** Its name before, if it was moved. */
  from?: string;
  added: number;
  removed: number;
  patch: string;
  /** Why agents get a summary in place of the patch. */
  summarised?: "generated" | "binary";
}

export interface Change {
  files: FileDiff[];
  /** The command that shows the patch of `PATH`. */
  command: string;
}

/** What is under review. The task's `diff` is the first part of the change. */
export interface Subject {
  task: ReviewerTask;
  change: Change;
}

type Git = (args: readonly string[], input?: string) => Promise<string>;

export async function readChange(session: Session, base: string, head: string): Promise<Change> {
  const git = await gitAtBase(session, base);
  const diff = (...options: string[]): Promise<string> =>
    git(["diff", "--find-renames", ...options, base, head]);
  const [counts, whole] = await Promise.all([diff("--numstat", "-z"), diff()]);
  const patches = patchesIn(whole);
  const rows = [...counts.matchAll(/(\d+|-)\t(\d+|-)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g)];
  const marked = await markedGenerated(
    git,
    rows.map((row) => row[4] ?? ""),
  );
  const isSensitive = matchPaths(session.settings.sensitive_paths);

  const files = rows.map(([, added, removed, from, path = ""], at): FileDiff => {
    const generated = (marked.get(path) ?? isMachineWritten(path)) && !isSensitive(path);
    return {
      path,
      from,
      added: Number(added) || 0,
      removed: Number(removed) || 0,
      patch: patches[at] ?? "",
      summarised: added === "-" ? "binary" : generated ? "generated" : undefined,
    };
  });
  return { files, command: `git diff ${base} ${head} -- PATH` };
}

export function linesIn(files: readonly FileDiff[]): number {
  return files.reduce((sum, { added, removed }) => sum + added + removed, 0);
}

/** Git with the base's attributes and no checkout, so that a change cannot hide its own files. */
async function gitAtBase({ repository, inputs }: Session, base: string): Promise<Git> {
  const empty = await mkdtemp(join(inputs.folder, "base-"));
  const env = { GIT_WORK_TREE: empty, GIT_INDEX_FILE: `${empty}.index` };
  const git: Git = async (args, input) =>
    (await repository.gitBytes(["-C", empty, ...args], { env, input })).toString();
  await git(["read-tree", base]);
  return git;
}

/** For the paths on which `linguist-generated` says anything. */
async function markedGenerated(git: Git, paths: readonly string[]): Promise<Map<string, boolean>> {
  const answer = await git(
    ["check-attr", "--cached", "--stdin", "-z", "linguist-generated"],
    paths.map((path) => `${path}\0`).join(""),
  );
  const rows = [...answer.matchAll(/([^\0]+)\0[^\0]+\0([^\0]*)\0/g)];
  return new Map(
    rows
      .filter(([, , value]) => value !== "unspecified")
      .map(([, path = "", value]) => [path, value === "set" || value === "true"]),
  );
}

/** One for each file. Git gives two under one heading when a file becomes a link, or the reverse. */
function patchesIn(diff: string): string[] {
  const byHeading = new Map<string, string>();
  for (const patch of diff.split(/(?<=\n)(?=diff --git )/)) {
    const heading = patch.slice(0, patch.indexOf("\n"));
    byHeading.set(heading, (byHeading.get(heading) ?? "") + patch);
  }
  return [...byHeading.values()];
}
