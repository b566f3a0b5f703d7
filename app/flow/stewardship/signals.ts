import type { Turn } from "../turn.ts";
import type { Signal } from "./act.ts";

/** Tells the upkeep record of the request's repository. It costs no request to GitHub. */
export function signal(turn: Turn, told: Signal): void {
  const { repo, number } = turn.plan.request;
  turn.send(repo, "signal", { signal: { request: number, ...told } });
}
