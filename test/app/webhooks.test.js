import { createRequire } from "node:module";
import { pino } from "pino";
import { Probot } from "probot";
import { expect, test } from "vitest";
import { route } from "../../app/flow/routes.ts";
import { listen } from "../../app/webhooks/handlers.ts";
import { runTitle, WORKFLOW_PATH } from "../../contracts/job.ts";
import { SETTINGS_PATH } from "../../contracts/settings.ts";

const require = createRequire(import.meta.url);
const examples = require("@octokit/webhooks-examples").flatMap(({ name, examples: payloads }) =>
  payloads.map((payload) => ({
    name,
    payload,
    event: payload.action ? `${name}.${payload.action}` : name,
  })),
);

const PERSON = { login: "ann", type: "User" };
const OURS = { login: "planloom[bot]", type: "Bot" };

/** What the handlers store for one webhook. */
async function arrivalsOf({ name, payload }) {
  const stored = [];
  const probot = await new Probot({ githubToken: "dummy", log: pino({ level: "silent" }) }).ready();
  listen(probot, {
    store: async (arrival) => void stored.push(arrival),
    ownLogin: async () => OURS.login,
  });
  await probot.receive({ id: "delivery-1", name, payload });
  return stored;
}

/** GitHub's first example of an event, from a person, with `changes` merged into its parts. */
function example(event, changes = {}) {
  const { name, payload } = examples.find((one) => one.event === event);
  const parts = Object.entries({ sender: PERSON, installation: { id: 7 }, ...changes }).map(
    ([part, change]) => [
      part,
      change.constructor === Object ? { ...payload[part], ...change } : change,
    ],
  );
  return { name, payload: { ...payload, ...Object.fromEntries(parts) } };
}

async function factsOf(event, changes) {
  return (await arrivalsOf(example(event, changes))).map(({ fact }) => fact);
}

test("none of GitHub's example payloads breaks a handler, and those that matter give facts", async () => {
  const given = new Set();
  for (const one of examples) {
    for (const { route: to, fact } of await arrivalsOf(one)) {
      expect(to).toMatch(/^\d+(#\d+|@[0-9a-f]{40})?$/);
      given.add(`${one.event}: ${fact.type}`);
    }
  }

  expect(examples.length).toBeGreaterThan(200);
  expect([...given]).toEqual(
    expect.arrayContaining([
      "check_run.completed: checks-changed",
      "check_run.created: checks-changed",
      "issues.deleted: issue-closed",
      "pull_request.closed: pull-changed",
      "pull_request.reopened: pull-changed",
      "pull_request.synchronize: pull-changed",
      "pull_request_review.dismissed: discussion-changed",
      "pull_request_review_comment.deleted: discussion-changed",
      "status: checks-changed",
      "workflow_run.completed: default-changed",
    ]),
  );
  expect([...given].filter((one) => /: (labelled|command|run-ended)$/.test(one))).toEqual([]);
});

test("the start label, in any case, may start a plan with the issue as it read then", async () => {
  const labelled = example("issues.labeled", {
    label: { name: "Planloom" },
    issue: { body: null },
  });
  const { repository, issue } = labelled.payload;

  expect(await arrivalsOf(labelled)).toMatchObject([
    {
      delivery: "delivery-1 labelled",
      mayStart: true,
      route: route.issue(repository.id, issue.number),
      fact: {
        type: "labelled",
        by: "ann",
        installation: 7,
        request: { repo: repository.full_name, title: issue.title, body: "" },
      },
    },
  ]);
});

const start = { label: { name: "planloom" } };
const retry = { comment: { body: "/retry" } };
const job = { path: WORKFLOW_PATH, display_title: runTitle("0a1b2c3d4e-1"), run_attempt: 1, id: 9 };
const settingsPush = {
  ref: "refs/heads/trunk",
  repository: { default_branch: "trunk" },
  commits: [{ modified: [SETTINGS_PATH] }],
};

test.each([
  [
    "issue_comment.created",
    { comment: { body: "/refer-back Use tabs." } },
    { type: "command", by: "ann", commands: [{ verb: "refer-back", text: "Use tabs." }] },
  ],
  [
    "pull_request_review.submitted",
    { review: { state: "changes_requested", id: 4, body: null } },
    { type: "discussion-changed" },
  ],
  [
    "workflow_run.completed",
    { workflow_run: job },
    { type: "run-ended", job: "0a1b2c3d4e-1", runId: 9 },
  ],
  ["push", settingsPush, { type: "default-changed", settings: true }],
])("%s gives its fact", async (event, changes, fact) => {
  expect(await factsOf(event, changes)).toMatchObject([fact]);
});

test.each([
  ["a bot's start label", "issues.labeled", { ...start, sender: OURS }],
  ["a start label on a closed issue", "issues.labeled", { ...start, issue: { state: "closed" } }],
  ["a state label", "issues.labeled", { label: { name: "planloom:ready" } }],
  ["a bot's command", "issue_comment.created", { ...retry, sender: OURS }],
  ["an edited comment", "issue_comment.edited", retry],
  [
    "the App's own push to a child",
    "pull_request.synchronize",
    { sender: OURS, pull_request: { head: { ref: "planloom/child-2" } } },
  ],
  ["the App's own check", "check_run.completed", { check_run: { name: "planloom/review" } }],
  ["a job's re-run", "workflow_run.completed", { workflow_run: { ...job, run_attempt: 2 } }],
  ["settings on another branch", "push", { ...settingsPush, ref: "refs/heads/other" }],
])("%s gives no fact", async (_, event, changes) => {
  expect(await factsOf(event, changes)).toEqual([]);
});
