import type { RepoClient } from "./client.ts";
import { ignoring, isTransient } from "./errors.ts";
import { findEarlier, keyIn, marked, type Once } from "./markers.ts";

export async function fileIssue(
  client: RepoClient,
  { title, body, parentId }: { title: string; body: string; parentId?: number },
  once: Once,
): Promise<{ number: number; id: number }> {
  const { octokit, at } = client;
  const { number, id } =
    (await findIssue(client, once)) ??
    (
      await octokit.rest.issues.create({
        ...at,
        title,
        body: marked(body, once.key),
        parent_issue_id: parentId,
      })
    ).data;
  return { number, id: Number(id) };
}

/** An issue that we have filed, open or closed. */
export function findIssue(
  client: RepoClient,
  once: Once,
): Promise<{ number: number; id: number | bigint } | undefined> {
  const { octokit, at, login } = client;
  return findEarlier(client, once, () =>
    octokit.paginate(octokit.rest.issues.listForRepo, {
      ...at,
      creator: login,
      state: "all",
      per_page: 100,
    }),
  );
}

/** Leaves it unpinned if GitHub refuses, as it does once three others are pinned. */
export async function pinIssue({ octokit, at }: RepoClient, number: number): Promise<void> {
  const { data } = await octokit.rest.issues.get({ ...at, issue_number: number });
  await octokit
    .graphql(`mutation ($input: PinIssueInput!) { pinIssue(input: $input) { clientMutationId } }`, {
      input: { issueId: data.node_id },
    })
    .catch((error: unknown) => {
      if (isTransient(error)) throw error;
    });
}

/** Files an issue, unless one that we filed under the same key is still open. */
export async function fileUnlessOpen(
  client: RepoClient,
  key: string,
  issue: { title: string; body: string },
): Promise<number> {
  const { octokit, at, login } = client;
  const open = await findEarlier(client, { key, again: true }, () =>
    octokit.paginate(octokit.rest.issues.listForRepo, { ...at, creator: login, per_page: 100 }),
  );
  return (open ?? (await fileIssue(client, issue, { key, again: false }))).number;
}

export async function readIssue(
  { octokit, at }: RepoClient,
  number: number,
): Promise<
  { id: number; open: boolean; abandoned: boolean; isPull: boolean; merged: boolean } | undefined
> {
  const issue = (
    await octokit.rest.issues.get({ ...at, issue_number: number }).catch(ignoring(404, 410))
  )?.data;
  return (
    issue && {
      id: Number(issue.id),
      open: issue.state === "open",
      abandoned: ["not_planned", "duplicate"].includes(issue.state_reason ?? ""),
      isPull: issue.pull_request !== undefined,
      merged: Boolean(issue.pull_request?.merged_at),
    }
  );
}

/** The open and merged pull requests of the same repository that say they close an issue. */
export async function closingPulls({ octokit, at }: RepoClient, number: number): Promise<number[]> {
  type Node = { number: number; state: string; repository: { nameWithOwner: string } };
  const { repository } = await octokit.graphql<{
    repository: { issue: { closedByPullRequestsReferences: { nodes: Node[] } } };
  }>(
    `query ($owner: String!, $repo: String!, $number: Int!) {
      repository(owner: $owner, name: $repo) {
        issue(number: $number) {
          closedByPullRequestsReferences(first: 20, includeClosedPrs: true) { nodes { number state repository { nameWithOwner } } }
        }
      }
    }`,
    { ...at, number },
  );
  return repository.issue.closedByPullRequestsReferences.nodes
    .filter(
      (pull) =>
        pull.state !== "CLOSED" && pull.repository.nameWithOwner === `${at.owner}/${at.repo}`,
    )
    .map((pull) => pull.number);
}

export async function editIssue(
  { octokit, at }: RepoClient,
  number: number,
  fields: { body?: string; state?: "open" },
): Promise<void> {
  await octokit.rest.issues.update({ ...at, issue_number: number, ...fields });
}

export async function linkBlocker(
  { octokit, at }: RepoClient,
  number: number,
  blockerId: number,
  linked = true,
): Promise<void> {
  const link = { ...at, issue_number: number, issue_id: blockerId };
  // These statuses say that the link is there already, or gone already.
  if (linked) await octokit.rest.issues.addBlockedByDependency(link).catch(ignoring(422));
  else await octokit.rest.issues.removeDependencyBlockedBy(link).catch(ignoring(404));
}

export async function closeIssue(
  { octokit, at }: RepoClient,
  number: number,
  reason: "completed" | "not_planned",
): Promise<void> {
  await octokit.rest.issues
    .update({ ...at, issue_number: number, state: "closed", state_reason: reason })
    .catch(ignoring(404, 410));
}

export async function addComment(
  client: RepoClient,
  number: number,
  body: string,
  once: Once,
): Promise<number> {
  const { octokit, at } = client;
  const issue = { ...at, issue_number: number };
  const earlier = await findEarlier(client, once, () =>
    octokit.paginate(octokit.rest.issues.listComments, { ...issue, per_page: 100 }),
  );
  return Number(
    (
      earlier ??
      (await octokit.rest.issues.createComment({ ...issue, body: marked(body, once.key) })).data
    ).id,
  );
}

/** Returns false if somebody has deleted the comment. */
export async function editComment(
  { octokit, at }: RepoClient,
  id: number,
  body: string,
): Promise<boolean> {
  return Boolean(
    await octokit.rest.issues.updateComment({ ...at, comment_id: id, body }).catch(ignoring(404)),
  );
}

export async function labelsAmong(
  { octokit, at }: RepoClient,
  number: number,
  names: readonly string[],
): Promise<string[]> {
  const { labels } = (await octokit.rest.issues.get({ ...at, issue_number: number })).data;
  return names.filter((name) =>
    labels.some((label) => (typeof label === "string" ? label : label.name) === name),
  );
}

export async function swapLabels(
  { octokit, at }: RepoClient,
  number: number,
  add: string | undefined,
  remove: readonly string[],
): Promise<void> {
  const issue = { ...at, issue_number: number };
  for (const name of remove)
    await octokit.rest.issues.removeLabel({ ...issue, name }).catch(ignoring(404));
  if (add) await octokit.rest.issues.addLabels({ ...issue, labels: [add] });
}

export async function defineLabel(
  { octokit, at }: RepoClient,
  name: string,
  description: string,
): Promise<void> {
  // 422 says that it exists already.
  await octokit.rest.issues
    .createLabel({ ...at, name, description, color: "5319e7" })
    .catch(ignoring(422));
}

/** Our newest issue or pull request whose key starts so. It was fixed if completed or merged. */
export async function latestFiledUnder(
  client: RepoClient,
  prefix: string,
): Promise<{ number: number; key?: string; fixedAt?: number } | undefined> {
  const { octokit, at, login } = client;
  const ours = await octokit.paginate(octokit.rest.issues.listForRepo, {
    ...at,
    creator: login,
    state: "all",
    per_page: 100,
  });
  const [latest] = ours
    .filter((issue) => keyIn(client, issue)?.startsWith(prefix))
    .toSorted((a, b) => b.number - a.number);
  if (!latest) return undefined;
  const { number, pull_request: pull, state_reason: reason, closed_at: closed } = latest;
  const fixed = pull ? pull.merged_at : reason === "completed" && closed;
  return { number, key: keyIn(client, latest), fixedAt: fixed ? Date.parse(fixed) : undefined };
}
