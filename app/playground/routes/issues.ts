import * as z from "zod";
import { commentJson, eventJson, issueJson, labelJson } from "../json/issues.ts";
import type { Comment, Issue } from "../model.ts";
import { found, refuseIf } from "../refusal.ts";
import {
  addIssue,
  addLabels,
  allIssues,
  announce,
  announceComment,
  checkText,
  editIssue,
  issueNumbered,
  removeLabel,
  requireAuthorOrWriter,
  rewrite,
} from "../world/issues.ts";
import type { Call, Route } from "./api.ts";

const SUB_ISSUE_LIMIT = 100;

const labels = z.array(z.string());
const text = z.object({ body: z.string() });

export const issueEdit = z.object({
  title: z.string().optional(),
  body: z.string().nullish(),
  state: z.enum(["open", "closed"]).optional(),
  state_reason: z.string().nullish(),
});

export function inState<Row extends Issue>(call: Call, rows: readonly Row[]): Row[] {
  const wanted = call.query("state") ?? "open";
  return rows.filter(({ state }) => wanted === "all" || state === wanted).toReversed();
}

export function issueRoutes(on: Route): void {
  const issueOf = (call: Call): Issue => issueNumbered(call.repo, call.param("number"));
  const labelsOf = (call: Call): unknown =>
    issueOf(call).labels.map((name) => labelJson(call.hub, call.repo, name));
  const related = (call: Call, isRelated: (issue: Issue) => boolean): unknown =>
    call
      .page(allIssues(call.hub).filter(({ issue }) => isRelated(issue)))
      .map(({ repo, issue }) => issueJson(call.hub, repo, issue));

  on("GET /issues", "issues:read", (call) => {
    const [creator, wanted] = [call.query("creator"), call.query("labels")?.split(",") ?? []];
    const rows = inState(call, call.repo.issues).filter(
      (issue) =>
        (!creator || issue.user.login === creator) &&
        wanted.every((name) => issue.labels.includes(name)),
    );
    if (call.query("sort") === "updated")
      rows.sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
    return call.page(rows).map((issue) => issueJson(call.hub, call.repo, issue));
  });

  on("GET /labels", "issues:read", (call) => {
    const used = call.repo.issues.flatMap(({ events }) =>
      events.flatMap(({ label }) => label ?? []),
    );
    return call.page([...new Set(used)]).map((name) => labelJson(call.hub, call.repo, name));
  });

  on("GET /issues/:number/events", "issues:read", (call) =>
    call.page(issueOf(call).events).map((event) => eventJson(call.hub, call.repo, event)),
  );

  on(
    "POST /issues",
    "issues:write",
    async (call) => {
      const wanted = await call.body(
        z.object({
          title: z.string(),
          body: z.string().default(""),
          labels: labels.default([]),
          parent_issue_id: z.int().optional(),
        }),
      );
      const parentId = wanted.parent_issue_id;
      const everything = allIssues(call.hub).map(({ issue }) => issue);
      refuseIf(
        parentId && !everything.some(({ id }) => id === parentId),
        "The parent issue does not exist",
      );
      refuseIf(
        parentId &&
          everything.filter((issue) => issue.parentId === parentId).length >= SUB_ISSUE_LIMIT,
        "The parent has too many sub-issues",
      );
      const issue = addIssue(call, wanted.title, wanted.body, { parentId });
      await announce(call, issue, "opened");
      await addLabels(call, issue, wanted.labels);
      return issueJson(call.hub, call.repo, issue);
    },
    201,
  );

  on("PATCH /issues/comments/:id", "issues:write", async (call) => {
    const { issue, comment } = commentOf(call);
    requireAuthorOrWriter(call, comment);
    const { body } = await call.body(text);
    await announceComment(call, issue, comment, "edited", rewrite(comment, body));
    return commentJson(call.hub, call.repo, issue, comment);
  });

  on("DELETE /issues/comments/:id", "issues:write", async (call) => {
    const { issue, comment } = commentOf(call);
    requireAuthorOrWriter(call, comment);
    issue.comments = issue.comments.filter((other) => other !== comment);
    await announceComment(call, issue, comment, "deleted");
  });

  on("GET /issues/:number", "issues:read", (call) => issueJson(call.hub, call.repo, issueOf(call)));

  on("PATCH /issues/:number", "issues:write", async (call) => {
    await editIssue(call, issueOf(call), await call.body(issueEdit));
    return issueJson(call.hub, call.repo, issueOf(call));
  });

  on("GET /issues/:number/comments", "issues:read", (call) =>
    call
      .page(issueOf(call).comments)
      .map((comment) => commentJson(call.hub, call.repo, issueOf(call), comment)),
  );

  on(
    "POST /issues/:number/comments",
    "issues:write",
    async (call) => {
      const issue = issueOf(call);
      const comment = call.hub.comment(call.by, (await call.body(text)).body);
      checkText(comment);
      issue.comments.push(comment);
      await announceComment(call, issue, comment, "created");
      return commentJson(call.hub, call.repo, issue, comment);
    },
    201,
  );

  on(
    "POST /labels",
    "issues:write",
    async (call) =>
      labelJson(call.hub, call.repo, (await call.body(z.object({ name: z.string() }))).name),
    201,
  );

  on("GET /issues/:number/labels", "issues:read", labelsOf);

  on("POST /issues/:number/labels", "issues:write", async (call) => {
    const names = await call.body(
      z.union([labels, z.object({ labels }).transform((sent) => sent.labels)]),
    );
    await addLabels(call, issueOf(call), names);
    return labelsOf(call);
  });

  on("DELETE /issues/:number/labels/:name", "issues:write", async (call) => {
    await removeLabel(call, issueOf(call), call.param("name"));
    return labelsOf(call);
  });

  on("DELETE /issues/:number/dependencies/blocked_by/:id", "issues:write", (call) => {
    const issue = issueOf(call);
    const id = found(issue.blockedBy.find((blocker) => blocker === Number(call.param("id"))));
    issue.blockedBy = issue.blockedBy.filter((blocker) => blocker !== id);
    return issueJson(call.hub, call.repo, issue);
  });

  on("GET /issues/:number/sub_issues", "issues:read", (call) =>
    related(call, ({ parentId }) => parentId === issueOf(call).id),
  );

  on("GET /issues/:number/dependencies/blocked_by", "issues:read", (call) =>
    related(call, ({ id }) => issueOf(call).blockedBy.includes(id)),
  );

  on(
    "POST /issues/:number/dependencies/blocked_by",
    "issues:write",
    async (call) => {
      const issue = issueOf(call);
      const { issue_id: id } = await call.body(z.object({ issue_id: z.int() }));
      found(allIssues(call.hub).find((other) => other.issue.id === id));
      refuseIf(
        id === issue.id || issue.blockedBy.includes(id),
        "Target issue has already been taken",
      );
      issue.blockedBy.push(id);
      return issueJson(call.hub, call.repo, issue);
    },
    201,
  );
}

export function commentOf(call: Call): { issue: Issue; comment: Comment } {
  const all = call.repo.issues.flatMap((issue) =>
    issue.comments.map((comment) => ({ issue, comment })),
  );
  return found(all.find(({ comment }) => comment.id === Number(call.param("id"))));
}
