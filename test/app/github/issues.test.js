import { expect, test } from "vitest";
import {
  addComment,
  closeIssue,
  editComment,
  fileIssue,
  linkBlocker,
  swapLabels,
} from "../../../app/github/issues.ts";
import { marked } from "../../../app/github/markers.ts";
import { mockGitHub, OURS, REPO } from "../../support/mock-github.js";

const AGAIN = { key: "k1", again: true };

test("a repeated comment is found by its marker, on any page, and not sent", async () => {
  const { pages, client } = await mockGitHub();
  pages(
    "/issues/1/comments",
    [{ id: 1, user: OURS, body: marked("Hello", "k10") }],
    [{ id: 2, user: OURS, body: marked("Hello", "k1") }],
  );

  expect(await addComment(client, 1, "Hello", AGAIN)).toBe(2);
});

test("a marker counts only at the end of the App's own text", async () => {
  const { api, pages, client } = await mockGitHub();
  const body = marked("Hello", "k1");
  pages("/issues/1/comments", [
    { id: 1, user: { login: "planloom" }, body },
    { id: 2, user: null, body },
    { id: 3, user: OURS, body: marked(`An agent wrote: ${body}`, "k2") },
  ]);
  api.post(`${REPO}/issues/1/comments`, { body }).reply(201, { id: 4 });

  expect(await addComment(client, 1, "Hello", AGAIN)).toBe(4);
});

test("an issue that GitHub filed before answering 502 is not filed twice", async () => {
  const { api, pages, client } = await mockGitHub();
  const filed = [];
  api.post(`${REPO}/issues`).reply(502, async (request) => {
    const { body } = await request.json();
    filed.push({ id: 50, number: 5, user: OURS, body });
    return {};
  });
  const issue = { title: "a", body: "Write a.txt." };
  await expect(fileIssue(client, issue, { ...AGAIN, again: false })).rejects.toMatchObject({
    status: 502,
  });
  pages("/issues", [{ id: 40, number: 4, user: OURS, body: null }], filed);

  expect(await fileIssue(client, issue, AGAIN)).toEqual({ id: 50, number: 5 });
});

test("what is gone or done already is no error", async () => {
  const { api, client } = await mockGitHub();
  api.patch(`${REPO}/issues/comments/9`).reply(404, {});
  api.patch(`${REPO}/issues/1`).reply(410, {});
  api.post(`${REPO}/issues/1/dependencies/blocked_by`).reply(422, {});
  api.delete(`${REPO}/issues/1/labels/old`).reply(404, {});
  api.post(`${REPO}/issues/1/labels`, { labels: ["new"] }).reply(200, []);

  expect(await editComment(client, 9, "Status")).toBe(false);
  await closeIssue(client, 1, "completed");
  await linkBlocker(client, 1, 20);
  await swapLabels(client, 1, "new", ["old"]);
});

test("a refusal is not taken for a deleted comment", async () => {
  const { api, client } = await mockGitHub();
  api.patch(`${REPO}/issues/comments/9`).reply(403, { message: "Issue is locked" });

  await expect(editComment(client, 9, "Status")).rejects.toThrow("Issue is locked");
});
