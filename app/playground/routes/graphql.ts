import { posix } from "node:path";
import {
  buildSchema,
  execute,
  parse,
  validate,
  type DocumentNode,
  type GraphQLError,
} from "graphql";
import type { Hono } from "hono";
import { LRUCache } from "lru-cache";
import * as z from "zod";
import type { Hub } from "../hub.ts";
import { nodeId, type Json } from "../json/basics.ts";
import { protectionNodes } from "../json/rules.ts";
import type { Actor, Issue, Repo } from "../model.ts";
import { found, Refusal } from "../refusal.ts";
import { allIssues, announce, isPull, issueNumbered, type Scene } from "../world/issues.ts";
import { leaveQueue } from "../world/merge-queue.ts";
import { closedBy, pullNumbered } from "../world/pulls.ts";
import { updateRefs, type RefUpdate } from "../world/refs.ts";
import { hasQueue } from "../world/rules.ts";
import { authenticate, authorize } from "./api.ts";
import { actorNode, pullNode, REVIEW_TYPES, reviewRoot } from "./graphql-reviews.ts";

const schema = buildSchema(`
  scalar GitObjectID
  scalar GitRefname

  interface GitObject { oid: GitObjectID! }
  type Blob implements GitObject { oid: GitObjectID! }
  type Commit implements GitObject { oid: GitObjectID! }
  type Tree implements GitObject { oid: GitObjectID! entries: [TreeEntry!] }
  type TreeEntry { name: String! mode: Int! oid: GitObjectID! }
  type PullRequestTemplate { filename: String body: String }
  type IssueCommentConnection { nodes: [IssueComment] }
  type PullRequest implements Node {
    id: ID! number: Int! state: String! title: String! isDraft: Boolean! repository: Repository!
    headRefName: String! headRefOid: GitObjectID! baseRefName: String!
    comments(last: Int!): IssueCommentConnection!
  }
  type PullRequestConnection { nodes: [PullRequest] }
  type UserContentEdit { editor: Actor editedAt: DateTime! }
  type UserContentEditConnection { nodes: [UserContentEdit] pageInfo: PageInfo! }
  enum IssueTimelineItemsItemType { RENAMED_TITLE_EVENT }
  type RenamedTitleEvent { actor: Actor createdAt: DateTime! }
  type IssueTimelineItemsConnection { nodes: [RenamedTitleEvent] pageInfo: PageInfo! }
  type Issue implements Node {
    id: ID!
    author: Actor
    comments(last: Int!): IssueCommentConnection!
    closedByPullRequestsReferences(first: Int, includeClosedPrs: Boolean): PullRequestConnection
    userContentEdits(first: Int): UserContentEditConnection
    timelineItems(first: Int, itemTypes: [IssueTimelineItemsItemType!]): IssueTimelineItemsConnection!
  }
  type MergeQueue { id: ID! }
  type BranchProtectionRule {
    pattern: String!
    requiresApprovingReviews: Boolean!
    requiresStatusChecks: Boolean!
    allowsDeletions: Boolean!
    lockBranch: Boolean!
  }
  type BranchProtectionRuleConnection { nodes: [BranchProtectionRule] }
  type Repository {
    branchProtectionRules(first: Int): BranchProtectionRuleConnection!
    mergeQueue(branch: String): MergeQueue
    databaseId: Int
    nameWithOwner: String!
    object(expression: String): GitObject
    issue(number: Int!): Issue
    pullRequest(number: Int!): PullRequest
    pullRequestTemplates: [PullRequestTemplate!]
  }
  type Query { repository(owner: String!, name: String!): Repository nodes(ids: [ID!]!): [Node]! }

  input RefUpdate { name: GitRefname! afterOid: GitObjectID! beforeOid: GitObjectID force: Boolean }
  input UpdateRefsInput { repositoryId: ID! refUpdates: [RefUpdate!]! }
  input MarkPullRequestReadyForReviewInput { pullRequestId: ID! }
  input DequeuePullRequestInput { id: ID! }
  input PinIssueInput { issueId: ID! }
  type Done { clientMutationId: String }
  type Mutation {
    updateRefs(input: UpdateRefsInput!): Done
    pinIssue(input: PinIssueInput!): Done
    dequeuePullRequest(input: DequeuePullRequestInput!): Done
    markPullRequestReadyForReview(input: MarkPullRequestReadyForReviewInput!): Done
  }
  ${REVIEW_TYPES}
`);

const MOST_PINNED = 3;

const ERROR_TYPES: Record<number, string> = {
  403: "FORBIDDEN",
  404: "NOT_FOUND",
  422: "UNPROCESSABLE",
};

const request = z.object({
  query: z.string(),
  variables: z.record(z.string(), z.unknown()).optional(),
});

/** Clients send the same few queries again and again. */
const compiled = new LRUCache<string, { document?: DocumentNode; faults: readonly GraphQLError[] }>(
  {
    max: 100,
    memoMethod(query) {
      try {
        const document = parse(query);
        return { document, faults: validate(schema, document) };
      } catch (error) {
        return { faults: [error as GraphQLError] };
      }
    },
  },
);

export function graphqlRoutes(server: Hono, hub: Hub): void {
  server.post("/graphql", async (http) => {
    const rootValue = rootFor(hub, authenticate(hub, http));
    const { query, variables } = request.parse(await http.req.json());
    const { document, faults } = compiled.memo(query);
    const { data, errors } =
      document && faults.length === 0
        ? await execute({ schema, document, variableValues: variables, rootValue })
        : { data: undefined, errors: faults };
    return http.json({
      data,
      errors: errors?.map((error) => ({
        ...error.toJSON(),
        type:
          error.originalError instanceof Refusal
            ? ERROR_TYPES[error.originalError.status]
            : undefined,
      })),
    });
  });
}

