const FOLDER = "040000";
const SUBMODULE = "160000";

export interface TreeEntry {
  mode: string;
  type: string;
  sha: string;
  path: string;
}

/** An edit with no `sha` is a removal. */
export interface TreeEdit {
  path: string;
  mode: string;
  sha?: string;
}

export interface TreeStore {
  read(sha: string): Promise<Buffer>;
  write(content: Buffer): Promise<string>;
}

/** Names are held one character to a byte, which keeps git's order and names that are not UTF-8. */
type Folder = Map<string, { mode: string; sha: string }>;

export function treeEntries(content: Buffer): TreeEntry[] {
  return [...parse(content)].map(([name, { mode, sha }]) => ({
    mode,
    type: mode === FOLDER ? "tree" : mode === SUBMODULE ? "commit" : "blob",
    sha,
    path: Buffer.from(name, "latin1").toString(),
  }));
}

/** Rewrites only the folders on the way to an edit. Like git, it skips paths that leave the tree. */
export async function editTree(
  store: TreeStore,
  base: string | undefined,
  edits: readonly TreeEdit[],
): Promise<string> {
  const valid = edits
    .filter(({ path }) => !/(^|\/)(\.{0,2}|\.git)(\/|$)|\0/i.test(path))
    .map((edit) => ({ ...edit, path: Buffer.from(edit.path).toString("latin1") }));
  return store.write(serialize(await editFolder(store, base, valid)));
}

async function editFolder(
  store: TreeStore,
  base: string | undefined,
  edits: readonly TreeEdit[],
): Promise<Folder> {
  const folder = parse(base ? await store.read(base) : Buffer.alloc(0));
  const inner = new Map<string, TreeEdit[]>();
  for (const { path, mode, sha } of edits) {
    const [name = "", ...rest] = path.split("/");
    if (rest.length > 0) {
      inner.getOrInsert(name, []).push({ path: rest.join("/"), mode, sha });
    } else if (sha) {
      folder.set(name, { mode, sha });
      inner.delete(name);
    } else if (folder.get(name)?.mode !== FOLDER) folder.delete(name);
  }
  for (const [name, within] of inner) {
    const before = folder.get(name);
    const subtree = before?.mode === FOLDER ? before.sha : undefined;
    const after = await editFolder(store, subtree, within);
    if (after.size > 0)
      folder.set(name, { mode: FOLDER, sha: await store.write(serialize(after)) });
    else if (subtree) folder.delete(name);
  }
  return folder;
}

function parse(content: Buffer): Folder {
  const rows = content.toString("latin1").matchAll(/(\d+) ([^\0]+)\0(.{20})/gsy);
  return new Map(
    [...rows].map(([, mode = "", name = "", id = ""]) => [
      name,
      { mode: mode.padStart(6, "0"), sha: Buffer.from(id, "latin1").toString("hex") },
    ]),
  );
}

function serialize(folder: Folder): Buffer {
  const rows = [...folder]
    .map(([name, { mode, sha }]) => ({
      order: mode === FOLDER ? `${name}/` : name,
      row: `${Number(mode)} ${name}\0${Buffer.from(sha, "hex").toString("latin1")}`,
    }))
    .toSorted((a, b) => (a.order < b.order ? -1 : 1));
  return Buffer.from(rows.map(({ row }) => row).join(""), "latin1");
}
