import { expect, test } from "vitest";
import { cancelRun, findRun, readEndedRun, workflowState } from "../../../app/github/runs.ts";
import { runTitle, WORKFLOW_FILE, WORKFLOW_PATH } from "../../../contracts/job.ts";
import { mockGitHub, OURS, REPO } from "../../support/mock-github.js";

const WORKFLOW = `/actions/workflows/${WORKFLOW_FILE}`;

test.each([
  [200, "active", "active"],
  [200, "disabled_inactivity", "disabled"],
  [200, "deleted", "missing"],
  [404, undefined, "missing"],
])("a workflow answered %i %s is %s", async (status, state, expected) => {
  const { api, client } = await mockGitHub();
  api.get(REPO + WORKFLOW).reply(status, { state });
  api
    .get(/contents/)
    .optionally()
    .reply(404);

  expect(await workflowState(client)).toBe(expected);
});

test.each([
  [200, "active"],
  [404, "disabled"],
])(
  "a file that GitHub has yet to list, and then answers %i for, is %s",
  async (status, expected) => {
    const { api, client } = await mockGitHub();
    api
      .get(REPO + WORKFLOW)
      .reply(404)
      .get(REPO + WORKFLOW)
      .reply(status, { state: "active" });
    api
      .get(/contents/)
      .times(status === 200 ? 1 : 2)
      .reply(200, { content: "" });

    expect(await workflowState(client, [0])).toBe(expected);
  },
);

test("after an unclear dispatch, the job's run is the first that the App started", async () => {
  const { pages, client } = await mockGitHub();
  const run = (id, actor) => ({
    id,
    actor,
    path: WORKFLOW_PATH,
    event: "workflow_dispatch",
    display_title: runTitle("j1"),
  });
  pages(`${WORKFLOW}/runs`, {
    workflow_runs: [run(3, OURS), run(2, OURS), run(1, { login: "writer" })],
  });

  expect(await findRun(client, "j1")).toMatchObject({ id: 2 });
});

test.each([404, 409])("a cancellation answered %i has nothing left to do", async (status) => {
  const { api, client } = await mockGitHub();
  api.post(`${REPO}/actions/runs/7/cancel`).reply(status, {});

  await expect(cancelRun(client, 7)).resolves.toBeUndefined();
});

test.each([
  [{ runner_id: 0, steps: [] }, true],
  [{ runner_id: 4, steps: [] }, false],
])("a cancelled run whose job is %j counts as unstarted: %s", async (job, unstarted) => {
  const { api, client } = await mockGitHub();
  api.get(`${REPO}/actions/runs/7`).reply(200, { status: "completed", conclusion: "cancelled" });
  api.get(`${REPO}/actions/runs/7/jobs`).reply(200, { jobs: [job] });

  expect(await readEndedRun(client, "j1", 7, true)).toMatchObject({ unstarted });
});

test("a run's minutes leave out its wait for a runner", async () => {
  const { api, client } = await mockGitHub();
  const at = (time) => `2030-01-01T${time}Z`;
  const run = { run_started_at: at("00:00:00"), updated_at: at("02:04:40") };
  const job = {
    created_at: at("00:00:00"),
    started_at: at("02:00:00"),
    completed_at: at("02:04:30"),
  };
  api
    .get(`${REPO}/actions/runs/7`)
    .reply(200, { status: "completed", conclusion: "success", ...run });
  api.get(`${REPO}/actions/runs/7/jobs`).reply(200, { jobs: [{ runner_id: 4, ...job }] });

  expect(await readEndedRun(client, "j1", 7, true)).toMatchObject({ minutes: 5 });
});
