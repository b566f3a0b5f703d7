import type { Repo } from "../flow/plan.ts";
import type { RepoClient } from "./client.ts";
import { ignoring } from "./errors.ts";
import { readSnapshot } from "./trees.ts";

const SUBJECTS_SHOWN = 20;

/** In order of preference. */
export const MERGE_METHODS: readonly Repo["mergeMethod"][] = ["squash", "rebase", "merge"];

export async function readRepo(
  client: RepoClient,
): Promise<Omit<Repo, "settings" | "rules" | "writesWorkflows">> {
  const { octokit, at } = client;
  const [{ data }, commits, pullTemplate] = await Promise.all([
    octokit.rest.repos.get(at),
    // 409 is GitHub's answer for a repository with no commits.
    octokit.rest.repos.listCommits({ ...at, per_page: SUBJECTS_SHOWN }).catch(ignoring(409)),
    readPullTemplate(client),
  ]);
  const head = commits?.data[0]?.sha;
  const topLevel = head ? [...(await readSnapshot(client, head, [])).entries.keys()] : [];
  return {
    id: Number(data.id),
    visibility: visibilityOf(data),
    lintsCommits: topLevel.some((name) => name.includes("commitlint")),
    nodeId: data.node_id,
    slug: data.full_name,
    url: data.html_url,
    defaultBranch: data.default_branch,
    mergeMethod: firstAllowed(data, MERGE_METHODS),
    recentSubjects: (commits?.data ?? []).map(({ commit }) =>
      commit.message.split("\n", 1).join(""),
    ),
    pullTemplate,
  };
}

export async function readVisibility({ octokit, at }: RepoClient): Promise<string> {
  return visibilityOf((await octokit.rest.repos.get(at)).data);
}

function visibilityOf(repo: { visibility?: string; private: boolean }): string {
  return repo.visibility ?? (repo.private ? "private" : "public");
}

export async function chooseMethod(
  { octokit, at }: RepoClient,
  methods = MERGE_METHODS,
): Promise<Repo["mergeMethod"]> {
  return firstAllowed((await octokit.rest.repos.get(at)).data, methods);
}

/** If none is allowed, GitHub's refusal will say so. */
function firstAllowed(
  repo: {
    allow_squash_merge?: boolean;
    allow_rebase_merge?: boolean;
    allow_merge_commit?: boolean;
  },
  methods: typeof MERGE_METHODS,
): Repo["mergeMethod"] {
  const allows = {
    squash: repo.allow_squash_merge,
    rebase: repo.allow_rebase_merge,
    merge: repo.allow_merge_commit,
  };
  return methods.find((method) => allows[method] !== false) ?? "squash";
}

/** GitHub knows every place where a template may be, the organisation's included. */
async function readPullTemplate({ octokit, at }: RepoClient): Promise<string | undefined> {
  const { repository } = await octokit.graphql<{
    repository: { pullRequestTemplates: { filename: string | null; body: string | null }[] | null };
  }>(
    `query ($owner: String!, $repo: String!) {
      repository(owner: $owner, name: $repo) { pullRequestTemplates { filename body } }
    }`,
    at,
  );
  const usual = repository.pullRequestTemplates?.find(({ filename }) =>
    /^pull_request_template\b/i.test(filename ?? ""),
  );
  return usual?.body?.replaceAll("\r\n", "\n").trim() || undefined;
}

/** From the default branch, unless `ref` names another commit. */
export async function readTextFile(
  { octokit, at }: RepoClient,
  path: string,
  ref?: string,
): Promise<string | undefined> {
  const response = await octokit.rest.repos.getContent({ ...at, path, ref }).catch(ignoring(404));
  if (!response || !("content" in response.data)) return undefined;
  return new TextDecoder().decode(Buffer.from(response.data.content, "base64"));
}

/** The text of each of these files that is among `names`. */
export async function readTexts(
  client: RepoClient,
  commit: string,
  names: readonly string[],
  wanted: readonly string[],
): Promise<Record<string, string>> {
  const texts = wanted
    .filter((name) => names.includes(name))
    .map(async (name) => [name, (await readTextFile(client, name, commit)) ?? ""] as const);
  return Object.fromEntries(await Promise.all(texts));
}

/** A bot passes on anybody's words, so it counts as no writer. */
export async function isByWriter(
  client: RepoClient,
  user: { login: string; type: string } | null | undefined,
): Promise<boolean> {
  return user?.type === "User" && isWriter(client, user.login);
}

export async function isWriter({ octokit, at }: RepoClient, username: string): Promise<boolean> {
  const response = await octokit.rest.repos
    .getCollaboratorPermissionLevel({ ...at, username })
    .catch(ignoring(404));
  return ["admin", "write"].includes(response?.data.permission ?? "none");
}
