import { randomBytes } from "node:crypto";
import { priorityIn } from "../../contracts/priority.ts";
import { parseComment } from "../flow/conversation/parse-command.ts";
import type { Origin } from "../flow/fact.ts";
import { isStartLabel } from "../flow/planning/modes.ts";
import { route } from "../flow/routes.ts";
import type { Arrival } from "../store/inbox.ts";
import { BUTTONS, CHECK_PREFIX } from "../views/checks.ts";
import {
  about,
  isPerson,
  type Labelled,
  labelsOf,
  type On,
  type Repository,
  type Routed,
} from "./routing.ts";

interface Subject extends Labelled {
  id: number | bigint;
  number: number;
  title: string;
  body: string | null;
  state?: string;
  pull_request?: unknown;
}
export interface Sent {
  repository: Repository;
  sender: { login: string; type?: string };
  installation?: { id: number };
}

export type CommentKind = "comment" | "review" | "review-comment";

/** What people tell Planloom: labels, commands, reviews and buttons. */
export function listenToPeople(on: On): void {
  on(["issues.labeled"], (payload) =>
    labelled(payload, payload.issue, payload.label?.name, Date.parse(payload.issue.updated_at)),
  );

  on(["issues.labeled", "issues.unlabeled"], (payload) =>
    relabelled(payload, payload.issue, payload.label?.name),
  );

  on(["issue_comment.created"], (payload) =>
    commandIn(
      payload,
      payload.issue,
      "comment",
      payload.comment,
      Date.parse(payload.comment.created_at),
    ),
  );

  on(["pull_request_review.submitted"], (payload) => {
    const { pull_request, review } = payload;
    return commandIn(
      payload,
      pull_request,
      "review",
      review,
      Date.parse(review.submitted_at ?? pull_request.updated_at),
    );
  });

  on(["pull_request_review_comment.created"], (payload) =>
    commandIn(
      payload,
      payload.pull_request,
      "review-comment",
      payload.comment,
      Date.parse(payload.comment.updated_at),
    ),
  );

  on(
    ["pull_request_review", "pull_request_review_comment", "pull_request_review_thread"],
    ({ repository, pull_request, sender, action }) =>
      // A push of ours may dismiss people's approvals.
      (isPerson(sender) || action === "dismissed") &&
      discussionChanged(repository, pull_request.number),
  );

  on(["check_run.requested_action", "check_run.rerequested"], (payload) => {
    const {
      repository,
      check_run: { name, head_sha: head },
      sender,
    } = payload;
    const pressed =
      payload.action === "rerequested" ? "retry" : payload.requested_action?.identifier;
    const verb = BUTTONS.find(({ identifier }) => identifier === pressed)?.identifier;
    if (!verb || !name.startsWith(CHECK_PREFIX) || !isPerson(sender)) return false;
    return {
      route: route.commit(Number(repository.id), head),
      fact: { type: "button", by: sender.login, at: { repo: repository.full_name }, head, verb },
    };
  });
}

export function discussionChanged(repository: Repository, number: number): Routed {
  return about(repository, number, (at) => ({ type: "discussion-changed", at }));
}

export function labelled(
  sent: Sent,
  issue: Subject,
  label: string | undefined,
  saidAt: number,
): Routed | false {
  const origin = isStartLabel(label) && issue.state !== "closed" && originOf(sent, issue, saidAt);
  return (
    origin && {
      ...about(sent.repository, issue.number, () => ({ type: "labelled", ...origin })),
      mayStart: true,
    }
  );
}

export function relabelled(
  { repository, sender }: Sent,
  issue: Subject,
  label = "",
): Routed | false {
  if (priorityIn(label) === undefined || !isPerson(sender)) return false;
  return about(repository, issue.number, (at) => ({
    type: "relabelled",
    by: sender.login,
    at,
    labels: labelsOf(issue),
  }));
}

export function originOf(
  { repository, sender, installation }: Sent,
  subject: Subject,
  saidAt: number,
): Origin | false {
  if (!isPerson(sender) || !installation) return false;
  const { number, id, title, body } = subject;
  return {
    by: sender.login,
    saidAt,
    planId: randomBytes(5).toString("hex"),
    installation: installation.id,
    request: {
      repo: repository.full_name,
      repoId: Number(repository.id),
      number,
      id: Number(id),
      title,
      body: body ?? "",
      labels: labelsOf(subject),
    },
  };
}

export function commandDelivery(kind: CommentKind, id: number): string {
  return `${kind} ${id}`;
}

export function commandIn(
  sent: Sent,
  on: Subject,
  kind: CommentKind,
  written: { id: number | bigint; body: string | null },
  saidAt: number,
): Arrival | false {
  const origin = originOf(sent, on, saidAt);
  const onCode = kind === "review-comment";
  const commands = origin ? parseComment(written.body ?? "", { onCode }).commands : [];
  if (!origin || commands.length === 0) return false;
  const id = Number(written.id);
  const isPull = kind !== "comment" || on.pull_request !== undefined;
  return {
    ...about(sent.repository, on.number, (at) => ({
      type: "command",
      ...origin,
      commentId: kind === "comment" ? id : 0,
      source: kind === "review" ? undefined : { kind, id },
      at,
      subject: on.state === "closed" ? "closed" : isPull ? "pull" : "issue",
      commands,
    })),
    delivery: commandDelivery(kind, id),
    mayStart: true,
  };
}
