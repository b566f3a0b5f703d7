import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { BareRepo, NO_COMMIT } from "../../../app/playground/bare-repo.ts";
import { folderWith } from "../../support/folders.js";

async function emptyRepo() {
  const git = new BareRepo(folderWith());
  await git.run(["init", "--bare", "--template="]);
  return git;
}

test("trees are written and listed as git's own index and ls-tree would", async () => {
  const git = await emptyRepo();
  const blob = await git.writeObject("blob", Buffer.from("text"));
  const name = fc.constantFrom("a", "a", "a.b", "a0", "é\n 😀", "..", ".git");
  const edit = fc.record({
    path: fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/")),
    mode: fc.constantFrom("100644", "100755", "120000"),
    sha: fc.constantFrom(blob, blob, undefined),
  });
  const env = { GIT_INDEX_FILE: join(git.path, "expected") };
  let tree;
  const rounds = await fc.sample(fc.array(edit, { maxLength: 6 }), { numRuns: 40, seed: 1 });
  for (const edits of rounds) {
    const rows = edits.map(
      ({ path, mode, sha }) => `${sha ? `${mode} ${sha}` : `0 ${NO_COMMIT}`}\t${path}\0`,
    );
    await git.run(["update-index", "-z", "--index-info"], rows.join(""), env);
    tree = await git.writeTree(tree, edits);
    expect(await git.list(tree)).toEqual(await git.list(tree, "--full-tree"));
    expect(tree).toBe(await git.run(["write-tree"], undefined, env));
  }
});

test("a name that git cannot read costs the names after it nothing", async () => {
  const git = await emptyRepo();
  const sha = await git.writeObject("blob", Buffer.from("text"));
  const tree = await git.writeTree(undefined, [{ path: "a", mode: "100644", sha }]);
  expect(await git.identify([`${tree}:../a`, `${sha}\n${sha}`, `${tree}:a`])).toEqual([
    undefined,
    undefined,
    { sha, type: "blob" },
  ]);
});

test("a commit that was missing is found once it arrives", async () => {
  const [git, other] = [await emptyRepo(), await emptyRepo()];
  const commitTo = async (repo) =>
    repo.writeCommit({
      tree: await repo.writeTree(undefined, []),
      parents: [],
      author: { name: "writer", email: "writer@example.invalid", date: "2020-01-01T00:00:00Z" },
      message: "Start",
    });
  const { sha } = await commitTo(other);
  const look = async () => [
    (await git.log("-1", sha))[0]?.sha,
    (await git.identify([sha]))[0]?.sha,
  ];
  expect(await look()).toEqual([undefined, undefined]);
  await commitTo(git);
  expect(await look()).toEqual([sha, sha]);
});
