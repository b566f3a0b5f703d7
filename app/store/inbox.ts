import { setImmediate as nextTurn } from "node:timers/promises";
import type { Fact } from "../flow/fact.ts";
import { addFact, isDelivered } from "./facts.ts";
import { plansOn } from "./plans.ts";
import type { Db } from "./schema.ts";

export interface Arrival {
  delivery: string;
  route: string;
  /** Further routes that lead to plans with an interest in it. */
  also?: string[];
  fact: Fact;
  /** The route is a request's, so the fact is kept even though no plan answers to it yet. */
  mayStart?: boolean;
}

/** So that a flood of webhooks slows other work, but never stops it. */
const MAX_TURNS_YIELDED = 16;

/** Stores facts from webhooks. Those that arrive together share one commit. */
export class Inbox {
  readonly #db: Db;
  readonly #onStored: (plan: string) => void;
  #batch: { arrivals: Arrival[]; stored: Promise<void> } | undefined;

  #arrived = 0;
  #lastInLine = Promise.resolve();

  constructor(db: Db, onStored: (plan: string) => void) {
    this.#db = db;
    this.#onStored = onStored;
  }

  store(arrival: Arrival): Promise<void> {
    this.#batch ??= { arrivals: [], stored: nextTurn().then(() => this.#commit()) };
    this.#batch.arrivals.push(arrival);
    this.#arrived += 1;
    return this.#batch.stored;
  }

  /** Lets callers through one by one, between webhooks: GitHub never sends a late one again. */
  lull(): Promise<void> {
    return (this.#lastInLine = this.#lastInLine.then(async () => {
      for (
        let turns = 0, seen = -1;
        turns < MAX_TURNS_YIELDED && seen !== this.#arrived;
        turns += 1
      ) {
        seen = this.#arrived;
        await nextTurn();
      }
    }));
  }

  async #commit(): Promise<void> {
    const arrivals = this.#batch?.arrivals ?? [];
    this.#batch = undefined;
    const touched = new Set<string>();
    await this.#db.transaction().execute(async (tx) => {
      for (const { delivery, route, also = [], fact, mayStart } of arrivals) {
        // Its route may lead elsewhere by the time that a command comes again.
        if (fact.type === "command" && (await isDelivered(tx, delivery))) continue;
        // A repository's routes start with its id, which outlasts the name in the fact.
        const placed = { ...fact, fromRepo: Number.parseInt(route, 10) || undefined };
        const known = await plansOn(tx, [route, ...also]);
        for (const plan of known.length === 0 && mayStart ? [route] : known) {
          await addFact(tx, plan, placed, delivery);
          touched.add(plan);
        }
      }
    });
    touched.forEach((plan) => this.#onStored(plan));
  }
}
