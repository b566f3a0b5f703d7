import type { Hub } from "../hub.ts";
import { nodeId, type Json } from "../json/basics.ts";
import { reviewCommentJson, reviewJson } from "../json/pulls.ts";
import type { Account, Actor, Place, PullIssue, Review, ReviewComment } from "../model.ts";
import { found, Refusal, refuseIf } from "../refusal.ts";
import { hunkAt } from "../world/hunks.ts";
import { allIssues, isPull, type Scene } from "../world/issues.ts";
import { baseOf } from "../world/pulls.ts";
import { addToReview, reviewsSeenBy } from "../world/reviews.ts";
import { isPending, resolveThread, threadsOf } from "../world/threads.ts";
import { authorize } from "./api.ts";

export const REVIEW_TYPES = `
  scalar BigInt
  scalar DateTime
  enum DiffSide { LEFT RIGHT }
  interface Node { id: ID! }
  interface Actor { login: String! }
  type User implements Actor { login: String! }
  type Bot implements Actor { login: String! }
  type PageInfo { hasNextPage: Boolean! endCursor: String }

  interface Comment { lastEditedAt: DateTime }
  type IssueComment implements Node & Comment { id: ID! lastEditedAt: DateTime author: Actor createdAt: DateTime! }
  type PullRequestReview implements Node & Comment {
    id: ID! lastEditedAt: DateTime fullDatabaseId: BigInt author: Actor state: String! body: String! url: String!
  }
  type PullRequestReviewComment implements Node & Comment {
    id: ID! lastEditedAt: DateTime fullDatabaseId: BigInt author: Actor state: String! body: String! url: String!
    diffHunk: String! pullRequestReview: PullRequestReview
  }
  type PullRequestReviewThread implements Node {
    id: ID! isResolved: Boolean! isOutdated: Boolean! path: String! subjectType: String! diffSide: DiffSide!
    line: Int startLine: Int originalLine: Int originalStartLine: Int
    comments(first: Int!, after: String): PullRequestReviewCommentConnection!
  }
  type PullRequestReviewConnection { nodes: [PullRequestReview] pageInfo: PageInfo! }
  type PullRequestReviewCommentConnection { nodes: [PullRequestReviewComment] pageInfo: PageInfo! }
  type PullRequestReviewThreadConnection { nodes: [PullRequestReviewThread] pageInfo: PageInfo! }
  extend type PullRequest {
    reviews(first: Int!, after: String): PullRequestReviewConnection
    reviewThreads(first: Int!, after: String): PullRequestReviewThreadConnection!
  }
  extend type Query { node(id: ID!): Node }

  input ResolveReviewThreadInput { threadId: ID! }
  input UnresolveReviewThreadInput { threadId: ID! }
  input AddPullRequestReviewThreadInput {
    pullRequestReviewId: ID! body: String! path: String!
    line: Int! side: DiffSide = RIGHT startLine: Int startSide: DiffSide
  }
  type ThreadPayload { clientMutationId: String thread: PullRequestReviewThread }
  extend type Mutation {
    resolveReviewThread(input: ResolveReviewThreadInput!): ThreadPayload
    unresolveReviewThread(input: UnresolveReviewThreadInput!): ThreadPayload
    addPullRequestReviewThread(input: AddPullRequestReviewThreadInput!): ThreadPayload
  }
`;

const PAGE_LIMIT = 100;

export function reviewRoot(hub: Hub, actor: Actor): Json {
  const by = actor.account;
  function locate<Found>(
    id: string,
    findIn: (issue: PullIssue) => Found | undefined,
  ): [Scene, PullIssue, Found] {
    for (const { repo, issue } of allIssues(hub)) {
      if (!isPull(issue)) continue;
      const node = findIn(issue);
      if (node)
        return [{ hub, repo: authorize(actor, repo, "pull_requests:read"), by }, issue, node];
    }
    throw new Refusal(404, `Could not resolve to a node with the global id of '${id}'`);
  }
  const threadWith = (id: string): [Scene, PullIssue, ReviewComment[]] =>
    locate(
      id,
      ({ pull }) =>
        threadsOf(pull, by).find(({ thread }) => nodeId("PRRT", thread.id) === id)?.comments,
    );

  const resolving =
    (resolved: boolean) =>
    async ({ input }: { input: { threadId: string } }) => {
      const [scene, issue, comments] = threadWith(input.threadId);
      authorize(actor, scene.repo, "pull_requests:write");
      if (actor.app) authorize(actor, scene.repo, "contents:write");
      await resolveThread(scene, issue, found(comments[0]).thread, resolved);
      return { thread: () => threadNode(scene, issue, comments) };
    };

  return {
    node: ({ id }: { id: string }) => commentWith(hub, actor, id) ?? threadNode(...threadWith(id)),
    resolveReviewThread: resolving(true),
    unresolveReviewThread: resolving(false),
    async addPullRequestReviewThread({
      input,
    }: {
      input: Place & { pullRequestReviewId: string; body: string };
    }) {
      const { pullRequestReviewId: id, ...wanted } = input;
      const [scene, issue, review] = locate(id, ({ pull }) =>
        reviewsSeenBy(pull, by).find((one) => nodeId("PRR", one.id) === id),
      );
      authorize(actor, scene.repo, "pull_requests:write");
      const comment = await addToReview(scene, issue, review, wanted);
      return { thread: () => threadNode(scene, issue, [comment]) };
    },
  };
}

