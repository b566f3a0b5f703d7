import {
  allowedAt,
  budgetIn,
  type Demand,
  type Heard,
  NOTHING_USED,
  type Used,
  withHeard,
  withSent,
} from "./allowance.ts";
import type { Cost } from "./cost.ts";
import { NotYet } from "./errors.ts";

/** In order of precedence: what a job waits on, other work, and what no work waits on. */
export const PRIORITIES = ["urgent", "work", "cosmetic"] as const;
export type Priority = (typeof PRIORITIES)[number];

/** GitHub allows 100 requests at once, across all replicas. Spare ones leave half the places free. */
const MAX_IN_FLIGHT = 20;
const MAX_IN_FLIGHT_FOR_SPARE = 10;

export interface Entry {
  version: number;
  used: Used;
}

/** Where an installation's use outlives the process, and is shared with other replicas. */
export interface Ledger {
  read(): Promise<Entry>;
  /** Returns false, and stores nothing, unless the stored entry is the version before this one. */
  write(entry: Entry): Promise<boolean>;
}

interface Waiter {
  rank: number;
  demand: Demand;
  /** The same for equal demands. Where one must wait, so must those behind it. */
  kind: string;
  go: () => void;
  refuse: (reason: unknown) => void;
}

/** Decides when each of one installation's requests may be sent. */
export class Pacer {
  readonly #writeGapMs: number;
  readonly #closing: AbortSignal | undefined;
  readonly #ledger: Ledger | undefined;
  #waiting: Waiter[] = [];
  #inFlight = 0;
  /** The ledger as last seen. Others only add to it, so whatever must wait by this copy must wait. */
  #entry: Entry = { version: 0, used: NOTHING_USED };
  #heard: Heard = { heldUntil: 0, budgets: {} };
  #releasing = false;
  #alarm: NodeJS.Timeout | undefined;

  /** Once `closing` aborts, whatever has not been sent fails, so that nothing waits out a limit. */
  constructor(writeGapMs: number, closing?: AbortSignal, ledger?: Ledger) {
    this.#writeGapMs = writeGapMs;
    this.#closing = closing;
    this.#ledger = writeGapMs > 0 ? ledger : undefined;
    closing?.addEventListener("abort", () => void this.#release());
  }

  async run<Result>(priority: Priority, cost: Cost, send: () => Promise<Result>): Promise<Result> {
    await new Promise<void>((go, refuse) => {
      const rank = PRIORITIES.indexOf(priority);
      const demand = { ...cost, spare: rank > PRIORITIES.indexOf("work") };
      const at = this.#waiting.findLastIndex((other) => other.rank <= rank);
      this.#waiting.splice(at + 1, 0, { rank, demand, kind: JSON.stringify(demand), go, refuse });
      void this.#release();
    });
    try {
      return await send();
    } finally {
      this.#inFlight -= 1;
      void this.#release();
    }
  }

  /** Sends nothing for a while, because GitHub has said that a limit is reached. */
  hold(ms: number): void {
    this.#heard = withHeard(this.#heard, { heldUntil: Date.now() + ms, budgets: {} });
  }

  /** Learns from an answer's headers what is left of a primary budget. */
  hear({ api }: Cost, headers: Record<string, unknown>): void {
    this.#heard = withHeard(this.#heard, { heldUntil: 0, budgets: { [api]: budgetIn(headers) } });
  }

  async #release(): Promise<void> {
    if (this.#releasing) return;
    this.#releasing = true;
    clearTimeout(this.#alarm);
    while (!this.#closing?.aborted) {
      const { chosen, used, wakeAt } = this.#choose();
      const isNewHold = used.heldUntil > Math.max(this.#entry.used.heldUntil, Date.now());
      if (chosen.size === 0 && !isNewHold) {
        if (wakeAt < Infinity)
          this.#alarm = setTimeout(() => void this.#release(), Math.ceil(wakeAt - Date.now()));
        break;
      }
      const entry = { version: this.#entry.version + 1, used };
      try {
        if (this.#ledger && !(await this.#ledger.write(entry))) {
          this.#entry = await this.#ledger.read();
          continue;
        }
      } catch (cause) {
        this.#refuseAll(new NotYet("The use of GitHub's limits could not be stored.", { cause }));
        break;
      }
      this.#entry = entry;
      this.#waiting = this.#waiting.filter((waiter) => !chosen.has(waiter));
      this.#inFlight += chosen.size;
      for (const { go } of chosen) go();
    }
    if (this.#closing?.aborted) this.#refuseAll(this.#closing.reason);
    this.#releasing = false;
  }

  #choose(): { chosen: Set<Waiter>; used: Used; wakeAt: number } {
    const now = Date.now();
    const chosen = new Set<Waiter>();
    let used = withHeard(this.#entry.used, this.#heard);
    let wakeAt = Infinity;
    const waitingKinds = new Set<string>();
    for (const waiter of this.#waiting) {
      const { demand, kind } = waiter;
      if (this.#inFlight + chosen.size >= (demand.spare ? MAX_IN_FLIGHT_FOR_SPARE : MAX_IN_FLIGHT))
        break;
      if (waitingKinds.has(kind)) continue;
      const at = allowedAt(used, demand, this.#writeGapMs);
      if (at > now) {
        waitingKinds.add(kind);
        wakeAt = Math.min(wakeAt, at);
      } else {
        chosen.add(waiter);
        used = withSent(used, demand, this.#writeGapMs, now);
      }
    }
    return { chosen, used, wakeAt };
  }

  #refuseAll(reason: unknown): void {
    for (const { refuse } of this.#waiting.splice(0)) refuse(reason);
  }
}
