import { createPrivateKey } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import * as z from "zod";
import type { ShippedAction } from "../effects/context.ts";
import { POSTGRES_URL } from "../store/open.ts";
import { GITHUB_INTERVALS } from "./assemble-app.ts";
import { builtAction } from "./installed.ts";
import { ENV_FILE } from "./register.ts";
import { UsageError } from "./usage.ts";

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
  CLIENT_ID: z.string().optional(),
  CLIENT_SECRET: z.string().optional(),
  PUBLIC_URL: z
    .url({ protocol: /^https?$/, abort: true })
    .refine((url) => new URL(url).pathname === "/", "must have no path")
    .optional(),
  GITHUB_API_URL: z.url().default("https://api.github.com"),
  GITHUB_WRITE_GAP_MS: z.coerce.number().int().min(0).default(GITHUB_INTERVALS.writeGapMs),
  HOST: z.string().default("127.0.0.1"),
  PORT: z.coerce.number().int().min(0).max(65_535).default(3000),
  LOG_LEVEL: z.enum(["trace", "debug", "info", "warn", "error", "fatal", "silent"]).default("info"),
});
type Environment = z.infer<typeof environment>;

export function readEnvironment(): Environment {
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

export function privateKeyIn(env: Environment): string | undefined {
  return env.PRIVATE_KEY ?? (env.PRIVATE_KEY_PATH && readFileSync(env.PRIVATE_KEY_PATH, "utf8"));
}

export function actionIn(env: Environment): ShippedAction {
  return env.PLANLOOM_ACTION ? { uses: env.PLANLOOM_ACTION } : builtAction;
}

function isPrivateKey(key: string | Buffer): boolean {
  try {
    return createPrivateKey(key).asymmetricKeyType === "rsa";
  } catch {
    return false;
  }
}
