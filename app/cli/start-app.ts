import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Probot, type Logger } from "probot";
import { Activity } from "../effects/activity.ts";
import type { ShippedAction } from "../effects/context.ts";
import { Decider } from "../effects/decider.ts";
import { Performer } from "../effects/performer.ts";
import type { Plan } from "../flow/plan.ts";
import type { Timing } from "../flow/turn.ts";
import { GitHub, PlainOctokit } from "../github/client.ts";
import { Inbox } from "../store/inbox.ts";
import { ledgerOf } from "../store/pacing.ts";
import { openSqlite } from "../store/sqlite.ts";
import { listen } from "../webhooks/handlers.ts";

export interface Intervals extends Timing {
  /** Between two writes of one installation. The spans of GitHub's secondary limits scale with it. */
  writeGapMs: number;
  /** Before the first retry of a failed effect; later ones double. */
  retryMs: number;
}

/** GitHub asks for a second between writes, and usually starts CI within a few. */
export const GITHUB_INTERVALS: Intervals = {
  writeGapMs: 1000,
  retryMs: 1000,
  ciStartMs: 20_000,
  ciLateMs: 15 * 60_000,
  pollMs: 3000,
  outageMs: 60_000,
  statusMs: 10_000,
};

export interface Credentials {
  appId: number;
  privateKey: string;
}

export interface AppOptions extends Credentials {
  secret: string;
  reviewer?: Credentials;
  baseUrl?: string;
  host?: string;
  port: number;
  database: string;
  action: ShippedAction;
  intervals: Intervals;
  log: Logger;
  onPlan?: (plan: Plan) => void;
}

export interface RunningApp {
  webhookUrl: string;
  github: GitHub;
  isBusy(): boolean;
  stop(): Promise<void>;
}

/** The one place where the App's parts are put together. */
export async function startApp(options: AppOptions): Promise<RunningApp> {
  const { intervals, log, secret, baseUrl, action } = options;
  const probotFor = ({ appId, privateKey }: Credentials): Promise<Probot> =>
    new Probot({ appId, privateKey, secret, baseUrl, log, Octokit: PlainOctokit }).ready();
  const probot = await probotFor(options);
  const db = await openSqlite(options.database);
  const githubOf = (app: Probot): GitHub =>
    new GitHub(app, intervals.writeGapMs, (installation) => ledgerOf(db, installation));
  const github = githubOf(probot);
  const reviewer = options.reviewer && githubOf(await probotFor(options.reviewer));

  const activity = new Activity(log);
  const parts = {
    services: { db, github, reviewer, action },
    activity,
    log,
    retryMs: intervals.retryMs,
  };
  const performer = new Performer({ ...parts, onReported: (key) => decider.wake(key) });
  const decider: Decider = new Decider({
    ...parts,
    timing: intervals,
    onDecided(plan, effects) {
      effects.forEach((effect) => performer.start(effect));
      options.onPlan?.(plan);
    },
  });
  const inbox = new Inbox(db, (key) => decider.wake(key));
  listen(probot, { store: (arrival) => inbox.store(arrival), ownLogin: () => github.login() });
  await performer.resume();
  await decider.resume();

  const webhooks = await probot.getNodeMiddleware();
  const server = createServer(
    (request, response) => void webhooks(request, response, () => response.writeHead(404).end()),
  );
  await once(server.listen(options.port, options.host), "listening");

  return {
    webhookUrl: `http://${options.host ?? "localhost"}:${(server.address() as AddressInfo).port}${probot.webhookPath}`,
    github,
    isBusy: () => activity.busy,
    async stop() {
      await new Promise((resolve) => server.close(resolve));
      const stopped = activity.stop();
      github.close();
      reviewer?.close();
      await stopped;
      await db.destroy();
    },
  };
}
