import { createHash } from "node:crypto";
import { structuredPatch } from "diff";
import { BareRepo } from "../../../app/playground/bare-repo.ts";
import { editTree, treeEntries } from "../../../app/playground/git/trees.ts";

/** Stands in for git. Unlike git, it finds a conflict wherever both sides have changed one file. */
export class MemoryGit extends BareRepo {
  #objects = new Map();
  /** Oldest first, so that a commit's place orders it after its parents. */
  #commits = new Map();

  async writeObject(type, content) {
    const sha = createHash("sha1")
      .update(`${type} ${content.length}\0`)
      .update(content)
      .digest("hex");
    if (!this.#objects.has(sha)) this.#objects.set(sha, { sha, type, content });
    return sha;
  }

  writeTree(base, entries) {
    const read = async (name) => this.#tree(name).content;
    return editTree({ read, write: (content) => this.writeObject("tree", content) }, base, entries);
  }

  async writeCommit(fields) {
    const commit = await super.writeCommit(fields);
    this.#commits.set(commit.sha, { ...commit, message: commit.message.trimEnd() });
    return commit;
  }

  async bytes(args) {
    const [command, ...rest] = args;
    if (command === "cat-file") return this.#find(rest[1]).content;
    // The playground keeps `refs` up to date by itself.
    if (command === "update-ref") return Buffer.alloc(0);
    if (command === "merge-base") return Buffer.from(this.mergeBase(...rest));
    if (command === "diff" && rest[0] === "--name-status") {
      const rows = this.changes(...rest.slice(-2)).map(
        ({ path, before, after }) => `${before ? (after ? "M" : "D") : "A"}\0${path}\0`,
      );
      return Buffer.from(rows.join(""));
    }
    throw new Error(`There is no stand-in for git ${args.join(" ")}.`);
  }

  async log(...args) {
    const names = args.filter((arg) => !arg.startsWith("-"));
    if (args.includes("--no-walk=unsorted")) return names.map((name) => this.#commit(name));
    const [head, excluded] = names[0].split("..").toReversed();
    const [wanted, unwanted] = [this.#history(head), this.#history(excluded)];
    const commits = [...this.#commits.values()]
      .filter(({ sha }) => wanted.has(sha) && !unwanted.has(sha))
      .filter(({ parents }) => parents.length < 2 || !args.includes("--no-merges"))
      .slice(Number(args.find((arg) => /^-\d+$/.test(arg)) ?? 0));
    return args.includes("--reverse") ? commits : commits.toReversed();
  }

  async list(treeish) {
    return this.#entries(treeish);
  }

  async identify(names) {
    return names.map((name) => this.#find(name));
  }

  async isAncestor(older, newer) {
    return this.#history(newer).has(older);
  }

  async mergeTree(ours, theirs) {
    const files = this.files(ours);
    const changes = this.changes(this.mergeBase(ours, theirs), theirs);
    const fits = ({ path, before, after }) =>
      [before?.sha, after?.sha].includes(files.get(path)?.sha);
    if (!changes.every(fits)) return undefined;
    return this.writeTree(
      ours,
      changes.map(({ path, after }) => ({ path, ...after })),
    );
  }

  async diff(base, head) {
    return this.changes(this.mergeBase(base, head), head).map(({ path, before, after }) => ({
      path,
      status: before ? (after ? "modified" : "removed") : "added",
      sha: (after ?? before).sha,
      patch: structuredPatch(path, path, this.text(before), this.text(after))
        .hunks.flatMap((hunk) => [
          `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
          ...hunk.lines,
        ])
        .join("\n"),
    }));
  }

  mergeBase(one, other) {
    const [first, second] = [this.#history(one), this.#history(other)];
    return [...this.#commits.keys()].findLast((sha) => first.has(sha) && second.has(sha));
  }

  /** Every file of a commit or a tree, as `{mode, sha}` by its path. */
  files(treeish) {
    const tree = this.#tree(treeish);
    return (tree.files ??= new Map(
      this.#entries(tree.sha).flatMap(({ path, type, mode, sha }) =>
        type === "tree"
          ? [...this.files(sha)].map(([inner, entry]) => [`${path}/${inner}`, entry])
          : [[path, { mode, sha }]],
      ),
    ));
  }

  changes(from, to) {
    const [old, now] = [this.files(from), this.files(to)];
    return [...new Set([...old.keys(), ...now.keys()])]
      .map((path) => ({ path, before: old.get(path) ?? null, after: now.get(path) ?? null }))
      .filter(({ before, after }) => before?.sha !== after?.sha);
  }

  text(entry) {
    return entry ? this.#objects.get(entry.sha).content.toString() : "";
  }

  #commit(name) {
    return this.#commits.get(this.resolve(name));
  }

  #history(name) {
    const seen = new Set(name && this.#commit(name) ? [this.resolve(name)] : []);
    for (const sha of seen) for (const parent of this.#commits.get(sha).parents) seen.add(parent);
    return seen;
  }

  #find(name) {
    const [revision, path] = name.split(":");
    if (path === undefined) return this.#objects.get(this.resolve(revision));
    let object = this.#tree(revision);
    for (const part of path.split("/").filter(Boolean)) {
      const entry = object && this.#entries(object.sha).find((one) => one.path === part);
      object = this.#objects.get(entry?.sha);
    }
    return object;
  }

  #tree(treeish) {
    const object = this.#find(treeish);
    if (object?.type === "commit") return this.#objects.get(this.#commits.get(object.sha).tree);
    return object?.type === "tree" ? object : undefined;
  }

  #entries(treeish) {
    const tree = this.#tree(treeish);
    return tree ? (tree.entries ??= treeEntries(tree.content)) : [];
  }
}
