import { createPrivateKey } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { parseEnv } from "node:util";
import { pino } from "pino";
import * as z from "zod";
import { messageOf } from "../../contracts/text.ts";
import { POSTGRES_URL, StoreRefused } from "../store/open.ts";
import { GITHUB_INTERVALS } from "./assemble-app.ts";
import { builtAction } from "./installed.ts";
import { ENV_FILE, register } from "./register.ts";
import { interrupted } from "./signals.ts";
import { startApp } from "./start-app.ts";
import { UsageError } from "./usage.ts";

/** Within the 30 seconds that Kubernetes and the compose file allow. */
const SHUTDOWN_MS = 25_000;

const id = z.coerce.number().int().positive().optional();
const pem = z
  .string()
  .transform((key) => key.replaceAll("\\n", "\n"))
  .refine(isPrivateKey, "must be the whole contents of a .pem file")
  .optional();

const environment = z.object({
  APP_ID: id,
  PRIVATE_KEY: pem,
  PRIVATE_KEY_PATH: z
    .string()
    .refine(existsSync, { message: "names no file", abort: true })
    .refine((path) => isPrivateKey(readFileSync(path)), "must name a .pem file")
    .optional(),
  WEBHOOK_SECRET: z.string().optional(),
  REVIEWER_APP_ID: id,
  REVIEWER_PRIVATE_KEY: pem,
  PLANLOOM_ACTION: z
    .string()
    .regex(/^[\w.-]+\/[\w./-]+@[\w./-]+$/, "must look like owner/repo/action@ref")
    .optional(),
  PLANLOOM_DATABASE: z.string().default("planloom.sqlite"),
  DATABASE_URL: z.string().regex(POSTGRES_URL, "must start with postgres://").optional(),
  RETENTION_DAYS: z.coerce.number().int().min(0).default(90),
  METRICS_TOKEN: z
    .string()
    .regex(/^[\w.~+/-]{16,}=*$/, "must be 16 or more letters and digits")
    .optional(),
  GITHUB_API_URL: z.url().default("https://api.github.com"),
  GITHUB_WRITE_GAP_MS: z.coerce.number().int().min(0).default(GITHUB_INTERVALS.writeGapMs),
  HOST: z.string().default("127.0.0.1"),
  PORT: z.coerce.number().int().min(0).max(65_535).default(3000),
  LOG_LEVEL: z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]).default("info"),
});

export async function serve(options: { org?: string; webhookUrl?: string }): Promise<boolean> {
  let env = readEnvironment();
  await requireFreePort(env.HOST, env.PORT);
  if (!env.APP_ID) {
    await register({ ...options, port: env.PORT, apiUrl: env.GITHUB_API_URL });
    env = readEnvironment();
  }
  const {
    APP_ID: appId,
    WEBHOOK_SECRET: secret,
    REVIEWER_APP_ID: reviewerId,
    REVIEWER_PRIVATE_KEY: reviewerKey,
  } = env;
  const privateKey =
    env.PRIVATE_KEY ?? (env.PRIVATE_KEY_PATH && readFileSync(env.PRIVATE_KEY_PATH, "utf8"));
  // Probot would fall back on a well-known secret, with which anyone could forge a webhook.
  if (!appId || !privateKey || !secret)
    throw new UsageError(
      "APP_ID needs PRIVATE_KEY (or PRIVATE_KEY_PATH) and WEBHOOK_SECRET beside it.",
    );
  if (!reviewerId !== !reviewerKey)
    throw new UsageError("set both REVIEWER_APP_ID and REVIEWER_PRIVATE_KEY, or neither.");

  const log = pino({ level: env.LOG_LEVEL });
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
    metricsToken: env.METRICS_TOKEN,
    action: env.PLANLOOM_ACTION ? { uses: env.PLANLOOM_ACTION } : builtAction,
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
  await stopping;
  setTimeout(() => quit("Stopped with requests to GitHub unanswered"), SHUTDOWN_MS).unref();
  await app.stop();
  return true;
}

function isPrivateKey(key: string | Buffer): boolean {
  try {
    return createPrivateKey(key).asymmetricKeyType === "rsa";
  } catch {
    return false;
  }
}

/** Asked first, so that a second copy of the App never takes up the first one's stored work. */
async function requireFreePort(host: string, port: number): Promise<void> {
  const probe = createServer().listen(port, host);
  await once(probe, "listening").catch((error: unknown) => {
    throw new UsageError(`${messageOf(error)}. Set PORT or HOST to another value.`);
  });
  await once(probe.close(), "close");
}

export function readEnvironment(): z.infer<typeof environment> {
  // Kept out of `process.env`, where its old values would hide those that registering adds.
  const saved = existsSync(ENV_FILE)
    ? parseEnv(new TextDecoder().decode(readFileSync(ENV_FILE)))
    : {};
  const variables = [...Object.entries(saved), ...Object.entries(process.env)];
  const parsed = environment.safeParse(Object.fromEntries(variables.filter(([, value]) => value)));
  if (!parsed.success)
    throw new UsageError(`the environment has errors:\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}
