import { parsePatch } from "diff";
import type { ReviewerTask } from "../../contracts/roles/reviewer/contract.ts";
import { clip } from "../../contracts/text.ts";
import type { RepoClient } from "./client.ts";
import { queryDiscussion, type Written } from "./discussion-query.ts";
import { linesOf, loginOf } from "./discussion.ts";
import { findEarlier, marked, type Once } from "./markers.ts";

const BOT_FINDINGS = 30;
const BOT_FINDING_LIMIT = 2000;

export interface NewReview {
  number: number;
  head: string;
  event: "APPROVE" | "REQUEST_CHANGES" | "COMMENT";
  body: string;
  comments: { path: string; line: number; body: string; key?: string }[];
}

export async function postReview(
  client: RepoClient,
  { number, head, event, body, comments }: NewReview,
  once: Once,
): Promise<void> {
  const { octokit, at } = client;
  const pull = { ...at, pull_number: number };
  if (
    await findEarlier(client, once, () =>
      octokit.paginate(octokit.rest.pulls.listReviews, { ...pull, per_page: 100 }),
    )
  )
    return;
  await octokit.rest.pulls.createReview({
    ...pull,
    commit_id: head,
    event,
    body: marked(body, once.key),
    comments: comments.map(({ key, body: text, ...place }) => ({
      ...place,
      body: key ? marked(text, key) : text,
      side: "RIGHT",
    })),
  });
}

/** Tells whether a line can carry a comment. One that cannot would fail the whole review. */
export async function commentableLines(
  { octokit, at }: RepoClient,
  number: number,
): Promise<(path: string, line: number) => boolean> {
  const files = await octokit.paginate(octokit.rest.pulls.listFiles, {
    ...at,
    pull_number: number,
    per_page: 100,
  });
  const patches = new Map(files.map(({ filename, patch }) => [filename, patch]));
  return (path, line) =>
    parsePatch(patches.get(path) ?? "")
      .flatMap(({ hunks }) => hunks)
      .some(({ newStart, newLines }) => line >= newStart && line < newStart + newLines);
}

/** The latest of what other bots have said in reviews, but for threads that are resolved. */
export async function readBotFindings(
  client: RepoClient,
  number: number,
  ourLogins: readonly string[],
): Promise<ReviewerTask["bot_findings"]> {
  const { reviews, threads } = await queryDiscussion(client, number);
  const ifByBot = (node: Written | undefined, place = {}): ReviewerTask["bot_findings"] =>
    node?.author?.type === "Bot" && !ourLogins.includes(loginOf(node)) && node.body.trim()
      ? [{ author: loginOf(node), comment: clip(node.body, BOT_FINDING_LIMIT), ...place }]
      : [];
  return [
    ...reviews.filter(({ state }) => state !== "DISMISSED").flatMap((review) => ifByBot(review)),
    ...threads
      .filter(({ isResolved }) => !isResolved)
      .flatMap((thread) =>
        ifByBot(thread.comments[0], { file: thread.path, line: linesOf(thread).line }),
      ),
  ].slice(-BOT_FINDINGS);
}
