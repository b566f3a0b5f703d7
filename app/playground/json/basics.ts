import type { Hub } from "../hub.ts";
import type { Account, GitHubApp, Installation, Repo } from "../model.ts";

export type Json = Record<string, unknown>;

export function nodeId(kind: string, id: number | string): string {
  return `${kind}_${id}`;
}

export function apiUrl(hub: Hub, repo: Repo, path = ""): string {
  return `${hub.url}/repos/${repo.slug}${path}`;
}

export function pageUrl(hub: Hub, repo: Repo, path = ""): string {
  return `${hub.url}/${repo.slug}${path}`;
}

/** GitHub's objects carry many `<name>_url` fields, which no client of ours follows. */
export function links(base: string, names: string): Json {
  return Object.fromEntries(names.split(/\s+/).map((name) => [`${name}_url`, `${base}/${name}`]));
}

export function userJson(hub: Hub, { id, login, type }: Account): Json {
  const url = `${hub.url}/users/${encodeURIComponent(login)}`;
  return {
    ...links(
      url,
      "avatar events followers following gists html organizations received_events repos starred subscriptions",
    ),
    id,
    node_id: nodeId("U", id),
    login,
    type,
    url,
    gravatar_id: "",
    site_admin: false,
  };
}

export function appJson(hub: Hub, app: GitHubApp): Json {
  const page = `${hub.url}/apps/${app.slug}`;
  return {
    id: app.id,
    node_id: nodeId("A", app.id),
    slug: app.slug,
    name: app.slug,
    owner: userJson(hub, hub.account("playground", "Organization")),
    description: null,
    external_url: page,
    html_url: page,
    permissions: app.permissions,
    events: app.events,
    created_at: hub.startedAt,
    updated_at: hub.startedAt,
  };
}

export function installationJson(
  hub: Hub,
  { id, app, owner, selected, state }: Installation,
): Json {
  const suspended = state === "suspended";
  return {
    ...links(`${hub.url}/app/installations/${id}`, "access_tokens html repositories"),
    id,
    app_id: app.id,
    app_slug: app.slug,
    // The published schema asks for an account that is a user and an enterprise at once.
    account: {
      ...userJson(hub, owner),
      name: owner.login,
      slug: owner.login,
      created_at: null,
      updated_at: null,
    },
    target_id: owner.id,
    target_type: owner.type,
    repository_selection: selected ? "selected" : "all",
    permissions: app.permissions,
    events: app.events,
    single_file_name: null,
    suspended_at: suspended ? hub.startedAt : null,
    suspended_by: suspended ? userJson(hub, owner) : null,
    created_at: hub.startedAt,
    updated_at: hub.startedAt,
  };
}

const REPO_LINKS = `archive assignees blobs branches collaborators comments commits compare contents
  contributors deployments downloads events forks git git_commits git_refs git_tags hooks issue_comment
  issue_events issues keys labels languages merges milestones notifications pulls releases ssh
  stargazers statuses subscribers subscription svn tags teams trees`;
const REPO_COUNTS =
  "forks forks_count network_count size stargazers_count subscribers_count watchers watchers_count";
const REPO_FLAGS =
  "disabled has_discussions has_downloads has_pages has_projects has_wiki is_template";

export function repoJson(hub: Hub, repo: Repo): Json {
  const open = repo.issues.filter(({ state }) => state === "open").length;
  return {
    ...links(apiUrl(hub, repo), REPO_LINKS),
    ...Object.fromEntries(REPO_COUNTS.split(" ").map((name) => [name, 0])),
    ...Object.fromEntries(REPO_FLAGS.split(" ").map((name) => [name, false])),
    id: repo.id,
    node_id: nodeId("R", repo.id),
    name: repo.name,
    full_name: repo.slug,
    owner: userJson(hub, repo.owner),
    fork: repo.parent !== undefined,
    private: repo.private,
    archived: repo.archived,
    visibility: repo.private ? "private" : "public",
    url: apiUrl(hub, repo),
    html_url: pageUrl(hub, repo),
    clone_url: `${pageUrl(hub, repo)}.git`,
    default_branch: repo.defaultBranch,
    allow_squash_merge: repo.mergeMethods.includes("squash"),
    allow_rebase_merge: repo.mergeMethods.includes("rebase"),
    allow_merge_commit: repo.mergeMethods.includes("merge"),
    has_issues: true,
    open_issues: open,
    open_issues_count: open,
    topics: [],
    description: null,
    homepage: null,
    language: null,
    license: null,
    mirror_url: null,
    created_at: hub.startedAt,
    updated_at: hub.startedAt,
    pushed_at: hub.startedAt,
  };
}
