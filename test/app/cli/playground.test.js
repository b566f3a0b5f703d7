import { readdirSync } from "node:fs";
import { Octokit } from "@octokit/core";
import { expect, test } from "vitest";
import { child, plan } from "../../support/agent.js";
import { agentOptions, planloom, printed, project } from "../../support/cli.js";
import { folderWith } from "../../support/folders.js";

const PATIENTLY = { timeout: 100_000, interval: 50 };

test("any GitHub client can drive a plan through review to its merge, and SIGTERM leaves nothing behind", async () => {
  const { cwd, git } = await project();
  const temporary = folderWith();
  const options = await agentOptions(
    { planner: () => plan(child("a", { satisfies: [1] }), "b") },
    { phases: { dedupe: false, plan_review: false, discovery: false } },
  );
  const running = planloom(["playground", "--json", ...options], {
    cwd,
    env: { TMPDIR: temporary },
  });
  const line = await printed(running.stdout, /.+/);
  const address = JSON.parse(line);
  expect(Object.keys(address)).toEqual(["api_url", "token", "repo", "dashboard_url"]);
  expect(await (await fetch(address.dashboard_url)).text()).toContain("Sign in with GitHub");

  const octokit = new Octokit({ baseUrl: address.api_url, auth: address.token });
  const ask = async (method, path, fields) =>
    (await octokit.request(`${method} /repos/${address.repo}${path}`, fields)).data;
  const { number } = await ask("POST", "/issues", { title: "Add a", body: "Please add a.txt." });
  await ask("POST", `/issues/${number}/labels`, { labels: ["planloom"] });
  const issue = () => ask("GET", `/issues/${number}`);
  const isReady = () =>
    expect
      .poll(async () => (await issue()).labels.map(({ name }) => name), PATIENTLY)
      .toContain("planloom:ready");
  await isReady();

  const children = await ask("GET", `/issues/${number}/sub_issues`);
  expect(children.map(({ title }) => title)).toEqual(["a", "b"]);
  const [status] = await ask("GET", `/issues/${number}/comments`);
  for (const one of children) expect(status.body).toContain(`#${one.number}`);

  const [pull] = await ask("GET", "/pulls");
  expect(pull).toMatchObject({ draft: false, base: { ref: "trunk" } });
  await ask("POST", `/pulls/${pull.number}/reviews`, {
    event: "REQUEST_CHANGES",
    body: "One thing.",
    comments: [{ path: "a.txt", line: 1, body: "Add a plan file too." }],
  });
  await expect
    .poll(
      async () => (await ask("GET", `/pulls/${pull.number}/files`)).map(({ filename }) => filename),
      PATIENTLY,
    )
    .toEqual(["a.txt", "b.txt", "plan.txt"]);
  await ask("POST", `/pulls/${pull.number}/reviews`, { event: "APPROVE" });
  await isReady();
  await ask("PUT", `/pulls/${pull.number}/merge`, { merge_method: "squash" });
  await expect.poll(issue, PATIENTLY).toMatchObject({ state: "closed" });
  expect(await ask("GET", "/contents/a.txt")).toMatchObject({ path: "a.txt" });

  running.kill("SIGTERM");
  expect(await running).toMatchObject({ exitCode: 0, stdout: line });
  expect(readdirSync(temporary)).toEqual([]);
  expect(await git("log", "--all", "--format=%s")).toBe("Start the shop");
});
