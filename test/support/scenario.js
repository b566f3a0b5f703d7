import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pino } from "pino";
import { expect, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { startLocalStack } from "../../app/cli/local-stack.ts";
import { createRepo, seedFiles } from "../../app/playground/world/repos.ts";
import { startAgent, withPort } from "./agent.js";
import { QUICK_FOLDER } from "./folders.js";
import { runStepInProcess, unbundledAction } from "./in-process-action.js";
import { clientFor } from "./person.js";
import { freshPostgres } from "./postgres.js";
import { watchTraffic } from "./watch.js";

/** Tests that are about these phases set `phases: {}`. */
const FEW_PHASES = { plan_review: false, discovery: false, panel: false, second_opinion: false };

/** Tests that are about these roles set `stewardship: {}`. */
const NO_STEWARDSHIP = { triage: false, recognizer: false, steward: false };

const WAIT_MS = 60_000;

/**
 * The real App and Action on a playground, with a scripted agent and a repository `acme/shop` on
 * which `writer` has write access. The test fails if any traffic breaks GitHub's schemas.
 * With `bundled`, each job is the published bundle in a process of its own, which is slower.
 * With `sandbox`, jobs run in the sandbox.
 */
export async function scenario({
  agent: scripts = {},
  bundled = false,
  sandbox = false,
  intervals,
  reviewer,
  env,
  toolCache,
  waitMs = WAIT_MS,
  ...repository
} = {}) {
  const home = mkdtempSync(join(tmpdir(), "planloom-home-"));
  const errors = [];
  const plans = new Map();
  const agent = await startAgent(scripts);
  const action = bundled ? undefined : { ...unbundledAction };
  const stack = await startLocalStack({
    // An agent's sandbox may hide `/dev`.
    parentFolder: bundled || sandbox ? undefined : QUICK_FOLDER,
    database: await freshPostgres(),
    machine: {
      env: { PATH: process.env.PATH, HOME: home, PLANLOOM_NO_SANDBOX: sandbox ? "" : "1", ...env },
      toolCache: toolCache ?? join(home, "tools"),
      startUpMs: 0,
      runStep: bundled ? undefined : runStepInProcess,
    },
    log: pino({ level: "error" }, { write: (line) => errors.push(line) }),
    onPlan: (plan) => plans.set(`${plan.request.repo}#${plan.request.number}`, plan),
    intervals: { statusMs: 60, ...intervals },
    reviewer,
    action,
  });
  const { playground } = stack;
  const { hub } = playground;
  const schemaFaults = watchTraffic(playground);
  onTestFinished(async () => {
    await stack.stop();
    agent.stop();
    rmSync(home, { recursive: true, force: true });
    expect([...new Set(schemaFaults), ...agent.errors, ...errors]).toEqual([]);
  });

  async function until(condition) {
    for (const deadline = Date.now() + waitMs; Date.now() < deadline; await sleep(10)) {
      const value = condition();
      if (value) return value;
      const faults = [...agent.errors, ...errors];
      if (faults.length > 0) expect(faults).toEqual([]);
    }
    throw new Error(`Never came true: ${condition}`);
  }

  /** Waits until nothing more will happen unless somebody acts or a long time passes. */
  function settled() {
    const isDue = ({ pending, shelf }) =>
      Object.entries(pending).some(
        ([id, { type }]) => type !== "wake" && !shelf?.effects.some((one) => one.id === id),
      );
    const wakesSoon = ({ wakeAt = 0 }) => wakeAt > Date.now() - 50 && wakeAt < Date.now() + 10_000;
    return until(
      () => !stack.isBusy() && ![...plans.values()].some((plan) => isDue(plan) || wakesSoon(plan)),
    );
  }

  async function addRepo({
    slug = "acme/shop",
    defaultBranch = "main",
    files,
    settings,
    subject = "Start the shop",
    onboard = true,
    ...options
  }) {
    const repo = await createRepo(hub, { slug, defaultBranch, ...options });
    const as = (login, role = "write") => {
      if (role) repo.roles.set(login, role);
      return clientFor(hub, repo, { account: hub.account(login) });
    };
    const settingsFile = (fields) => ({
      ".github/planloom.yml":
        typeof fields === "string"
          ? fields
          : stringify({
              engine: "command",
              agent_command: agent.command,
              phases: FEW_PHASES,
              stewardship: NO_STEWARDSHIP,
              ...fields,
              ...(sandbox && { sandbox: withPort(fields?.sandbox, agent.port) }),
            }),
    });
    await seedFiles(
      repo,
      hub.account("writer"),
      { "README.md": "# Shop\n", ...files, ...settingsFile(settings) },
      subject,
    );
    if (onboard) await stack.onboard(repo, {});
    const clientOf = (app) =>
      clientFor(hub, repo, { account: app.bot, app, permissions: app.permissions });
    const ci = hub.addApp("outside-ci", {
      permissions: { checks: "write", statuses: "write" },
      events: [],
    });
    return {
      ...viewOf(repo),
      repo,
      as,
      settingsFile,
      writer: as("writer"),
      clientOf,
      ci: clientOf(ci),
    };
  }

  const shop = await addRepo(repository);
  return {
    ...shop,
    stack,
    plans,
    action,
    playground,
    addRepo,
    until,
    settled,
    /** The agent's runs in a role, for one title or for all. */
    runs: (role, title) =>
      agent.runs.filter((run) => run.role === role && (!title || run.task.title === title)),
    roles: () => agent.runs.map(({ role }) => role),
    /** Opens a labelled request, and waits for all that follows. */
    async request(fields) {
      const number = await shop.writer.open(fields);
      await settled();
      return number;
    },
    async say(number, body, who = shop.writer) {
      await who.comment(number, body);
      await settled();
    },
  };
}

/** What a person would see on GitHub. */
function viewOf(repo) {
  const issue = (number) => repo.issues[number - 1];
  const fromApp = (number) =>
    issue(number)
      .comments.filter(({ user }) => user.login === "planloom[bot]")
      .map(({ body }) => body);
  const isStatus = (body) => body.startsWith("## Planloom:");
  const pullFrom = (branch) => repo.issues.findLast(({ pull }) => pull?.head.ref === branch);
  const childIssue = (title) => repo.issues.findLast((one) => one.parentId && one.title === title);
  return {
    issue,
    childIssue,
    /** Whether the status comment links a child's issue, which means that the plan knows its number. */
    isListed: (title) =>
      fromApp(1)
        .find(isStatus)
        ?.includes(`#${childIssue(title)?.number}`),
    childPull: (title) => pullFrom(`planloom/child-${childIssue(title)?.number}`),
    planPull: (number = 1) => pullFrom(`planloom/plan-${number}`),
    state: (number = 1) =>
      issue(number)
        .labels.filter((name) => name.startsWith("planloom:"))
        .map((name) => name.slice(9))
        .join(),
    status: (number = 1) => fromApp(number).find(isStatus),
    messages: (number = 1) => fromApp(number).filter((body) => !isStatus(body)),
    jobs: () => repo.runs.filter(({ event }) => event === "workflow_dispatch"),
    check: ({ pull }, name) =>
      repo.checkRuns.findLast((check) => check.name === name && check.head === pull.head.sha),
    refs: () =>
      [...repo.git.refs.keys()]
        .filter((ref) => ref.includes("planloom") && !ref.endsWith("/action"))
        .toSorted(),
    file: (branch, path) => repo.git.attempt(["cat-file", "blob", `${branch}:${path}`]),
    commits: (branch = "planloom/plan-1") =>
      repo.git.log("--reverse", `${repo.defaultBranch}..${branch}`),
  };
}

/** A CI workflow with one job, which runs `script` on each pull request. */
export function ciWorkflow(script, { name = "test", on = { pull_request: null } } = {}) {
  const steps = [
    { uses: "actions/checkout@v5" },
    { run: script, env: { TITLE: "${{ github.event.pull_request.title }}" } },
  ];
  return {
    [`.github/workflows/${name}.yml`]: stringify({
      on,
      jobs: { [name]: { "runs-on": "ubuntu-latest", steps } },
    }),
  };
}
