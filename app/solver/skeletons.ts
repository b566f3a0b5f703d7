import pLimit from "p-limit";
import type { TestOrder, WrittenTest } from "../../contracts/spec/skeletons/order.ts";
import { failureOf, runApart } from "./apart.ts";

/** Two, so that one slow spec does not hold up the jobs of every other. */
const inTurn = pLimit(2);

export interface Written {
  tests: WrittenTest[];
  /** Why the rest are missing, if the writer did not come to its end. */
  failure?: string;
}

export const OUT_OF_TIME = "out of time";

/**
 * Writes property tests in a process of its own, since the search for edge cases can take seconds.
 * Only `signal` makes this reject.
 */
export async function writeSkeletons(
  order: TestOrder,
  seconds: number,
  signal?: AbortSignal,
): Promise<Written> {
  if (Object.keys(order.names).length === 0) return { tests: [] };
  const program = import.meta.resolve("#skeletons");
  const ended = await inTurn(() => runApart(program, order, seconds, signal));
  const failure = ended.timedOut ? OUT_OF_TIME : ended.failed ? failureOf(ended) : undefined;
  return { tests: ended.ipcOutput as WrittenTest[], failure };
}
