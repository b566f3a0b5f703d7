import { currentName } from "../flow/reach/sites.ts";
import type { RepoClient } from "../github/client.ts";
import { setThreadResolved } from "../github/discussion.ts";
import { hasStatus, ignoring } from "../github/errors.ts";
import { marker } from "../github/markers.ts";
import { commentableLines, postReview } from "../github/reviews.ts";
import { reviewBody, type ConcernView } from "../views/review.ts";
import type { Context, Handler } from "./context.ts";
import { discussionOn } from "./conversation.ts";

export const postVerdict: Handler<"post-review"> = async (context, { number, head, review }) => {
  // GitHub lets no App approve its own pull request, or request changes on it.
  const second = review.event === "COMMENT" ? undefined : await secondReviewer(context);
  const post = (anchored: readonly ConcernView[]): Promise<void> =>
    postReview(
      second ?? context.client,
      {
        number,
        head,
        event: second ? review.event : "COMMENT",
        body: reviewBody(
          review,
          review.concerns.filter((concern) => !anchored.includes(concern)),
        ),
        comments: anchored.map(({ file = "", line = 0, onLine, key }) => ({
          key,
          path: file,
          line,
          body: onLine,
        })),
      },
      context.once,
    );

  const placed = review.concerns.filter(({ file, line }) => file && line);
  const isCommentable =
    placed.length > 0 ? await commentableLines(context.client, number) : undefined;
  const anchored = placed.filter(({ file = "", line = 0 }) => isCommentable?.(file, line));
  try {
    await post(anchored);
  } catch (error) {
    if (anchored.length === 0 || !hasStatus(error, 422)) throw error;
    await post([]);
  }
  return { runUrl: review.runUrl, resolved: await resolveFixed(context, number, review.fixed) };
};

/** A thread in which a person has written is theirs, and is resolved when they have been answered. */
async function resolveFixed(
  context: Context,
  number: number,
  keys: readonly string[] = [],
): Promise<string[]> {
  if (keys.length === 0) return [];
  const threads = (await discussionOn(context, number)).threads.filter(
    ({ comments }) =>
      comments.every(({ ours }) => ours) &&
      keys.some((key) => comments[0]?.body.endsWith(marker(key))),
  );
  for (const { id, resolved } of threads)
    if (!resolved) await setThreadResolved(context.client, id, true);
  return threads.map(({ id }) => id);
}

async function secondReviewer({
  reviewer,
  plan,
  slug: name,
}: Context): Promise<RepoClient | undefined> {
  const slug = currentName(plan, name);
  const installation = await reviewer?.installationIn(slug).catch(ignoring(404));
  return installation && reviewer?.repo(installation.id, slug);
}
