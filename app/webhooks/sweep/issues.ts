import { isDeepStrictEqual } from "node:util";
import { isStartLabel } from "../../flow/planning/modes.ts";
import { route } from "../../flow/routes.ts";
import { digest } from "../../flow/show.ts";
import { ignoring } from "../../github/errors.ts";
import { glanceAt, type Glance, type PullOutline } from "../../github/glances.ts";
import { listed, type ListedIssue } from "../../github/listings.ts";
import { plansOn } from "../../store/plans.ts";
import { STATE_LABELS } from "../../views/states.ts";
import { issueClosed, pullChanged, pullPushed } from "../changes.ts";
import { discussionChanged } from "../people.ts";
import { isPerson, labelsOf } from "../routing.ts";
import { tell, tellIfNew, type Look } from "./look.ts";
import { hearPeople, type Thread } from "./people.ts";

/** One list tells which issues and pull requests have changed, so a quiet repository needs no other. */
export async function sweepIssues(look: Look): Promise<void> {
  const { client, reads, from, last } = look;
  const order = { state: "all", sort: "updated", direction: "desc" };
  const newest = await reads.list(
    client,
    "/issues",
    order,
    listed.issues,
    (issue) => issue.updated_at < from,
  );
  const changed = newest.filter((issue) => issue.updated_at >= from);
  const issues = [...(last ? [] : await withStateLabels(look)), ...changed.toReversed()];
  const byId = new Map(issues.map((one) => [one.node_id, one]));
  const withMore = byId.values().filter((one) => one.pull_request || one.comments > 0);
  const glances = await glanceAt(client, withMore.map((one) => one.node_id).toArray());
  for (const [id, issue] of byId)
    // It may have been deleted or transferred since it was listed.
    await sweepIssue(look, issue, glances.get(id)).catch(ignoring(404, 410));
}

/** However long ago they changed: a new database has no plan for any of them. */
async function withStateLabels({ client, reads }: Look): Promise<ListedIssue[]> {
  const issues: ListedIssue[] = [];
  for (const { name } of await reads.list(client, "/labels", {}, listed.labels))
    if (STATE_LABELS.includes(name))
      issues.push(...(await reads.list(client, "/issues", { labels: name }, listed.issues)));
  return issues;
}

async function sweepIssue(look: Look, issue: ListedIssue, glance?: Glance): Promise<void> {
  const { db, repository } = look;
  const { number } = issue;
  const thread = await readThread(look, issue, glance);
  await hearPeople(look, thread);

  const routes = [route.issue(repository.id, number), route.closing(repository.id, number)];
  const isAwaited = (await plansOn(db, routes)).length > 0;
  if (!issue.pull_request) {
    if (isAwaited && issue.state === "closed")
      tellIfNew(
        look,
        `closed ${number}`,
        String(issue.updated_at),
        issueClosed(repository, number),
      );
    return;
  }
  const pull = glance?.pull;
  if (pull?.state === "open")
    tell(look, pullPushed(repository, look.installation, { ...pull, number }));
  if (!pull || !isAwaited) return;
  if (!isAsPlanKnows(look, number, pull))
    tellIfNew(
      look,
      `pull ${number}`,
      digest([pull, issue.updated_at]),
      pullChanged(repository, { ...pull, number }),
    );
  const said = [...thread.reviews, ...thread.reviewComments].filter(({ user }) =>
    isPerson(user ?? undefined),
  );
  if (said.length > 0)
    tellIfNew(look, `discussion ${number}`, digest(said), discussionChanged(repository, number));
}

function isAsPlanKnows({ watches }: Look, number: number, pull: PullOutline): boolean {
  const { state, head, ...fields } = pull;
  const shown = { number, head: head.sha, ...fields };
  return (
    state === "open" &&
    watches.some(({ pulls = [] }) => pulls.some((known) => isDeepStrictEqual(known, shown)))
  );
}

/** Most changes are the App's own. Its words are read back only beside a person's, or to check the store. */
async function readThread(look: Look, issue: ListedIssue, glance?: Glance): Promise<Thread> {
  const { client, reads, from } = look;
  const { number, pull_request: isPull } = issue;
  const isRequest =
    !isPull && labelsOf(issue).some((name) => isStartLabel(name) || STATE_LABELS.includes(name));
  const events = isRequest
    ? await reads.list(client, `/issues/${number}/events`, {}, listed.events)
    : [];
  const isWorthReading =
    look.doubtsStore ||
    events.some(({ actor, created_at: time }) => time >= from && isPerson(actor ?? undefined)) ||
    (glance && (glance.silentSince >= from || glance.mayHavePeoplesReviews));
  const comments =
    isWorthReading && issue.comments > 0
      ? await reads.list(client, `/issues/${number}/comments`, {}, listed.comments)
      : [];
  const reviews =
    isWorthReading && isPull
      ? await reads.list(client, `/pulls/${number}/reviews`, {}, listed.reviews)
      : [];
  // Every comment on code belongs to a review.
  const reviewComments = reviews.some(({ user }) => isPerson(user ?? undefined))
    ? await reads.list(client, `/pulls/${number}/comments`, {}, listed.comments)
    : [];
  return { issue, events, comments, reviews, reviewComments };
}
