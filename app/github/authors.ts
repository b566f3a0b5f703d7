import type { RepoClient } from "./client.ts";
import { ignoringMissingNode } from "./errors.ts";

type Actor = { __typename: string; login: string } | null;

interface Page<Node> {
  pageInfo: { hasNextPage: boolean };
  nodes: Node[];
}

interface Answer {
  repository: {
    issue: {
      author: Actor;
      userContentEdits: Page<{ editor: Actor; editedAt: string }>;
      timelineItems: Page<{ actor: Actor; createdAt: string }>;
    } | null;
  };
}

const QUERY = `query ($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    issue(number: $number) {
      author { __typename login }
      userContentEdits(first: 100) { pageInfo { hasNextPage } nodes { editedAt editor { __typename login } } }
      timelineItems(first: 100, itemTypes: [RENAMED_TITLE_EVENT]) {
        pageInfo { hasNextPage }
        nodes { ... on RenamedTitleEvent { createdAt actor { __typename login } } }
      }
    }
  }
}`;

/** Everybody who wrote or edited an issue's text. Nothing if one is a bot, which passes on anybody's words, or cannot be known.
 * With `since`, only those who have edited it from then on. */
export async function authorsOf(
  { octokit, at }: RepoClient,
  number: number,
  since?: number,
): Promise<string[] | undefined> {
  const issue = (await octokit.graphql<Answer>(QUERY, { ...at, number }).catch(ignoringMissingNode))
    ?.repository.issue;
  if (!issue) return undefined;
  const { author, userContentEdits: edits, timelineItems: renames } = issue;
  const changes = [
    ...edits.nodes.map(({ editor, editedAt }) => ({ actor: editor, time: editedAt })),
    ...renames.nodes.map(({ actor, createdAt }) => ({ actor, time: createdAt })),
  ];
  const editors = changes
    .filter(({ time }) => Date.parse(time) >= (since ?? 0))
    .map(({ actor }) => actor);
  const actors = since === undefined ? [author, ...editors] : editors;
  const people = actors.flatMap((actor) => (actor?.["__typename"] === "User" ? [actor.login] : []));
  const isComplete =
    people.length === actors.length && !edits.pageInfo.hasNextPage && !renames.pageInfo.hasNextPage;
  return isComplete ? [...new Set(people)] : undefined;
}
