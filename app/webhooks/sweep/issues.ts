import { isStartLabel } from "../../flow/planning/modes.ts";
import { route } from "../../flow/routes.ts";
import { digest } from "../../flow/show.ts";
import { ignoring } from "../../github/errors.ts";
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
  for (const issue of new Map(issues.map((one) => [one.number, one])).values())
    // It may have been deleted or transferred since it was listed.
    await sweepIssue(look, issue).catch(ignoring(404, 410));
}

/** However long ago they changed: a new database has no plan for any of them. */
async function withStateLabels({ client, reads }: Look): Promise<ListedIssue[]> {
  const issues: ListedIssue[] = [];
  for (const { name } of await reads.list(client, "/labels", {}, listed.labels))
    if (STATE_LABELS.includes(name))
      issues.push(...(await reads.list(client, "/issues", { labels: name }, listed.issues)));
  return issues;
}

async function sweepIssue(look: Look, issue: ListedIssue): Promise<void> {
  const { db, client, reads, repository } = look;
  const { number } = issue;
  const thread = await readThread(look, issue);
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
  if (!isAwaited && issue.state === "closed") return;
  const pull = await reads.get(client, `/pulls/${number}`, {}, listed.pull);
  if (pull.state === "open")
    tell(look, pullPushed(repository, look.installation, { ...pull, number }));
  if (!isAwaited) return;
  tellIfNew(look, `pull ${number}`, digest(pull), pullChanged(repository, { ...pull, number }));
  const said = [...thread.reviews, ...thread.reviewComments].filter(({ user }) =>
    isPerson(user ?? undefined),
  );
  if (said.length > 0)
    tellIfNew(look, `discussion ${number}`, digest(said), discussionChanged(repository, number));
}

async function readThread({ client, reads }: Look, issue: ListedIssue): Promise<Thread> {
  const { number, pull_request: isPull } = issue;
  const isRequest =
    !isPull && labelsOf(issue).some((name) => isStartLabel(name) || STATE_LABELS.includes(name));
  const events = isRequest
    ? await reads.list(client, `/issues/${number}/events`, {}, listed.events)
    : [];
  const comments =
    issue.comments > 0
      ? await reads.list(client, `/issues/${number}/comments`, {}, listed.comments)
      : [];
  const reviews = isPull
    ? await reads.list(client, `/pulls/${number}/reviews`, {}, listed.reviews)
    : [];
  // Every comment on code belongs to a review.
  const reviewComments = reviews.some(({ user }) => isPerson(user ?? undefined))
    ? await reads.list(client, `/pulls/${number}/comments`, {}, listed.comments)
    : [];
  return { issue, events, comments, reviews, reviewComments };
}
