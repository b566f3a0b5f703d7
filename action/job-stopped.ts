import type { JobFailure } from "../contracts/artifact.ts";
import { clip, messageOf } from "../contracts/text.ts";

const DETAIL_LIMIT = 10_000;

/** Ends a job for a cause that the App can explain to a person. */
export class JobStopped extends Error {
  readonly kind: JobFailure["cause"];

  /** What the agent last submitted, if it never gave a valid result. */
  readonly payload: unknown;

  constructor(kind: JobFailure["cause"], detail: string, payload?: unknown) {
    super(detail);
    this.kind = kind;
    this.payload = payload;
  }
}

/** A rate limit or an outage, which is no fault of the work's. */
export class ProviderDown extends JobStopped {
  /** When the provider said to come back, if it did. */
  readonly retryAt: number | undefined;

  constructor(detail: string, retryAt?: number) {
    super("provider", detail);
    this.retryAt = retryAt;
  }
}

export function failureOf(error: unknown): JobFailure {
  const cause = error instanceof JobStopped ? error.kind : "crash";
  const retry_at = error instanceof ProviderDown ? error.retryAt : undefined;
  return { cause, detail: clip(messageOf(error), DETAIL_LIMIT), retry_at };
}

/** Catches an agent's silence, so that it does not cost the job's other agents their turn. */
export function unlessSilent(error: unknown): undefined {
  if (error instanceof JobStopped && error.kind === "no-result") return undefined;
  throw error;
}

/** Also catches the end of the job's time or money, for a last step that must not cost the work before it. */
export function unlessSilentOrSpent(error: unknown): undefined {
  const isSpent = error instanceof JobStopped && ["time-limit", "spend-limit"].includes(error.kind);
  return isSpent ? undefined : unlessSilent(error);
}
