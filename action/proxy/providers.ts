import { JobStopped } from "../job-stopped.ts";
import { anthropic } from "./anthropic.ts";
import { google } from "./google.ts";
import { openai } from "./openai.ts";
import type { Key, Provider } from "./provider.ts";

export const providers = { anthropic, openai, google };
export type ProviderName = keyof typeof providers;

/** The provider's first key that is set. An unset secret reaches a job as an empty string. */
export function keyOf(
  { keys }: Provider,
  environment: NodeJS.ProcessEnv,
): (Key & { value: string }) | undefined {
  return keys
    .map((key) => ({ ...key, value: environment[key.variable]?.trim() ?? "" }))
    .find(({ value }) => value !== "");
}

export function requireKey(provider: Provider, environment: NodeJS.ProcessEnv): void {
  if (keyOf(provider, environment)) return;
  const names = provider.keys.map(({ variable }) => variable);
  throw new JobStopped("model-key", `The job has no ${names.join(" or ")}.`);
}
