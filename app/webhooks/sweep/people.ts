import { isOfUnknownPlan } from "../../effects/vetting.ts";
import type { Fact } from "../../flow/fact.ts";
import { isStartLabel } from "../../flow/planning/modes.ts";
import { route } from "../../flow/routes.ts";
import { isAcknowledged, isUneditedSince } from "../../github/comments.ts";
import type {
  ListedComment,
  ListedEvent,
  ListedIssue,
  ListedReview,
} from "../../github/listings.ts";
import { isDelivered } from "../../store/facts.ts";
import type { Arrival } from "../../store/inbox.ts";
import { loadPlan } from "../../store/plans.ts";
import { STATE_LABELS } from "../../views/states.ts";
import {
  commandIn,
  labelled,
  originOf,
  relabelled,
  type CommentKind,
  type Sent,
} from "../people.ts";
import { isPerson, labelsOf } from "../routing.ts";
import { tell, type Look } from "./look.ts";

export interface Thread {
  issue: ListedIssue;
  events: ListedEvent[];
  comments: ListedComment[];
  reviews: ListedReview[];
  reviewComments: ListedComment[];
}

interface Said {
  time: number;
  arrival: Arrival;
}

/** Finds the labels and commands on one issue or pull request that nobody has acted on. */
export async function hearPeople(look: Look, thread: Thread): Promise<void> {
  const { db, client, repository, from } = look;
  const { issue, comments, reviews } = thread;
  const key = route.issue(repository.id, issue.number);
  const said = [...(await labelsIn(look, thread)), ...(await commandsIn(look, thread))];

  // Read after GitHub, so that it knows of every plan of this store's that has written there.
  const plan = await loadPlan(db, key);
  const lostUntil = Math.max(
    0,
    ...[...comments, ...reviews.map((one) => ({ ...one, updated_at: one.submitted_at ?? 0 }))]
      .filter(
        (one) =>
          one.updated_at > (plan?.hearing.from ?? 0) &&
          isOfUnknownPlan(client, one, issue.number, plan),
      )
      .map((one) => one.updated_at),
  );
  const hasNoPlan = !plan || plan.end === "unstarted" || (plan.end && lostUntil >= from);
  const forgotten = hasNoPlan && forgottenIn(look, thread);
  if (forgotten)
    tell(look, {
      route: key,
      mayStart: true,
      delivery: `forgotten ${issue.id} ${lostUntil}`,
      fact: forgotten,
    });
  else if (plan && !plan.end && lostUntil >= from) tell(look, overtaken(key, lostUntil));

  for (const { time, arrival } of said.toSorted((a, b) => a.time - b.time))
    if (time > lostUntil && !(forgotten && arrival.fact.type === "labelled"))
      tell(look, { ...arrival, fact: { ...arrival.fact, swept: true } as Fact });
}

function overtaken(to: string, time: number): Arrival {
  return {
    route: to,
    delivery: `overtaken ${to} ${time}`,
    fact: { type: "overtaken", time, serial: 0 },
  };
}

/** Only a state label that we put on counts: a template or a person can copy one. */
function forgottenIn(look: Look, { issue, events }: Thread): Fact | false {
  const added = events.filter(({ event }) => event === "labeled");
  const shown = added.findLast(
    ({ label, actor }) =>
      label &&
      actor?.login === look.client.login &&
      STATE_LABELS.includes(label.name) &&
      labelsOf(issue).includes(label.name),
  );
  if (!shown || issue.state === "closed") return false;
  const starter = added.findLast(
    ({ label, actor }) => isStartLabel(label?.name) && isPerson(actor ?? undefined),
  );
  const login = (starter?.actor ?? issue.user)?.login ?? "ghost";
  const origin = originOf(sentBy(look, { login, type: "User" }), issue, shown.created_at);
  return origin && { type: "forgotten", origin };
}

async function labelsIn(look: Look, { issue, events }: Thread): Promise<Said[]> {
  const present = labelsOf(issue).map((name) => name.toLowerCase());
  const sinceClosed = events.slice(events.findLastIndex(({ event }) => event === "closed") + 1);
  const said: Said[] = [];
  for (const { id, event, actor, label, created_at: time } of sinceClosed) {
    if (time < look.from || !label) continue;
    const sent = sentBy(look, actor);
    const isOn = present.includes(label.name.toLowerCase());
    const routed =
      (event === "labeled" && isOn && labelled(sent, issue, label.name, time)) ||
      relabelled(sent, issue, label.name);
    const delivery = `event ${id}`;
    if (routed && !(await isDelivered(look.db, delivery)))
      said.push({ time, arrival: { ...routed, delivery } });
  }
  return said;
}

async function commandsIn(
  look: Look,
  { issue, comments, reviews, reviewComments }: Thread,
): Promise<Said[]> {
  const { db, client, from } = look;
  // A comment in a pending review is said when the review is submitted.
  const submitted = new Map(reviews.map(({ id, submitted_at: time }) => [id, time ?? 0]));
  const written: (readonly [CommentKind, ListedComment | ListedReview, number])[] = [
    ...comments.map((one) => ["comment", one, one.created_at] as const),
    ...reviews.map((one) => ["review", one, one.submitted_at ?? 0] as const),
    ...reviewComments.map(
      (one) =>
        ["review-comment", one, submitted.get(one.pull_request_review_id ?? 0) ?? 0] as const,
    ),
  ];
  const said: Said[] = [];
  for (const [kind, one, time] of written) {
    const arrival = time >= from && commandIn(sentBy(look, one.user), issue, kind, one, time);
    if (!arrival || (await isDelivered(db, arrival.delivery))) continue;
    if (kind !== "review" && (await isAcknowledged(client, kind, one))) {
      // Its webhook may have come in the meantime.
      if (!(await isDelivered(db, arrival.delivery))) tell(look, overtaken(arrival.route, time));
    } else if (await isUneditedSince(client, one.node_id, time)) said.push({ time, arrival });
  }
  return said;
}

function sentBy({ repository, installation }: Look, sender: Sent["sender"] | null): Sent {
  return { repository, sender: sender ?? { login: "ghost" }, installation: { id: installation } };
}
