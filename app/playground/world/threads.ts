import { timestamp } from "../hub.ts";
import { nodeId } from "../json/basics.ts";
import { pullJson, reviewCommentJson } from "../json/pulls.ts";
import type {
  Account,
  Place,
  Pull,
  PullIssue,
  Review,
  ReviewComment,
  ReviewThread,
} from "../model.ts";
import { Refusal, refuseIf } from "../refusal.ts";
import { hunkAt } from "./hunks.ts";
import { checkText, requireAuthorOrWriter, rewrite, type Scene } from "./issues.ts";
import { baseOf } from "./pulls.ts";

export type NewComment = { body: string } & (Place | { replyTo: ReviewComment });

export function isPending({ reviews }: Pull, { reviewId }: ReviewComment): boolean {
  return reviews.some(({ id, state }) => id === reviewId && state === "PENDING");
}

/** With no `viewer`, the comments that everyone sees. */
export function commentsSeenBy(pull: Pull, viewer?: Account): ReviewComment[] {
  return pull.comments.filter((comment) => comment.user === viewer || !isPending(pull, comment));
}

/** Oldest first. A thread lasts as long as one of its comments does. */
export function threadsOf(
  pull: Pull,
  viewer?: Account,
): { thread: ReviewThread; comments: ReviewComment[] }[] {
  const seen = commentsSeenBy(pull, viewer);
  return [...new Set(seen.map(({ thread }) => thread))].map((thread) => ({
    thread,
    comments: seen.filter((comment) => comment.thread === thread),
  }));
}

/** Adds nothing to the pull request, since one bad place refuses them all. */
export async function placeComments(
  { hub, repo, by }: Scene,
  issue: PullIssue,
  { id: reviewId, commit }: Review,
  comments: readonly NewComment[],
): Promise<ReviewComment[]> {
  const startsThread = comments.some((comment) => "path" in comment);
  const files = startsThread ? await repo.git.diff(baseOf(repo, issue), commit) : [];
  return comments.map((comment) => {
    checkBody(comment.body);
    const written = { ...hub.comment(by, comment.body), reviewId };
    if ("replyTo" in comment) {
      const { replyTo } = comment;
      const root = issue.pull.comments.find(({ thread }) => thread === replyTo.thread);
      refuseIf(root !== replyTo, "Replies to replies are not supported");
      return { ...replyTo, ...written };
    }
    const hunk = hunkAt(files, comment);
    if (hunk === undefined) throw new Refusal(422, "Line could not be resolved");
    return { ...comment, ...written, commit, hunk, thread: { id: hub.nextId(), resolved: false } };
  });
}

export async function editReviewComment(
  scene: Scene,
  issue: PullIssue,
  comment: ReviewComment,
  body: string,
): Promise<void> {
  requireAuthorOrWriter(scene, comment);
  checkBody(body);
  await announceReviewComment(scene, issue, comment, "edited", rewrite(comment, body));
}

export async function deleteReviewComment(
  scene: Scene,
  issue: PullIssue,
  comment: ReviewComment,
): Promise<void> {
  requireAuthorOrWriter(scene, comment);
  // The event describes the comment in its thread, so it is made while the comment is there.
  const announced = announceReviewComment(scene, issue, comment, "deleted");
  issue.pull.comments = issue.pull.comments.filter((other) => other !== comment);
  await announced;
}

export async function resolveThread(
  scene: Scene,
  issue: PullIssue,
  thread: ReviewThread,
  resolved: boolean,
): Promise<void> {
  const { hub, repo, by } = scene;
  requireAuthorOrWriter(scene, issue);
  if (thread.resolved === resolved) return;
  thread.resolved = resolved;
  const comments = commentsSeenBy(issue.pull)
    .filter((comment) => comment.thread === thread)
    .map((comment) => reviewCommentJson(hub, repo, issue, comment));
  await hub.emit("pull_request_review_thread", repo, by, {
    action: resolved ? "resolved" : "unresolved",
    thread: { node_id: nodeId("PRRT", thread.id), comments },
    pull_request: pullJson(hub, repo, issue),
  });
}

export async function announceReviewComment(
  { hub, repo, by }: Scene,
  issue: PullIssue,
  comment: ReviewComment,
  action: string,
  extra = {},
): Promise<void> {
  if (isPending(issue.pull, comment)) return;
  issue.updatedAt = timestamp();
  await hub.emit("pull_request_review_comment", repo, by, {
    action,
    comment: reviewCommentJson(hub, repo, issue, comment),
    pull_request: pullJson(hub, repo, issue),
    ...extra,
  });
}

function checkBody(body: string): void {
  refuseIf(body.trim() === "", "Body can't be blank");
  checkText({ body });
}
