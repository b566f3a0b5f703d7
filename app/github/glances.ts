import type { RepoClient } from "./client.ts";
import { withoutMissingNodes } from "./errors.ts";

/** What GitHub's list of issues leaves out about one of them, in brief. */
export interface Glance {
  /** No person has commented on it after this time. */
  silentSince: number;
  mayHavePeoplesReviews: boolean;
  pull?: PullOutline;
}

export interface PullOutline {
  state: "open" | "closed";
  title: string;
  draft: boolean;
  head: { ref: string; sha: string };
  base: string;
}

interface Written {
  author: { type: string } | null;
}

interface IssueNode {
  id: string;
  comments: { nodes: (Written & { createdAt: string })[] };
}

interface PullNode extends IssueNode {
  reviews: { nodes: Written[] };
  state: "OPEN" | "CLOSED" | "MERGED";
  title: string;
  isDraft: boolean;
  headRefName: string;
  headRefOid: string;
  baseRefName: string;
}

/** Together these keep a query at one point of GitHub's limit. */
const NODES = 50;
const ROWS = 20;

const AUTHOR = "author { type: __typename }";
const ISSUE = `id comments(last: ${ROWS}) { nodes { ${AUTHOR} createdAt } }`;
const QUERY = `query ($ids: [ID!]!) { nodes(ids: $ids) {
  ... on Issue { ${ISSUE} }
  ... on PullRequest {
    ${ISSUE} reviews(first: ${ROWS}) { nodes { ${AUTHOR} } }
    state title isDraft headRefName headRefOid baseRefName
  }
} }`;

/** By node id. An issue that has been deleted or transferred is left out. */
export async function glanceAt(
  { octokit }: RepoClient,
  ids: readonly string[],
): Promise<Map<string, Glance>> {
  const glances = new Map<string, Glance>();
  for (let at = 0; at < ids.length; at += NODES) {
    const { nodes } = await withoutMissingNodes(
      octokit.graphql<{ nodes: (IssueNode | PullNode | null)[] }>(QUERY, {
        ids: ids.slice(at, at + NODES),
      }),
    );
    for (const node of nodes) if (node) glances.set(node.id, glanceOf(node));
  }
  return glances;
}

function glanceOf(node: IssueNode | PullNode): Glance {
  const { nodes: comments } = node.comments;
  // A full page may have a person's comment just before it.
  const latest = comments.findLast(isPersons) ?? (comments.length === ROWS && comments[0]);
  const silentSince = latest ? Date.parse(latest.createdAt) : 0;
  if (!("reviews" in node)) return { silentSince, mayHavePeoplesReviews: false };
  const { nodes: reviews } = node.reviews;
  return {
    silentSince,
    mayHavePeoplesReviews: reviews.length === ROWS || reviews.some(isPersons),
    pull: {
      state: node.state === "OPEN" ? "open" : "closed",
      title: node.title,
      draft: node.isDraft,
      head: { ref: node.headRefName, sha: node.headRefOid },
      base: node.baseRefName,
    },
  };
}

function isPersons({ author }: Written): boolean {
  return author?.type === "User";
}
