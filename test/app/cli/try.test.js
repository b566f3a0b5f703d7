import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { child, doneWith, plan, refunds, verdict } from "../../support/agent.js";
import { agentOptions, planloom, project } from "../../support/cli.js";
import { folderWith } from "../../support/folders.js";

const REQUEST = "Add the file a\n\n## Done when\n\n- a.txt exists\n";

/** Every file in a repository's folder with its bytes, but for git's store of objects. */
function contentsOf(cwd) {
  const files = readdirSync(cwd, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name).slice(cwd.length + 1))
    .filter((path) => !path.startsWith(".git/objects/"));
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(cwd, path), "latin1")]));
}

test("a plan adds one branch with only its own change, and a second try adds another", async () => {
  const { cwd, git } = await project({ ".github/planloom.yml": "gate: npm test\n" });
  writeFileSync(join(cwd, "README.md"), "Not committed\n");
  writeFileSync(join(cwd, "notes.txt"), "Not tracked\n");
  const before = contentsOf(cwd);
  const options = await agentOptions({}, { gate: "test -f a.txt" });
  const first = await planloom(["try", REQUEST, "--repo", cwd, "--json", ...options]);

  expect(JSON.parse(first.stdout)).toEqual({
    outcome: "ready",
    reason: null,
    branch: "planloom/plan-1",
    children: [{ title: "a", state: expect.any(String), refer_backs: 0 }],
    jobs: 3,
    api: { requests: expect.any(Number), writes: expect.any(Number) },
    seconds: expect.any(Number),
    usd: 0,
  });
  expect(first.exitCode).toBe(0);
  expect(first.stderr).toMatch(/Uncommitted changes are left out[\s\S]*Planning +Add the file a/);
  expect(contentsOf(cwd)).toEqual({
    ...before,
    ".git/refs/heads/planloom/plan-1": expect.any(String),
    ".git/logs/refs/heads/planloom/plan-1": expect.any(String),
  });
  expect(await git("log", "--format=%P", "--name-status", "trunk..planloom/plan-1")).toBe(
    `${await git("rev-parse", "trunk")}\n\nA\ta.txt`,
  );

  const firstHead = await git("rev-parse", "planloom/plan-1");
  const escalating = await agentOptions({ reviewer: ({ task }) => verdict(task, "escalate") });
  const requestFile = join(folderWith({ "request.md": `\uFEFF# ${REQUEST}` }), "request.md");
  const second = await planloom(["try", "--request-file", requestFile, ...escalating], { cwd });

  expect(second.exitCode).toBe(1);
  expect(second.stdout).toMatch(/a person's decision[\s\S]*Not ready[\s\S]*planloom\/plan-1-2/);
  expect(await git("diff", "--name-only", "trunk", "planloom/plan-1-2")).toBe("a.txt");
  expect(await git("rev-parse", "planloom/plan-1")).toBe(firstHead);
});

test("a plan that needs a person reports why, exits with 1 and adds no branch", async () => {
  const { cwd, git } = await project();
  const options = await agentOptions({ planner: () => ({ question: { text: "Which file?" } }) });
  const { exitCode, stdout } = await planloom(["try", REQUEST, "--json", ...options], { cwd });

  expect(JSON.parse(stdout)).toMatchObject({
    outcome: "needs-you",
    reason: expect.stringContaining("Which file?"),
    branch: null,
    children: [],
  });
  expect(exitCode).toBe(1);
  expect(await git("branch", "--format=%(refname:short)")).toBe("trunk");
});

test.each([
  [[" "], "the request is empty"],
  [[REQUEST, "--spec", "--docs"], "cannot be used with"],
  [[REQUEST], "is not a git repository"],
])("try %j in a plain folder is wrong usage", async (args, words) => {
  expect(await planloom(["try", "--json", ...args])).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining(words),
  });
});

test("under per-child, it merges each child in its copy and adds one branch with them all", async () => {
  const { cwd, git } = await project();
  const planner = () => plan("a", child("b", { depends_on: ["a"] }));
  const options = await agentOptions(
    { planner },
    { branch_model: "per-child", phases: { plan_review: false, discovery: false } },
  );
  const { stdout } = await planloom(["try", "Add the two files", "--json", ...options], { cwd });

  const { outcome, branch } = JSON.parse(stdout);
  expect([outcome, await git("diff", "--name-only", "trunk", branch)]).toEqual([
    "ready",
    "a.txt\nb.txt",
  ]);
});

test("--spec approves a spec that has no finding, and builds it against its generated test", async () => {
  const { cwd, git } = await project({
    "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
  });
  const [refuse, allow] = refunds.requirements;
  const spec = { ...refunds, requirements: [{ ...refuse, verify: "prop_test" }, allow] };
  const options = await agentOptions(
    {
      spec_drafter: () => ({ spec }),
      planner: () => plan(child("a", { points: 5, verifies: ["R1", "R2"] })),
      implementer({ task, write }) {
        write("a.txt", "Refunds\n");
        write(task.obligations[0].helper, "export const run = () => ({ approved: false });\n");
        return doneWith(task);
      },
    },
    { gate: "node --test" },
  );
  const { exitCode, stdout, stderr } = await planloom(
    ["try", "Limit refunds", "--spec", ...options],
    { cwd },
  );

  expect(stdout).toMatch(
    /R1.*spec_1_r1\.test\.js.*Pass[\s\S]*Nobody has read the spec[\s\S]*Ready/,
  );
  expect(exitCode).toBe(0);
  expect(stderr).toMatch(/Drafting spec[\s\S]*Version 1[\s\S]*Planning/);
  expect(parse(await git("show", "planloom/plan-1:docs/specs/1.yml"))).toEqual(spec);
  expect(await git("diff", "--name-only", "trunk", "planloom/plan-1", "--", "test")).toBe(
    "test/spec_1_r1.test.js\ntest/spec_1_r1_helper.js",
  );
});

test("--spec builds nothing from a spec whose drafter has set a finding aside, and shows it", async () => {
  const { cwd } = await project();
  const withGap = { ...refunds, requirements: refunds.requirements.slice(0, 1) };
  const options = await agentOptions({
    spec_drafter: ({ task }) => (task.mode === "draft" ? { spec: withGap } : undefined),
  });
  const { exitCode, stdout } = await planloom(
    ["try", "Limit refunds", "--spec", "--json", ...options],
    { cwd },
  );

  expect(JSON.parse(stdout)).toMatchObject({
    outcome: "needs-you",
    reason: expect.stringMatching(/spec needs your approval[\s\S]*Meant\.[\s\S]*\| R1 /),
    branch: null,
    children: [],
  });
  expect(exitCode).toBe(1);
});

test("--docs has only documentation written", async () => {
  const { cwd, git } = await project();
  const options = await agentOptions({
    docs_writer({ task: { page }, write }) {
      if (page) write(page.path, "# Refunds\n");
      const pages = page ? [] : [{ path: "docs/refunds.md", reason: "It is asked for." }];
      return { summary: "Explained refunds.", pages };
    },
  });
  const { stdout } = await planloom(["try", "Explain refunds", "--docs", "--json", ...options], {
    cwd,
  });

  const { outcome, branch } = JSON.parse(stdout);
  expect([outcome, await git("diff", "--name-only", "trunk", branch)]).toEqual([
    "ready",
    "docs/refunds.md",
  ]);
});
