import { createHash } from "node:crypto";
import type { Hub } from "../hub.ts";
import type { Authored, Issue, IssueEvent, Repo } from "../model.ts";
import { apiUrl, links, nodeId, pageUrl, userJson, type Json } from "./basics.ts";

export const REACTIONS = "+1 -1 laugh confused heart hooray eyes rocket".split(" ");

/** The fields that issues, comments and reviews have in common. */
export function authoredJson(
  hub: Hub,
  repo: Repo,
  kind: string,
  written: Authored & { reactions?: string[] },
  url: string,
): Json {
  const { reactions = [] } = written;
  const counts = REACTIONS.map((name) => [name, reactions.filter((one) => one === name).length]);
  return {
    id: written.id,
    node_id: nodeId(kind, written.id),
    url,
    user: userJson(hub, written.user),
    body: written.body,
    author_association: repo.roles.has(written.user.login) ? "COLLABORATOR" : "NONE",
    reactions: {
      url: `${url}/reactions`,
      total_count: reactions.length,
      ...Object.fromEntries(counts),
    },
    created_at: written.createdAt,
    updated_at: written.updatedAt,
  };
}

export function labelJson(hub: Hub, repo: Repo, name: string): Json {
  const id = createHash("sha1").update(name).digest().readUInt32BE();
  const url = apiUrl(hub, repo, `/labels/${encodeURIComponent(name)}`);
  return {
    id,
    node_id: nodeId("LA", id),
    url,
    name,
    color: "ededed",
    description: null,
    default: false,
    archived_at: null,
    archived_by: null,
  };
}

export function issueJson(hub: Hub, repo: Repo, issue: Issue): Json {
  const url = apiUrl(hub, repo, `/issues/${issue.number}`);
  const page = pageUrl(hub, repo, `/${issue.pull ? "pull" : "issues"}/${issue.number}`);
  const pull = {
    url: apiUrl(hub, repo, `/pulls/${issue.number}`),
    html_url: page,
    merged_at: issue.pull?.merge ? issue.closedAt : null,
    ...links(page, "diff patch"),
  };
  return {
    ...authoredJson(hub, repo, issue.pull ? "PR" : "I", issue, url),
    ...links(url, "comments events labels"),
    ...(issue.pull && { pull_request: pull }),
    repository_url: apiUrl(hub, repo),
    html_url: page,
    number: issue.number,
    title: issue.title,
    body: issue.body || null,
    state: issue.state,
    state_reason: issue.stateReason,
    closed_at: issue.closedAt,
    labels: issue.labels.map((name) => labelJson(hub, repo, name)),
    comments: issue.comments.length,
    assignee: null,
    assignees: [],
    milestone: null,
    locked: false,
    active_lock_reason: null,
  };
}

export function commentJson(hub: Hub, repo: Repo, issue: Issue, comment: Authored): Json {
  return {
    ...authoredJson(hub, repo, "IC", comment, apiUrl(hub, repo, `/issues/comments/${comment.id}`)),
    html_url: pageUrl(hub, repo, `/issues/${issue.number}#issuecomment-${comment.id}`),
    issue_url: apiUrl(hub, repo, `/issues/${issue.number}`),
    performed_via_github_app: null,
  };
}

export function eventJson(
  hub: Hub,
  repo: Repo,
  { id, event, actor, label, createdAt }: IssueEvent,
): Json {
  return {
    id,
    node_id: nodeId("E", id),
    url: apiUrl(hub, repo, `/issues/events/${id}`),
    actor: userJson(hub, actor),
    event,
    commit_id: null,
    commit_url: null,
    created_at: createdAt,
    performed_via_github_app: null,
    ...(label ? { label: { name: label, color: "ededed" } } : { lock_reason: null }),
  };
}
