import { generateKeyPair, type KeyObject, randomUUID } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Logger } from "probot";
import { stringify } from "yaml";
import { WORKFLOW_PATH } from "../../contracts/job.ts";
import { parseSettings } from "../../contracts/settings-layers.ts";
import { ORGANISATION_REPO, SETTINGS_PATH, SHARED_CAPS } from "../../contracts/settings.ts";
import type { ShippedAction } from "../effects/context.ts";
import { publishAction } from "../effects/publish-action.ts";
import type { Plan } from "../flow/plan.ts";
import type { Hub } from "../playground/hub.ts";
import { nodeId } from "../playground/json/basics.ts";
import type { GitHubApp, Repo } from "../playground/model.ts";
import { startPlayground, type Playground } from "../playground/playground.ts";
import { limitRates } from "../playground/rate-limits.ts";
import { found } from "../playground/refusal.ts";
import type { Machine } from "../playground/runner/job.ts";
import { installationFor } from "../playground/world/installations.ts";
import { createRepo, seedFiles } from "../playground/world/repos.ts";
import { workflowFile } from "../views/workflow.ts";
import { type Credentials, GITHUB_INTERVALS, type Intervals } from "./assemble-app.ts";
import { builtAction, readAppManifest } from "./installed.ts";
import { type RunningApp, startApp } from "./start-app.ts";

/** The playground queues CI before it answers the request that starts it, so nothing need wait. */
const NO_WAITING: Intervals = {
  ...GITHUB_INTERVALS,
  writeGapMs: 0,
  retryMs: 20,
  pollMs: 20,
  ciStartMs: 0,
  statusMs: 0,
};

/** A key is slow to make, and this one never leaves the process. */
let keyPair: Promise<{ privateKey: KeyObject; publicKey: KeyObject }> | undefined;

export interface StackOptions {
  /** Where the stack makes the folder for its repositories, jobs and database. */
  parentFolder?: string;
  /** A PostgreSQL URL to use in place of a file in that folder. */
  database?: string;
  machine: Machine;
  log: Logger;
  intervals?: Partial<Intervals>;
  /** Whether the playground has GitHub's rate limits, and the App keeps GitHub's pace. */
  rateLimits?: boolean;
  /** Whether a second App posts the verdicts. */
  reviewer?: boolean;
  action?: ShippedAction;
  onPlan?: (plan: Plan) => void;
}

export interface LocalStack {
  playground: Playground;
  identity: GitHubApp;
  /** It changes when the App restarts. */
  dashboardUrl(): string;
  credentials: Credentials;
  /** Publishes the Action, and commits its workflow and `files` to the default branch. */
  onboard(repo: Repo, files: Record<string, string>): Promise<string>;
  /** Stops the App and starts it again on the same database, doing `meanwhile` in between. */
  restartApp(meanwhile?: () => Promise<void>): Promise<void>;
  isBusy(): boolean;
  stop(): Promise<void>;
}

/** The real App, installed on a playground. */
export async function startLocalStack({
  parentFolder = tmpdir(),
  database,
  machine,
  log,
  intervals,
  rateLimits,
  reviewer,
  action = builtAction,
  onPlan,
}: StackOptions): Promise<LocalStack> {
  const folder = await mkdtemp(join(parentFolder, "planloom-"));
  const [playground, manifest, keys] = await Promise.all([
    startPlayground(folder, machine),
    readAppManifest(),
    (keyPair ??= promisify(generateKeyPair)("rsa", { modulusLength: 2048 })),
  ]);
  const { hub } = playground;
  if (rateLimits) playground.intercept(limitRates(hub).enforce);
  const register = (slug: string): GitHubApp =>
    hub.addApp(slug, {
      permissions: { ...manifest.default_permissions },
      events: manifest.default_events,
      publicKey: keys.publicKey,
    });
  const credentialsOf = ({ id }: GitHubApp): Credentials => ({
    appId: id,
    privateKey: keys.privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
  });

  const identity = register("planloom");
  const options = {
    ...credentialsOf(identity),
    reviewer: reviewer ? credentialsOf(register("planloom-reviewer")) : undefined,
    secret: randomUUID(),
    signIn: { clientId: `Iv${identity.id}`, clientSecret: randomUUID() },
    baseUrl: hub.url,
    host: "127.0.0.1",
    port: 0,
    database: database ?? join(folder, "planloom.sqlite"),
    action,
    intervals: { ...(rateLimits ? GITHUB_INTERVALS : NO_WAITING), ...intervals },
    log,
    onPlan,
  };
  async function start(): Promise<RunningApp> {
    const started = await startApp(options);
    identity.webhook = { url: started.webhookUrl, secret: options.secret };
    identity.oauth = { ...options.signIn, callback: `${started.url}/auth/callback` };
    return started;
  }
  let app = await start();

  return {
    playground,
    identity,
    dashboardUrl: () => app.url,
    credentials: credentialsOf(identity),
    async onboard(repo, files) {
      await grantCaps(hub, repo, files[SETTINGS_PATH] ?? "");
      const { id } = found(installationFor(hub, identity, repo));
      const client = await app.github.repo(id, repo.slug);
      const workflow = workflowFile(
        client.login,
        await publishAction(client, nodeId("R", repo.id), action),
      );
      // Worded like a commit of git's own, so that it has no say in the repository's convention.
      return seedFiles(
        repo,
        identity.bot,
        { [WORKFLOW_PATH]: workflow, ...files },
        "Merge Planloom's set-up",
      );
    },
    async restartApp(meanwhile) {
      await app.stop();
      await meanwhile?.();
      app = await start();
    },
    isBusy: () => app.isBusy() || hub.busy || playground.runner.busy || playground.webhooks.busy,
    async stop() {
      identity.webhook = undefined;
      await app.stop();
      await playground.stop();
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

/** A local run has one settings file, so its owner is made to allow the caps that the file raises. */
async function grantCaps(hub: Hub, { owner }: Repo, text: string): Promise<void> {
  const [alone, lowered] = [parseSettings(text), parseSettings(text, { text: "" })];
  if (!alone.ok || !lowered.ok || lowered.warnings.length === 0) return;
  const limits = Object.fromEntries(
    SHARED_CAPS.map((cap) => [cap, alone.settings.limits[cap]] as const).filter(
      ([cap, value]) => value > lowered.settings.limits[cap],
    ),
  );
  const slug = `${owner.login}/${ORGANISATION_REPO}`;
  const repo = await createRepo(hub, { slug, defaultBranch: "main" });
  await seedFiles(repo, owner, { [SETTINGS_PATH]: stringify({ limits }) }, "Raise the caps");
}
