import { timestamp } from "../hub.ts";
import { pullJson, reviewJson } from "../json/pulls.ts";
import type { Account, Pull, PullIssue, Review, ReviewComment } from "../model.ts";
import { found, refuseIf } from "../refusal.ts";
import { checkText, rewrite, type Scene } from "./issues.ts";
import { canWrite } from "./repos.ts";
import { announceReviewComment, placeComments, type NewComment } from "./threads.ts";

const STATES = {
  APPROVE: "APPROVED",
  REQUEST_CHANGES: "CHANGES_REQUESTED",
  COMMENT: "COMMENTED",
} as const;

type Verdict = keyof typeof STATES;

export interface NewReview {
  /** Without one, the review stays pending. */
  event?: Verdict;
  body: string;
  commit_id?: string;
  comments: NewComment[];
}

/** A pending review is hidden from everyone but its author. */
export function reviewsSeenBy({ reviews }: Pull, viewer: Account): Review[] {
  return reviews.filter(({ state, user }) => state !== "PENDING" || user === viewer);
}

export async function createReview(
  scene: Scene,
  issue: PullIssue,
  { event, body, comments, commit_id: commit = issue.pull.head.sha }: NewReview,
): Promise<Review> {
  const { hub, by } = scene;
  const { pull } = issue;
  checkText({ body });
  if (event) checkVerdict(by, issue, event, body, comments);
  const review: Review = { ...hub.authored(by, body), state: "PENDING", commit };
  const placed = await placeComments(scene, issue, review, comments);
  refuseIf(
    pull.reviews.some(({ state, user }) => state === "PENDING" && user === by),
    "User can only have one pending review per pull request",
  );
  pull.reviews.push(review);
  pull.comments.push(...placed);
  if (event) await submitReview(scene, issue, review, event);
  return review;
}

/** A comment or reply outside any review gets an empty review of its own. */
export async function addLoneComment(
  scene: Scene,
  issue: PullIssue,
  comment: NewComment,
  commit_id?: string,
): Promise<ReviewComment> {
  const wanted = { body: "", comments: [comment], commit_id };
  const review = await createReview(scene, issue, { ...wanted, event: "COMMENT" });
  return found(commentsIn(issue.pull, review)[0]);
}

export async function addToReview(
  scene: Scene,
  issue: PullIssue,
  review: Review,
  comment: NewComment,
): Promise<ReviewComment> {
  requirePending(review);
  const placed = await placeComments(scene, issue, review, [comment]);
  issue.pull.comments.push(...placed);
  return found(placed[0]);
}

export async function submitReview(
  scene: Scene,
  issue: PullIssue,
  review: Review,
  event: Verdict,
  body = review.body,
): Promise<void> {
  const comments = commentsIn(issue.pull, review);
  requirePending(review);
  checkText({ body });
  checkVerdict(scene.by, issue, event, body, comments);
  Object.assign(review, { state: STATES[event], body, createdAt: timestamp() });
  await announceReview(scene, issue, review, "submitted");
  for (const comment of comments) await announceReviewComment(scene, issue, comment, "created");
}

export function discardReview({ pull }: PullIssue, review: Review): void {
  requirePending(review);
  pull.reviews = pull.reviews.filter((other) => other !== review);
  pull.comments = pull.comments.filter(({ reviewId }) => reviewId !== review.id);
}

export async function editReview(
  scene: Scene,
  issue: PullIssue,
  review: Review,
  body: string,
): Promise<void> {
  refuseIf(
    review.user !== scene.by && !canWrite(scene.repo, scene.by),
    "Could not edit the review",
  );
  const changes = rewrite(review, body);
  if (review.state !== "PENDING") await announceReview(scene, issue, review, "edited", changes);
}

export async function dismissReview(scene: Scene, issue: PullIssue, review: Review): Promise<void> {
  refuseIf(!canWrite(scene.repo, scene.by), "Must have push access to repository", 403);
  refuseIf(
    review.state !== "APPROVED" && review.state !== "CHANGES_REQUESTED",
    `Can not dismiss a ${review.state.toLowerCase()} pull request review`,
  );
  review.state = "DISMISSED";
  await announceReview(scene, issue, review, "dismissed");
}

export function commentsIn({ comments }: Pull, { id }: Review): ReviewComment[] {
  return comments.filter(({ reviewId }) => reviewId === id);
}

function requirePending({ state }: Review): void {
  refuseIf(state !== "PENDING", "The pull request review is not pending");
}

function checkVerdict(
  by: Account,
  issue: PullIssue,
  event: Verdict,
  body: string,
  comments: readonly unknown[],
): void {
  const own = event === "APPROVE" ? "approve" : "request changes on";
  refuseIf(event !== "COMMENT" && by === issue.user, `Can not ${own} your own pull request`);
  refuseIf(event !== "APPROVE" && !body && comments.length === 0, "Body is required");
}

function announceReview(
  { hub, repo, by }: Scene,
  issue: PullIssue,
  review: Review,
  action: string,
  extra = {},
): Promise<void> {
  issue.updatedAt = timestamp();
  return hub.emit("pull_request_review", repo, by, {
    action,
    review: { ...reviewJson(hub, repo, issue, review), state: review.state.toLowerCase() },
    pull_request: pullJson(hub, repo, issue),
    ...extra,
  });
}
