import { join } from "node:path";
import { execa } from "execa";
import { BareRepo, GIT_ENVIRONMENT, type Commit } from "../bare-repo.ts";
import { timestamp, type Hub } from "../hub.ts";
import type { Account, Pull, PullIssue, Repo } from "../model.ts";

export interface NewRepo extends Partial<
  Pick<
    Repo,
    | "parent"
    | "private"
    | "drafts"
    | "mergeMethods"
    | "secrets"
    | "rules"
    | "freePlan"
    | "slowMergeable"
  >
> {
  slug: string;
  defaultBranch: string;
  /** A repository on disk whose `HEAD` becomes the default branch. It is only read. */
  source?: string;
}

export async function createRepo(hub: Hub, { slug, source, ...options }: NewRepo): Promise<Repo> {
  const git = new BareRepo(join(hub.folder, "repos", `${hub.nextId()}.git`));
  const init = [
    "init",
    "--quiet",
    "--bare",
    "--template=",
    `--initial-branch=${options.defaultBranch}`,
    git.path,
  ];
  await execa("git", init, { env: GIT_ENVIRONMENT });
  if (source)
    await git.run([
      "fetch",
      "--quiet",
      "--no-tags",
      "--update-shallow",
      source,
      `HEAD:refs/heads/${options.defaultBranch}`,
    ]);
  await git.loadRefs();
  return hostRepo(hub, git, { slug, ...options });
}

export function hostRepo(
  hub: Hub,
  git: BareRepo,
  { slug, ...options }: Omit<NewRepo, "source">,
): Repo {
  const [owner = "", name = ""] = slug.split("/");
  const repo: Repo = {
    id: hub.nextId(),
    owner: hub.account(owner, "Organization"),
    name,
    slug,
    git,
    private: true,
    archived: false,
    drafts: true,
    mergeMethods: ["squash", "rebase", "merge"],
    rules: [],
    freePlan: false,
    slowMergeable: false,
    mergeQueue: [],
    secrets: {},
    variables: {},
    roles: new Map(),
    verified: new Set(),
    issues: [],
    checkRuns: [],
    statuses: [],
    runs: [],
    ...options,
  };
  hub.repos.set(slug.toLowerCase(), repo);
  return repo;
}

export function forkOf(hub: Hub, repo: Repo, login: string): Repo | undefined {
  return hub.repos.values().find(({ parent, owner }) => parent === repo && owner.login === login);
}

/** An account has one fork of a repository, however often it asks. */
export async function forkRepo(hub: Hub, parent: Repo, { login }: Account): Promise<Repo> {
  const fork =
    forkOf(hub, parent, login) ??
    (await createRepo(hub, {
      slug: `${login}/${parent.name}`,
      defaultBranch: parent.defaultBranch,
      private: parent.private,
      source: parent.git.path,
      parent,
    }));
  fork.roles.set(login, "admin");
  return fork;
}

/** A person needs a role. An App's token has been checked already. */
export function canWrite(repo: Repo, { type, login }: Account): boolean {
  return type === "Bot" || (repo.roles.get(login) ?? "read") !== "read";
}

/** A fork's commits are copied in, so that the repository can serve them. */
export async function fetchHead({ git }: Repo, { sha, fork }: Pull["head"]): Promise<void> {
  if (fork) await git.run(["fetch", "--quiet", "--no-tags", "--no-auto-gc", fork.git.path, sha]);
}

export async function publishHead({ git }: Repo, { number, pull }: PullIssue): Promise<void> {
  const ref = `refs/pull/${number}/head`;
  await git.run(["update-ref", ref, pull.head.sha]);
  git.refs.set(ref, pull.head.sha);
}

export function authorOf({ login }: Account): Commit["author"] {
  return {
    name: login,
    email: `${login.replace(/\W/g, "")}@users.noreply.playground.invalid`,
    date: timestamp(),
  };
}

/** A commit that GitHub makes itself, and so signs. */
export async function signedCommit(
  repo: Repo,
  by: Account,
  fields: Pick<Commit, "tree" | "parents" | "message">,
): Promise<Commit> {
  const commit = await repo.git.writeCommit({ ...fields, author: authorOf(by) });
  repo.verified.add(commit.sha);
  return commit;
}

/** Commits files to the default branch as part of setting the scene, so no event tells of it. */
export async function seedFiles(
  repo: Repo,
  by: Account,
  files: Record<string, string>,
  message: string,
): Promise<string> {
  const { git, defaultBranch } = repo;
  const parent = git.branch(defaultBranch);
  const write = async ([path, text]: [string, string]): Promise<{
    path: string;
    mode: string;
    sha: string;
  }> => ({
    path,
    mode: "100644",
    sha: await git.writeObject("blob", Buffer.from(text)),
  });
  const tree = await git.writeTree(parent, await Promise.all(Object.entries(files).map(write)));
  const { sha } = await signedCommit(repo, by, { tree, parents: parent ? [parent] : [], message });
  await git.run(["update-ref", `refs/heads/${defaultBranch}`, sha]);
  git.refs.set(`refs/heads/${defaultBranch}`, sha);
  return sha;
}