function commentWith(hub: Hub, actor: Actor, id: string): Json | undefined {
  for (const { repo, issue } of allIssues(hub)) {
    const kinds = [
      ["IssueComment", "IC", issue.comments],
      ["PullRequestReview", "PRR", issue.pull?.reviews],
      ["PullRequestReviewComment", "PRRC", issue.pull?.comments],
    ] as const;
    for (const [type, kind, rows = []] of kinds) {
      const written = rows.find((row) => nodeId(kind, row.id) === id);
      if (written && authorize(actor, repo, "issues:read"))
        return { __typename: type, id, lastEditedAt: written.editedAt };
    }
  }
  return undefined;
}

export function pullNode(scene: Scene, issue: PullIssue): Json {
  const { number, pull } = issue;
  return {
    number,
    state: pull.merge ? "MERGED" : issue.state.toUpperCase(),
    title: issue.title,
    isDraft: pull.draft,
    headRefName: pull.head.ref,
    headRefOid: pull.head.sha,
    baseRefName: pull.base.ref,
    repository: { nameWithOwner: scene.repo.slug },
    reviews: connection(reviewsSeenBy(pull, scene.by), (review) =>
      reviewNode(scene, issue, review),
    ),
    reviewThreads: connection(threadsOf(pull, scene.by), ({ comments }) =>
      threadNode(scene, issue, comments),
    ),
  };
}

async function threadNode(
  scene: Scene,
  issue: PullIssue,
  comments: ReviewComment[],
): Promise<Json> {
  const root = found(comments[0]);
  const isOutdated = await hasChangedSince(scene, issue, root);
  return {
    __typename: "PullRequestReviewThread",
    id: nodeId("PRRT", root.thread.id),
    isResolved: root.thread.resolved,
    isOutdated,
    path: root.path,
    subjectType: root.line === undefined ? "FILE" : "LINE",
    diffSide: root.side,
    ...(!isOutdated && { line: root.line, startLine: root.startLine }),
    originalLine: root.line,
    originalStartLine: root.startLine,
    comments: connection(comments, (comment) => commentNode(scene, issue, comment)),
  };
}

/** GitHub follows a line that only moves. Here it is outdated as well. */
async function hasChangedSince(
  { repo }: Scene,
  issue: PullIssue,
  comment: ReviewComment,
): Promise<boolean> {
  const head = issue.pull.head.sha;
  if (comment.commit === head) return false;
  const now = hunkAt(await repo.git.diff(baseOf(repo, issue), head), comment);
  return now?.split("\n").at(-1) !== comment.hunk.split("\n").at(-1);
}

function reviewNode({ hub, repo }: Scene, issue: PullIssue, review: Review): Json {
  return { ...writtenNode(review.user, reviewJson(hub, repo, issue, review)), state: review.state };
}

function commentNode(scene: Scene, issue: PullIssue, comment: ReviewComment): Json {
  const review = found(issue.pull.reviews.find(({ id }) => id === comment.reviewId));
  return {
    ...writtenNode(comment.user, reviewCommentJson(scene.hub, scene.repo, issue, comment)),
    state: isPending(issue.pull, comment) ? "PENDING" : "SUBMITTED",
    diffHunk: comment.hunk,
    pullRequestReview: reviewNode(scene, issue, review),
  };
}

/** GraphQL sends large ids as strings, and a bot's login without its suffix. */
function writtenNode({ type, login }: Account, { id, node_id, body, html_url }: Json): Json {
  const author = actorNode({ type, login });
  return { id: node_id, fullDatabaseId: String(id), author, body, url: html_url };
}

function connection<Row>(rows: readonly Row[], nodeOf: (row: Row) => unknown) {
  return ({ first, after }: { first: number; after?: string | null }): Json => {
    refuseIf(first > PAGE_LIMIT, `Requesting ${first} records exceeds the limit of ${PAGE_LIMIT}.`);
    const start = Number(after ?? 0);
    const page = rows.slice(start, start + first);
    const end = start + page.length;
    return {
      nodes: page.map(nodeOf),
      pageInfo: { hasNextPage: end < rows.length, endCursor: page.length > 0 ? String(end) : null },
    };
  };
}

export function actorNode({ type, login }: Pick<Account, "type" | "login">): Json {
  return { __typename: type, login: login.replace(/\[bot\]$/, "") };
}
