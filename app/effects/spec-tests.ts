import { posix } from "node:path";
import { FOLDER_MODE } from "../../contracts/change.ts";
import type { Settings } from "../../contracts/settings.ts";
import type { TestLayout } from "../../contracts/spec/skeletons/layout.ts";
import { branchRef } from "../flow/lookup.ts";
import { chooseLayout, LAYOUT_FILES } from "../flow/spec/layout.ts";
import { Project } from "../flow/upkeep/toolchains/project.ts";
import type { RepoClient } from "../github/client.ts";
import { requireRef } from "../github/refs.ts";
import { readTexts } from "../github/repos.ts";
import { readSnapshot } from "../github/trees.ts";
import type { Handler } from "./context.ts";

export async function readLayout(
  client: RepoClient,
  branch: string,
  settings: Settings,
): Promise<TestLayout> {
  const head = await requireRef(client, branchRef(branch));
  const names = [...(await readSnapshot(client, head, [])).entries.keys()];
  const texts = await readTexts(client, head, names, LAYOUT_FILES);
  return chooseLayout(new Project(names, texts), settings);
}

/** The blob ids of a plan's tests, helpers and benchmarks, as the commit itself has them. */
export const readTests: Handler<"read-tests"> = async ({ client }, asked) => {
  const { key, commit, beside, prefix } = asked;
  const { entries } = await readSnapshot(client, commit, beside);
  const folders = beside.map((path) => posix.dirname(path));
  const own = [...entries].filter(
    ([path, { mode }]) =>
      mode !== FOLDER_MODE &&
      folders.includes(posix.dirname(path)) &&
      posix
        .basename(path)
        .replace(/^test_/, "")
        .startsWith(prefix),
  );
  return { key, blobs: Object.fromEntries(own.map(([path, { sha }]) => [path, sha])) };
};
