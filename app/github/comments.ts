import type { RepoClient } from "./client.ts";
import { ignoring, ignoringMissingNode } from "./errors.ts";

/** Whether a comment or a review is still there, and reads as it did at `time`. */
export async function isUneditedSince(
  { octokit }: RepoClient,
  id: string,
  time: number,
): Promise<boolean> {
  const answer = await octokit
    .graphql<{ node: { lastEditedAt: string | null } | null }>(
      `query ($id: ID!) { node(id: $id) { ... on Comment { lastEditedAt } } }`,
      { id },
    )
    .catch(ignoringMissingNode);
  if (!answer?.node) return false;
  const { lastEditedAt } = answer.node;
  return !lastEditedAt || Date.parse(lastEditedAt) < time;
}

/** Whether a command has the reaction with which we acknowledge one. */
export async function isAcknowledged(
  { octokit, at, login }: RepoClient,
  kind: "comment" | "review-comment",
  { id, reactions }: { id: number; reactions?: { eyes: number } },
): Promise<boolean> {
  if (!reactions?.eyes) return false;
  const { listForIssueComment, listForPullRequestReviewComment } = octokit.rest.reactions;
  const list = kind === "comment" ? listForIssueComment : listForPullRequestReviewComment;
  const response = await list({ ...at, comment_id: id, content: "eyes", per_page: 100 }).catch(
    ignoring(404),
  );
  return response?.data.some(({ user }) => user?.login === login) ?? false;
}
