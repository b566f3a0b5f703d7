// Real `planloom serve` processes on a playground, for tests and benchmarks that kill or load them.
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { on } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { stringify } from "yaml";
import { readAppManifest } from "../../app/cli/installed.ts";
import { startPlayground } from "../../app/playground/playground.ts";
import { createRepo, seedFiles } from "../../app/playground/world/repos.ts";
import { workflowFile } from "../../app/views/workflow.ts";
import { WORKFLOW_PATH } from "../../contracts/job.ts";
import { SETTINGS_PATH } from "../../contracts/settings.ts";
import { plan, startAgent } from "./agent.js";
import { PUBLISHED_ACTION, runStepInProcess } from "./in-process-action.js";
import { clientFor } from "./person.js";

const BUILT = join(import.meta.dirname, "../../dist/planloom.js");
const WAIT_MS = 100_000;
export const SECRET = "dummy";

export async function until(condition) {
  for (const deadline = Date.now() + WAIT_MS; Date.now() < deadline; await sleep(20))
    if (await condition()) return;
  assert.fail(`Never came true: ${condition}`);
}

/** Each request is planned as `children`, in a repository of its own. */
export async function servedWorld({ children = ["a", "b"], env: shared } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "planloom-served-"));
  const bare = { PATH: process.env.PATH, HOME: folder };
  const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const agent = await startAgent({ planner: () => plan(...children) });
  const playground = await startPlayground(folder, {
    env: { ...bare, PLANLOOM_NO_SANDBOX: "1" },
    toolCache: folder,
    startUpMs: 0,
    runStep: runStepInProcess,
  });
  const { hub } = playground;
  const { default_permissions: permissions, default_events: events } = await readAppManifest();
  const identity = hub.addApp("planloom", { permissions, events, publicKey: keys.publicKey });
  const env = {
    ...bare,
    APP_ID: String(identity.id),
    PRIVATE_KEY: keys.privateKey.export({ type: "pkcs8", format: "pem" }),
    WEBHOOK_SECRET: SECRET,
    PORT: "0",
    PLANLOOM_ACTION: PUBLISHED_ACTION,
    GITHUB_API_URL: hub.url,
    GITHUB_WRITE_GAP_MS: "0",
    ...shared,
  };
  const processes = [];
  const live = new Set();
  const errors = [];
  const repos = [];

  // Stands for a load balancer, and for somebody who redelivers what no replica acknowledged.
  let turn = 0;
  identity.webhook = { url: "", secret: SECRET };
  playground.webhooks.carry = async (delivery) => {
    while (identity.webhook) {
      identity.webhook.url = [...live][(turn += 1) % live.size]?.url ?? "";
      if ((await Promise.race([delivery.send(), sleep(10_000, 0, { ref: false })])) === 200) return;
      await sleep(100);
    }
  };

  async function serve(own, args = [BUILT, "serve"]) {
    const options = { cwd: folder, extendEnv: false, env: { ...env, ...own }, reject: false };
    const running = execa(process.execPath, args, { ...options, stdin: "ignore" });
    const replica = {
      ended: running.finally(() => live.delete(replica)),
      signal(name) {
        live.delete(replica);
        // Once execa has sent a signal, it follows it with SIGKILL.
        if (running.nodeChildProcess.exitCode === null && !running.nodeChildProcess.signalCode)
          process.kill(running.pid, name);
      },
    };
    processes.push(replica);
    const input = createInterface({ input: running.stdout });
    input.on("line", (line) => line.startsWith('{"level":50') && errors.push(line));
    for await (const [line] of on(input, "line", { close: ["close"] })) {
      if (!line.includes("Listening for webhooks")) continue;
      live.add(Object.assign(replica, { url: JSON.parse(line).url }));
      return replica;
    }
    throw new Error((await running).stderr);
  }

  async function request() {
    const repo = await createRepo(hub, {
      slug: `acme/shop-${repos.length}`,
      defaultBranch: "main",
    });
    const account = hub.account("writer");
    repo.roles.set(account.login, "write");
    const phases = { plan_review: false, discovery: false, panel: false, second_opinion: false };
    const files = {
      [WORKFLOW_PATH]: workflowFile(identity.bot.login, { uses: PUBLISHED_ACTION }),
      [SETTINGS_PATH]: stringify({
        engine: "command",
        agent_command: agent.command,
        phases,
        wait_for_child_ci: false,
      }),
    };
    await seedFiles(repo, account, files, "Start the shop");
    await clientFor(hub, repo, { account }).open();
    repos.push(repo);
    return repo;
  }

  const unfinished = () =>
    repos.filter(({ issues }) => !issues[0].labels.includes("planloom:ready"));

  return {
    folder,
    playground,
    identity,
    repos,
    errors,
    serve,
    request,
    /** The plans that still have jobs to run. After those, a plan gives CI 40 seconds to appear. */
    working: () => repos.filter(({ runs }) => runs.length < 2 * children.length + 2),
    finished: () =>
      until(() => unfinished().length === 0).catch(() => {
        const said = unfinished().flatMap(({ issues }) =>
          issues[0].comments.map(({ body }) => body),
        );
        assert.fail(["A plan did not finish.", ...said, ...errors].join("\n"));
      }),
    /** Throws unless each plan made everything exactly once. */
    requireNoRepeats() {
      assert.deepEqual(agent.errors, []);
      const { length } = children;
      for (const { slug, issues, runs } of repos) {
        const pulls = issues.filter(({ pull }) => pull);
        const made = {
          slug,
          issues: issues.length - pulls.length,
          reviews: pulls.map(({ pull }) => pull.reviews.length),
          comments: issues[0].comments.length,
          jobs: runs.filter(({ event }) => event === "workflow_dispatch").length,
        };
        const reviews = Array(length + 1).fill(1);
        assert.deepEqual(made, {
          slug,
          issues: length + 1,
          reviews,
          comments: 2,
          jobs: 2 * length + 2,
        });
      }
      assert.equal(agent.runs.length, repos.length * (2 * length + 2));
    },
    async stop() {
      identity.webhook = undefined;
      processes.forEach((replica) => replica.signal("SIGKILL"));
      await Promise.all(processes.map(({ ended }) => ended));
      await playground.stop();
      agent.stop();
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
