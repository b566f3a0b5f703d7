import pLimit, { type LimitFunction } from "p-limit";
import type { Logger } from "probot";
import { decide } from "../flow/decide.ts";
import type { Effect } from "../flow/effect.ts";
import type { Plan } from "../flow/plan.ts";
import { routesOf } from "../flow/routes.ts";
import type { Timing } from "../flow/turn.ts";
import { isTransient } from "../github/errors.ts";
import { addEffects, type StoredEffect } from "../store/effects.ts";
import { markDecided, plansWithUndecidedFacts, undecidedFacts } from "../store/facts.ts";
import type { Peers } from "../store/peers.ts";
import { loadPlan, savePlan, saveRoutes } from "../store/plans.ts";
import type { Activity } from "./activity.ts";
import { admitFact } from "./admit-fact.ts";
import type { Services } from "./context.ts";
import { Journal } from "./journal.ts";
import { shareSlots } from "./share-slots.ts";
import type { Vetting } from "./vetting.ts";

/** How many retry intervals a plan's facts wait after GitHub or the store has failed. */
const SETBACK_FACTOR = 10;
/** With this many plans in hand, a replica offers further ones to the others. */
const HANDFUL = 16;
/** Each plan being decided is in memory, and thousands may wake together. No repository waits for another. */
const AT_ONCE_IN_REPO = 3;

interface Parts {
  services: Services;
  vetting: Vetting;
  peers: Peers;
  activity: Activity;
  log: Logger;
  timing: Timing;
  retryMs: number;
  onDecided: (plan: Plan, effects: readonly StoredEffect[]) => void;
}

/** Feeds each plan its stored facts, in order, and stores what flow makes of them. */
export class Decider {
  readonly #parts: Parts;
  /** The plans being decided now, and whether more facts have come for them meanwhile. */
  readonly #active = new Map<string, boolean>();

  readonly #lanes = new Map<number, LimitFunction>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Wakes every plan that has facts waiting. */
  async resume(): Promise<void> {
    for (const key of await plansWithUndecidedFacts(this.#parts.services.db)) this.take(key);
  }

  wake(key: string): void {
    const {
      activity,
      peers: { queue },
    } = this.#parts;
    if (queue && this.#active.size >= HANDFUL && !this.#active.has(key))
      activity.start(() => queue.send({ task: "decide", key }, 0));
    else this.take(key);
  }

  take(key: string): void {
    const idle = !this.#active.has(key);
    this.#active.set(key, true);
    if (idle) this.#parts.activity.start(() => this.#drain(key));
  }

  async #drain(key: string): Promise<void> {
    const { services, peers, activity, retryMs } = this.#parts;
    try {
      for (;;) {
        const owned = await this.#laneOf(key)(async () => {
          await services.inbox.lull();
          this.#active.set(key, false);
          return peers.alone(`plan ${key}`, () => this.#decide(key));
        });
        // A replica that found the plan locked has left its facts to this one.
        const more = owned && (await undecidedFacts(services.db, key)).length > 0;
        if (!more && !this.#active.get(key)) break;
      }
      this.#active.delete(key);
    } catch (error) {
      activity.start(() => this.#drain(key), Date.now() + retryMs * SETBACK_FACTOR);
      if (!isTransient(error)) throw error;
    }
  }

  #laneOf(key: string): LimitFunction {
    const repo = Number.parseInt(key, 10);
    const lane = this.#lanes.get(repo) ?? pLimit(AT_ONCE_IN_REPO);
    this.#lanes.set(repo, lane);
    return lane;
  }

  async #decide(key: string): Promise<void> {
    const { services, peers, timing, log, onDecided } = this.#parts;
    const facts = await undecidedFacts(services.db, key);
    if (facts.length === 0) return;
    const before = await loadPlan(services.db, key);
    let plan = before;
    const effects: Effect[] = [];
    const journal = new Journal();
    const news = await this.#parts.vetting.newsFor(key, before);
    for (const { id, fact: arrived } of news ? [{ id: 0, fact: news }, ...facts] : facts) {
      const fact = await admitFact(services, log, plan, arrived, (why) =>
        journal.ignored(arrived, why),
      );
      if (!fact) continue;
      try {
        const decision = decide(plan, fact, Date.now(), timing);
        const earlier = plan;
        plan = decision.plan;
        effects.push(...decision.effects);
        journal.decided(fact, earlier, decision);
      } catch (error) {
        // The same fact would fail again, and hold up every fact behind it.
        log.error({ err: error, plan: key, fact: id }, "A fact could not be decided");
      }
    }
    if (!plan || plan === before)
      return services.db.transaction().execute(async (tx) => {
        await markDecided(tx, facts);
        await journal.save(tx, key, before);
      });

    const after = plan;
    const stored = effects.map((effect) => ({
      plan: key,
      effect,
      attempts: 0,
      due: effect.notBefore ?? Date.now(),
    }));
    const granted = await services.db.transaction().execute(async (tx) => {
      await markDecided(tx, facts);
      await savePlan(tx, key, after);
      await journal.save(tx, key, after);
      await addEffects(tx, stored);
      if (!before || String(routesOf(before)) !== String(routesOf(after)))
        await saveRoutes(tx, key, routesOf(after));
      return shareSlots(tx, peers, key, before, after);
    });
    onDecided(after, stored);
    granted.forEach((other) => this.wake(other));
  }
}
