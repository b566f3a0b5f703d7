import { once } from "node:events";
import { createServer } from "node:net";
import { setFlagsFromString } from "node:v8";
import { pino } from "pino";
import { messageOf } from "../../contracts/text.ts";
import { StoreRefused } from "../store/open.ts";
import { GITHUB_INTERVALS } from "./assemble-app.ts";
import { actionIn, privateKeyIn, readEnvironment } from "./environment.ts";
import { register } from "./register.ts";
import { interrupted } from "./signals.ts";
import { startApp } from "./start-app.ts";
import { UsageError } from "./usage.ts";

/** Within the 30 seconds that Kubernetes and the compose file allow. */
const SHUTDOWN_MS = 25_000;

export async function serve(options: { org?: string; webhookUrl?: string }): Promise<boolean> {
  // On a large machine V8 lets the heap grow to four times what is in use before it collects.
  setFlagsFromString("--heap-growing-percent=30");
  // It would also grow the young generation to 64 MB under load.
  setFlagsFromString("--semi-space-growth-factor=1");
  let env = readEnvironment();
  await requireFreePort(env.HOST, env.PORT);
  if (!env.APP_ID) {
    await register({ ...options, host: env.HOST, port: env.PORT, apiUrl: env.GITHUB_API_URL });
    env = readEnvironment();
  }
  const {
    APP_ID: appId,
    WEBHOOK_SECRET: secret,
    REVIEWER_APP_ID: reviewerId,
    REVIEWER_PRIVATE_KEY: reviewerKey,
  } = env;
  const privateKey = privateKeyIn(env);
  // Probot would fall back on a well-known secret, with which anyone could forge a webhook.
  if (!appId || !privateKey || !secret)
    throw new UsageError(
      "APP_ID needs PRIVATE_KEY (or PRIVATE_KEY_PATH) and WEBHOOK_SECRET beside it.",
    );
  if (!reviewerId !== !reviewerKey)
    throw new UsageError("set both REVIEWER_APP_ID and REVIEWER_PRIVATE_KEY, or neither.");

  const log = pino({ level: env.LOG_LEVEL });
  const { CLIENT_ID: clientId, CLIENT_SECRET: clientSecret, PUBLIC_URL: publicUrl } = env;
  const signIn =
    clientId && clientSecret && publicUrl ? { clientId, clientSecret, publicUrl } : undefined;
  const stopping = interrupted();
  const app = await startApp({
    appId,
    privateKey,
    secret,
    reviewer:
      reviewerId && reviewerKey ? { appId: reviewerId, privateKey: reviewerKey } : undefined,
    baseUrl: env.GITHUB_API_URL,
    host: env.HOST,
    port: env.PORT,
    database: env.DATABASE_URL ?? env.PLANLOOM_DATABASE,
    retentionDays: env.RETENTION_DAYS,
    signIn,
    metricsToken: env.METRICS_TOKEN,
    action: actionIn(env),
    intervals: { ...GITHUB_INTERVALS, writeGapMs: env.GITHUB_WRITE_GAP_MS },
    log,
  }).catch((error: unknown) => {
    throw error instanceof StoreRefused ? new UsageError(error.message) : error;
  });
  // Whatever is cut short here is stored, and is taken up by another replica or the next start.
  const quit = (reason: string): never => {
    log.fatal(reason);
    process.exit(1);
  };
  void app.lost?.then((error) =>
    quit(`The connection to the database was lost: ${messageOf(error)}`),
  );
  log.info({ url: app.webhookUrl }, "Listening for webhooks");
  const missing = (["CLIENT_ID", "CLIENT_SECRET", "PUBLIC_URL"] as const).filter(
    (name) => !env[name],
  );
  if (signIn) log.info({ url: publicUrl }, "Serving the dashboard");
  else log.info({ missing }, "The dashboard is off, because variables for its sign-in are not set");
  await stopping;
  setTimeout(() => quit("Stopped with requests to GitHub unanswered"), SHUTDOWN_MS).unref();
  await app.stop();
  return true;
}

/** Asked first, so that a second copy of the App never takes up the first one's stored work. */
async function requireFreePort(host: string, port: number): Promise<void> {
  const probe = createServer().listen(port, host);
  await once(probe, "listening").catch((error: unknown) => {
    throw new UsageError(`${messageOf(error)}. Set PORT or HOST to another value.`);
  });
  await once(probe.close(), "close");
}
