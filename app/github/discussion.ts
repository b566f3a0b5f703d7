import type {
  Discussion,
  SubmittedReview,
  Thread,
  ThreadComment,
} from "../flow/conversation/discussion.ts";
import type { RepoClient } from "./client.ts";
import { queryDiscussion, type ThreadNode, type Written } from "./discussion-query.ts";
import { ignoring, ignoringMissingNode } from "./errors.ts";
import { findEarlier, marked, type Once } from "./markers.ts";
import { isWriter } from "./repos.ts";

const STATES = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes-requested",
  COMMENTED: "commented",
  DISMISSED: "dismissed",
} as const;

/** `ourLogins` are spelled as REST spells them, with "[bot]". So are the authors in the answer. */
export async function readDiscussion(
  client: RepoClient,
  number: number,
  ourLogins: string[],
): Promise<Discussion> {
  const all = await queryDiscussion(client, number);
  const writers = await writersOf(client, [
    ...all.reviews,
    ...all.threads.flatMap(({ comments }) => comments),
  ]);

  const reviews = all.reviews
    .flatMap((node) =>
      node.state === "PENDING" ? [] : { ...said(node), state: STATES[node.state] },
    )
    .filter(({ author }) => writers.has(author));
  const threads = all.threads.flatMap((node): Thread | [] => {
    const submitted = node.comments.filter(({ state }) => state !== "PENDING");
    const comments = submitted
      .map((comment): ThreadComment => ({
        ...said(comment),
        reviewId: Number(comment.pullRequestReview?.fullDatabaseId ?? 0),
        ours: ourLogins.includes(loginOf(comment)),
      }))
      .filter(({ author, ours }) => ours || writers.has(author));
    const [root] = submitted;
    if (!root || comments.length === 0) return [];
    return {
      id: node.id,
      rootId: Number(root.fullDatabaseId),
      resolved: node.isResolved,
      file: node.path,
      ...linesOf(node),
      side: node.diffSide === "LEFT" ? "old" : "new",
      code: root.diffHunk,
      comments,
    };
  });
  return {
    base: all.base,
    reviews,
    threads,
    approvedBy: whoseLastWordIs("approved", reviews),
    changesRequestedBy: whoseLastWordIs("changes-requested", reviews),
  };
}

export async function replyInThread(
  client: RepoClient,
  number: number,
  rootId: number,
  body: string,
  once: Once,
): Promise<void> {
  const { octokit, at } = client;
  const pull = { ...at, pull_number: number };
  const earlier = await findEarlier(client, once, async () =>
    (
      await octokit.paginate(octokit.rest.pulls.listReviewComments, { ...pull, per_page: 100 })
    ).filter((comment) => comment.in_reply_to_id === rootId),
  );
  if (earlier) return;
  await octokit.rest.pulls
    .createReplyForReviewComment({ ...pull, comment_id: rootId, body: marked(body, once.key) })
    .catch(ignoring(404));
}

export async function setThreadResolved(
  { octokit }: RepoClient,
  threadId: string,
  resolved: boolean,
): Promise<void> {
  const change = resolved ? "resolveReviewThread" : "unresolveReviewThread";
  await octokit
    .graphql(
      `mutation ($threadId: ID!) { ${change}(input: { threadId: $threadId }) { clientMutationId } }`,
      { threadId },
    )
    .catch(ignoringMissingNode);
}

/** Shows that a comment has been seen. */
export async function react(
  { octokit, at }: RepoClient,
  { kind, id }: { kind: "comment" | "review-comment"; id: number },
): Promise<void> {
  const { createForIssueComment, createForPullRequestReviewComment } = octokit.rest.reactions;
  const create = kind === "comment" ? createForIssueComment : createForPullRequestReviewComment;
  await create({ ...at, comment_id: id, content: "eyes" }).catch(ignoring(404));
}

/** GraphQL drops a bot's suffix, which alone tells it from a person of the same name. */
export function loginOf({ author }: Written): string {
  return author?.type === "Bot" ? `${author.login}[bot]` : (author?.login ?? "");
}

function said(node: Written): Omit<SubmittedReview, "state"> {
  return { id: Number(node.fullDatabaseId), author: loginOf(node), body: node.body, url: node.url };
}

async function writersOf(client: RepoClient, nodes: readonly Written[]): Promise<Set<string>> {
  const people = new Set(nodes.filter(({ author }) => author?.type === "User").map(loginOf));
  const writers = new Set<string>();
  for (const login of people) if (await isWriter(client, login)) writers.add(login);
  return writers;
}

export function linesOf(node: ThreadNode): Pick<Thread, "line" | "startLine"> {
  const [start, line] =
    node.line === null ? [node.originalStartLine, node.originalLine] : [node.startLine, node.line];
  if (node.subjectType === "FILE" || line === null) return {};
  return start === null || start === line ? { line } : { line, startLine: start };
}

function whoseLastWordIs(
  word: SubmittedReview["state"],
  reviews: readonly SubmittedReview[],
): string[] {
  const verdicts = reviews.filter(({ state }) => state !== "commented");
  const lastWord = new Map(verdicts.map(({ author, state }) => [author, state]));
  return [...lastWord].filter(([, state]) => state === word).map(([author]) => author);
}
