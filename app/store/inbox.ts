import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { Fact } from "../flow/fact.ts";
import { addFacts, isDelivered, type NewFact } from "./facts.ts";
import { plansByRoute } from "./plans.ts";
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

/** Webhooks that arrive this many at a time are a flood, which is over once none has for a moment. */
const FLOOD = { size: 4, quietMs: 10 };
/** So that a flood slows other work, but never stops it. */
const LONGEST_YIELD_MS = 250;

/** Stores facts from webhooks. Those that arrive together share one commit. */
export class Inbox {
  readonly #db: Db;
  readonly #onStored: (plan: string) => void;
  #batch: { arrivals: Arrival[]; stored: Promise<void> } | undefined;

  #floodUntil = 0;
  #lastInLine = Promise.resolve();

  constructor(db: Db, onStored: (plan: string) => void) {
    this.#db = db;
    this.#onStored = onStored;
  }

  store(arrival: Arrival): Promise<void> {
    this.#batch ??= { arrivals: [], stored: nextTurn().then(() => this.#commit()) };
    this.#batch.arrivals.push(arrival);

    return this.#batch.stored;
  }

  /** Lets callers through one by one, between webhooks: GitHub never sends a late one again. */
  lull(): Promise<void> {
    return (this.#lastInLine = this.#lastInLine.then(async () => {
      const latest = Date.now() + LONGEST_YIELD_MS;
      await nextTurn();
      while (Date.now() < Math.min(this.#floodUntil, latest)) await sleep(FLOOD.quietMs);
    }));
  }

  async #commit(): Promise<void> {
    const arrivals = this.#batch?.arrivals ?? [];
    this.#batch = undefined;
    if (arrivals.length >= FLOOD.size) this.#floodUntil = Date.now() + FLOOD.quietMs;
    const facts: NewFact[] = [];
    await this.#db.transaction().execute(async (tx) => {
      const plans = await plansByRoute(tx, arrivals.flatMap(routesOf));
      for (const arrival of arrivals) {
        const { delivery, route, fact, mayStart } = arrival;
        // Its route may lead elsewhere by the time that a command comes again.
        if (fact.type === "command" && (await isDelivered(tx, delivery))) continue;
        // A repository's routes start with its id, which outlasts the name in the fact.
        const placed = { ...fact, fromRepo: Number.parseInt(route, 10) || undefined };
        const known = new Set(routesOf(arrival).flatMap((one) => plans.get(one) ?? []));
        for (const plan of known.size === 0 && mayStart ? [route] : known)
          facts.push({ plan, fact: placed, delivery });
      }
      await addFacts(tx, facts);
    });
    new Set(facts.map(({ plan }) => plan)).forEach((plan) => this.#onStored(plan));
  }
}

function routesOf({ route, also = [] }: Arrival): string[] {
  return [route, ...also];
}
