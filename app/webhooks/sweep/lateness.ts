import type { FactOf } from "../../flow/fact.ts";
import { SILENT_GRACE_MINUTES } from "../../flow/jobs/dropped.ts";
import { route } from "../../flow/routes.ts";
import type { ListedRun } from "../../github/listings.ts";
import { tell, type Look } from "./look.ts";

const QUEUED_MINUTES = 60;
/** After a day GitHub cancels it, which would look like a person's decision. */
const UNSTARTED_MINUTES = 23 * 60;

/** A plan that has not taken it in is told again after this long. */
const AGAIN_MS = 3_600_000;

/** Times a run from when a sweep first saw it queued or running, since its own times mix the two. */
export function timeRun(look: Look, run: ListedRun, limit: number): void {
  if (run.status === "completed") return;
  const isRunning = run.status === "in_progress";
  const name = `${isRunning ? "running" : "queued"} ${run.id}`;
  const since = Number(look.last?.seen[name] ?? Date.now());
  look.seen[name] = String(since);
  const minutes = Math.floor((Date.now() - since) / 60_000);
  const lateness = latenessOf(isRunning, minutes, limit);
  if (!lateness) return;
  tell(look, {
    route: route.run(look.repository.id, run.id),
    delivery: `${lateness} ${run.id} ${Math.floor(Date.now() / AGAIN_MS)}`,
    fact: { type: "run-late", runId: run.id, lateness, minutes },
  });
}

function latenessOf(
  isRunning: boolean,
  minutes: number,
  limit: number,
): FactOf<"run-late">["lateness"] | undefined {
  if (isRunning) return minutes >= limit + SILENT_GRACE_MINUTES ? "silent" : undefined;
  if (minutes >= UNSTARTED_MINUTES) return "unstarted";
  return minutes >= QUEUED_MINUTES ? "queued" : undefined;
}

/** Wakes the plans whose age calls for something. It reads nothing from GitHub. */
export function tellOfAge(look: Look): void {
  const { id } = look.repository;
  for (const { due } of look.watches)
    if (due && due.at <= Date.now())
      tell(look, {
        route: route.issue(id, due.request),
        delivery: `aged ${id} ${due.request} ${due.at} ${Math.floor(Date.now() / AGAIN_MS)}`,
        fact: { type: "aged" },
      });
}
