import { timestamp, type Hub } from "../hub.ts";
import { commentJson, issueJson, labelJson } from "../json/issues.ts";
import { pullJson } from "../json/pulls.ts";
import type { Account, Authored, Issue, PullIssue, Repo } from "../model.ts";
import { found, Refusal, refuseIf } from "../refusal.ts";
import { canWrite, fetchHead, publishHead } from "./repos.ts";

/** Where something happens, and who does it. */
export interface Scene {
  hub: Hub;
  repo: Repo;
  by: Account;
}

const BODY_LIMIT = 65_536;
const TITLE_LIMIT = 256;

/** The webhook actions that an issue's list of events also records, and their names there. */
const EVENT_NAMES: Record<string, string> = {
  labeled: "labeled",
  unlabeled: "unlabeled",
  closed: "closed",
  reopened: "reopened",
  enqueued: "added_to_merge_queue",
  dequeued: "removed_from_merge_queue",
};

export function checkText({ title, body }: { title?: string; body?: string | null }): void {
  refuseIf(
    (body?.length ?? 0) > BODY_LIMIT,
    `Body is too long (maximum is ${BODY_LIMIT} characters)`,
  );
  refuseIf(
    (title?.length ?? 0) > TITLE_LIMIT,
    `Title is too long (maximum is ${TITLE_LIMIT} characters)`,
  );
  refuseIf(title?.trim() === "", "Title can't be blank");
}

export function isPull(issue: Issue): issue is PullIssue {
  return issue.pull !== undefined;
}

export function issueNumbered(repo: Repo, number: string | number): Issue {
  return found(repo.issues[Number(number) - 1]);
}

/** Issues of every repository, for links that may cross between them. */
export function allIssues(hub: Hub): { repo: Repo; issue: Issue }[] {
  return [...hub.repos.values()].flatMap((repo) => repo.issues.map((issue) => ({ repo, issue })));
}

export function addIssue<Extra extends Partial<Issue>>(
  { hub, repo, by }: Scene,
  title: string,
  body: string,
  extra: Extra,
): Issue & Extra {
  checkText({ title, body });
  const issue = {
    ...hub.authored(by, body),
    number: repo.issues.length + 1,
    title,
    state: "open" as const,
    stateReason: null,
    closedAt: null,
    editors: { title: [], body: [] },
    events: [],
    labels: [],
    comments: [],
    blockedBy: [],
    ...extra,
  };
  repo.issues.push(issue);
  return issue;
}

/** Sends the `issues` or `pull_request` event for something that happened to either. */
export function announce(
  { hub, repo, by }: Scene,
  issue: Issue,
  action: string,
  extra: Record<string, unknown> = {},
): Promise<void> {
  issue.updatedAt = timestamp();
  const event = EVENT_NAMES[action];
  const label = (extra["label"] as { name: string } | undefined)?.name;
  if (event)
    issue.events.push({ id: hub.nextId(), event, actor: by, label, createdAt: issue.updatedAt });
  return isPull(issue)
    ? hub.emit("pull_request", repo, by, {
        action,
        number: issue.number,
        pull_request: pullJson(hub, repo, issue),
        ...extra,
      })
    : hub.emit("issues", repo, by, { action, issue: issueJson(hub, repo, issue), ...extra });
}

export async function editIssue(
  scene: Scene,
  issue: Issue,
  fields: {
    title?: string;
    body?: string | null;
    state?: Issue["state"];
    state_reason?: string | null;
  },
): Promise<void> {
  checkText(fields);
  const changes: Record<string, { from: string }> = {};
  for (const name of ["title", "body"] as const) {
    const value = fields[name];
    if (value === undefined || value === issue[name]) continue;
    changes[name] = { from: issue[name] };
    issue[name] = value ?? "";
    issue.editors[name].push({ by: scene.by, at: timestamp() });
  }
  if (Object.keys(changes).length > 0) await announce(scene, issue, "edited", { changes });

  if (!fields.state || fields.state === issue.state) return;
  const closing = fields.state === "closed";
  refuseIf(!closing && issue.pull?.merge, "state cannot be changed. The pull request is merged.");
  if (!closing && isPull(issue)) await catchUp(scene.repo, issue);
  issue.state = fields.state;
  issue.stateReason = closing ? (fields.state_reason ?? "completed") : "reopened";
  issue.closedAt = closing ? timestamp() : null;
  await announce(scene, issue, closing ? "closed" : "reopened");
}

/** A closed pull request does not follow its branches, until it is reopened. */
async function catchUp(repo: Repo, issue: PullIssue): Promise<void> {
  const { base, head } = issue.pull;
  for (const end of [base, head]) {
    const sha = ((end === head && head.fork) || repo).git.branch(end.ref);
    if (!sha)
      throw new Refusal(422, `state cannot be changed. The ${end.ref} branch has been deleted.`);
    end.sha = sha;
  }
  await fetchHead(repo, head);
  await publishHead(repo, issue);
}

export function requireAuthorOrWriter({ repo, by }: Scene, { user }: Authored): void {
  refuseIf(by !== user && !canWrite(repo, by), "Must have push access to repository", 403);
}

/** Returns the `changes` of the event that tells of it. */
export function rewrite(written: Authored, body: string): { changes: { body: { from: string } } } {
  checkText({ body });
  const changes = { body: { from: written.body } };
  Object.assign(written, { body, updatedAt: timestamp(), editedAt: timestamp() });
  return { changes };
}

export async function addLabels(
  scene: Scene,
  issue: Issue,
  names: readonly string[],
): Promise<void> {
  for (const name of names) {
    if (issue.labels.includes(name)) continue;
    issue.labels.push(name);
    await announce(scene, issue, "labeled", { label: labelJson(scene.hub, scene.repo, name) });
  }
}

export async function removeLabel(scene: Scene, issue: Issue, name: string): Promise<void> {
  refuseIf(!issue.labels.includes(name), "Label does not exist", 404);
  issue.labels = issue.labels.filter((other) => other !== name);
  await announce(scene, issue, "unlabeled", { label: labelJson(scene.hub, scene.repo, name) });
}

export function announceComment(
  { hub, repo, by }: Scene,
  issue: Issue,
  comment: Authored,
  action: string,
  extra = {},
): Promise<void> {
  issue.updatedAt = timestamp();
  const payload = {
    action,
    issue: issueJson(hub, repo, issue),
    comment: commentJson(hub, repo, issue, comment),
    ...extra,
  };
  return hub.emit("issue_comment", repo, by, payload);
}