function rootFor(hub: Hub, actor: Actor): Json {
  const by = actor.account;
  return {
    ...reviewRoot(hub, actor),

    repository({ owner, name }: { owner: string; name: string }) {
      const repo = authorize(actor, hub.repo(owner, name), "contents:read");
      return {
        databaseId: repo.id,
        object: ({ expression }: { expression: string }) => objectAt(repo, expression),
        issue: ({ number }: { number: number }) => issueNode({ hub, repo, by }, number),
        pullRequest: ({ number }: { number: number }) =>
          pullNode(
            { hub, repo: authorize(actor, repo, "pull_requests:read"), by },
            pullNumbered(repo, number),
          ),
        mergeQueue: ({ branch = repo.defaultBranch }: { branch?: string }) =>
          hasQueue(repo, branch) ? { id: nodeId("MQ", branch) } : null,
        pullRequestTemplates: () => pullTemplates(repo),
        branchProtectionRules: () => ({
          nodes: protectionNodes(authorize(actor, repo, "administration:read")),
        }),
      };
    },

    nodes({ ids }: { ids: string[] }) {
      const all = new Map(
        allIssues(hub).map((one) => [nodeId(one.issue.pull ? "PR" : "I", one.issue.id), one]),
      );
      // Each that is missing is an error of its own, beside the others' data.
      return ids.map(async (id) => {
        const { repo, issue } = found(all.get(id));
        const scene = { hub, repo: authorize(actor, repo, "issues:read"), by };
        const comments = ({ last }: { last: number }): Json => ({
          nodes: issue.comments
            .slice(-last)
            .map(({ user, createdAt }) => ({ author: actorNode(user), createdAt })),
        });
        return isPull(issue)
          ? { __typename: "PullRequest", id, comments, ...pullNode(scene, issue) }
          : { __typename: "Issue", id, comments, ...issueNode(scene, issue.number) };
      });
    },

    async updateRefs({ input }: { input: { repositoryId: string; refUpdates: RefUpdate[] } }) {
      const named = hub.repos.values().find(({ id }) => nodeId("R", id) === input.repositoryId);
      const repo = authorize(actor, named, "contents:write");
      await hub.exclusively(repo, () => updateRefs({ hub, repo, by }, input.refUpdates));
      return {};
    },

    pinIssue({ input }: { input: { issueId: string } }) {
      const { repo, issue } = found(
        allIssues(hub).find((one) => nodeId("I", one.issue.id) === input.issueId),
      );
      authorize(actor, repo, "issues:write");
      if (repo.issues.filter((one) => one.pinned && one !== issue).length >= MOST_PINNED)
        throw new Refusal(422, `Maximum ${MOST_PINNED} pinned issues per repository`);
      issue.pinned = true;
      return {};
    },

    async dequeuePullRequest({ input }: { input: { id: string } }) {
      const { repo, issue } = found(
        allIssues(hub).find((one) => nodeId("PR", one.issue.id) === input.id),
      );
      authorize(actor, repo, "pull_requests:write");
      await hub.exclusively(repo, () =>
        leaveQueue({ hub, repo, by }, pullNumbered(repo, issue.number)),
      );
      return {};
    },

    async markPullRequestReadyForReview({ input }: { input: { pullRequestId: string } }) {
      const { repo, issue } = found(
        allIssues(hub).find((one) => nodeId("PR", one.issue.id) === input.pullRequestId),
      );
      authorize(actor, repo, "pull_requests:write");
      if (isPull(issue) && issue.pull.draft) {
        issue.pull.draft = false;
        await announce({ hub, repo, by }, issue, "ready_for_review");
      }
      return {};
    },
  };
}

function issueNode(scene: Scene, number: number): Json {
  const { user, editors } = issueNumbered(scene.repo, number);
  const pageOf =
    (edits: Issue["editors"]["body"], who: string, when: string) =>
    ({ first }: { first: number }): Json => ({
      nodes: edits.slice(0, first).map(({ by, at }) => ({ [who]: actorNode(by), [when]: at })),
      pageInfo: { hasNextPage: edits.length > first },
    });
  return {
    author: actorNode(user),
    userContentEdits: pageOf(editors.body, "editor", "editedAt"),
    timelineItems: pageOf(editors.title, "actor", "createdAt"),
    closedByPullRequestsReferences: { nodes: closingPulls(scene, number) },
  };
}

function closingPulls(scene: Scene, number: number): Json[] {
  const { issues, defaultBranch } = scene.repo;
  return issues
    .filter(isPull)
    .filter(({ pull, body }) => pull.base.ref === defaultBranch && closedBy(body).includes(number))
    .map((issue) => pullNode(scene, issue));
}

async function objectAt({ git }: Repo, expression: string): Promise<Json | null> {
  const [object] = await git.identify([expression]);
  if (!object) return null;
  return {
    __typename: { tree: "Tree", blob: "Blob" }[object.type] ?? "Commit",
    oid: object.sha,
    entries: async () =>
      (await git.list(object.sha)).map(({ path, mode, sha }) => ({
        name: path,
        mode: Number.parseInt(mode, 8),
        oid: sha,
      })),
  };
}

async function pullTemplates({ git, defaultBranch }: Repo): Promise<Json[]> {
  const listings = await Promise.all(
    [".github", "", "docs"].map((folder) => git.list(`refs/heads/${defaultBranch}:${folder}`)),
  );
  return listings
    .flat()
    .filter(
      ({ path, type }) =>
        type === "blob" && posix.parse(path).name.toLowerCase() === "pull_request_template",
    )
    .map(({ path, sha }) => ({ filename: path, body: () => git.run(["cat-file", "blob", sha]) }));
}
