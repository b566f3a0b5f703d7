import type { Logger } from "probot";
import { messageOf } from "../../contracts/text.ts";
import type { Effect, EffectType } from "../flow/effect.ts";
import type { Fact } from "../flow/fact.ts";
import { required } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import { isConditional, isStillWanted } from "../flow/wanted.ts";
import { sendAs } from "../github/client.ts";
import { isTransient, limitWaitMs, Withdrawn } from "../github/errors.ts";
import type { Priority } from "../github/pacer.ts";
import {
  assumeAttempted,
  beginEffect,
  effectsDueBy,
  effectState,
  postponeEffect,
  removeEffect,
  type StoredEffect,
} from "../store/effects.ts";
import { isStoreOutage } from "../store/errors.ts";
import { addFact } from "../store/facts.ts";
import type { Peers } from "../store/peers.ts";
import { loadPlan } from "../store/plans.ts";
import { addEntries } from "../store/trail.ts";
import { writeIn } from "../views/trail/writes.ts";
import type { Activity } from "./activity.ts";
import type { Handler, Services } from "./context.ts";
import { handlers } from "./handlers.ts";
import { OutOfReach, withinReach } from "./reach.ts";
import type { Vetting } from "./vetting.ts";

/** With a first wait of a second, these ride out about three hours of GitHub being down. */
const MAX_ATTEMPTS = 28;
const MAX_BACKOFF_FACTOR = 600;
/** How many retry intervals pass before an attempt that was cut short is repeated. Its last request may still be landing. */
const CUT_SHORT_FACTOR = 3;
/** A longer wait is left to whichever replica is there when it ends. */
const OWN_TIMER_MS = 5000;

const PRIORITY: Partial<Record<EffectType, Priority>> = {
  "ensure-branch": "urgent",
  locate: "urgent",
  dispatch: "urgent",
  collect: "urgent",
  commit: "urgent",

  react: "urgent",
  steer: "urgent",
  "read-discussion": "urgent",
  "cancel-run": "urgent",
  "link-blocker": "cosmetic",
  "show-status": "cosmetic",
  "show-label": "cosmetic",
  "show-body": "cosmetic",
};

interface Parts {
  services: Services;
  vetting: Vetting;
  peers: Peers;
  activity: Activity;
  log: Logger;
  retryMs: number;
  onReported: (plan: string) => void;
}

/** Carries out stored effects, and stores how each one went as a fact for its plan. */
export class Performer {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Takes up what was left when the App last stopped. Any of it may have reached GitHub. */
  async resume(): Promise<void> {
    await assumeAttempted(this.#parts.services.db);
    await this.takeUp(this.#parts.peers.queue ? Date.now() : Number.MAX_SAFE_INTEGER);
  }

  /** Starts the effects that are due by `time`, unless a replica is at them. */
  async takeUp(time: number): Promise<void> {
    for (const { id, due } of await effectsDueBy(this.#parts.services.db, time))
      this.start(id, due);
  }

  start(id: string, due = 0): void {
    const {
      activity,
      peers: { queue },
    } = this.#parts;
    if (queue && due > Date.now() + OWN_TIMER_MS)
      activity.start(() => queue.send({ task: "perform", key: id }, due));
    else activity.start(() => this.#own(id), due);
  }

  async #own(id: string): Promise<void> {
    const { services, peers, retryMs } = this.#parts;
    let next: number | undefined;
    try {
      await peers.alone(`effect ${id}`, async () => {
        const stored = await beginEffect(services.db, id);
        next = await (stored ? this.#attempt(stored) : this.#recover(id));
      });
    } catch (error) {
      next = Date.now() + retryMs * CUT_SHORT_FACTOR;
      throw error;
    } finally {
      if (next !== undefined) this.start(id, next);
    }
  }

  /** An effect that is begun but has no owner was cut short. Returns when it is due, if ever. */
  async #recover(id: string): Promise<number | undefined> {
    const { services, retryMs } = this.#parts;
    const state = await effectState(services.db, id);
    if (!state?.begun) return state?.due;
    return this.#postpone(id, retryMs * CUT_SHORT_FACTOR);
  }

  async #postpone(id: string, ms: number): Promise<number> {
    const due = Date.now() + ms;
    await postponeEffect(this.#parts.services.db, id, due);
    return due;
  }

  /** Returns when to try again, if that is needed. */
  async #attempt(stored: StoredEffect): Promise<number | undefined> {
    const { services, log, retryMs, onReported } = this.#parts;
    const { effect, plan, attempts } = stored;
    let report: Fact;
    try {
      report = { type: "effect-done", effect: effect.id, result: await this.#perform(stored) };
    } catch (error) {
      if (isStoreOutage(error)) throw error;
      if (isTransient(error) && attempts < MAX_ATTEMPTS) {
        const backoff = retryMs * Math.min(2 ** attempts, MAX_BACKOFF_FACTOR);
        return this.#postpone(effect.id, Math.max(backoff, limitWaitMs(error, attempts) ?? 0));
      }
      if (error instanceof OutOfReach) {
        report = { type: "effect-shelved", effect, tried: attempts > 0 || effect.again === true };
      } else if (error instanceof Withdrawn) {
        report = { type: "effect-withdrawn", effect: effect.id };
      } else {
        log.warn({ err: error, effect: effect.type, plan }, "An effect failed");
        report = {
          type: "effect-failed",
          effect: effect.id,
          detail: `${effect.type}: ${messageOf(error)}`,
        };
      }
    }
    await services.db.transaction().execute(async (tx) => {
      if (!(await removeEffect(tx, effect.id))) return;
      await addFact(tx, plan, report);
      await addEntries(tx, plan, writeIn(effect, report));
    });
    onReported(plan);
    return undefined;
  }

  async #perform({ effect, plan: planKey, attempts }: StoredEffect): Promise<unknown> {
    const { services } = this.#parts;
    const current = async (): Promise<Plan> =>
      required(await loadPlan(services.db, planKey), "itself");
    const once = { key: effect.id, again: attempts > 0 || effect.again === true };
    const stored = await current();
    if (await this.#parts.vetting.forbids(planKey, stored, effect)) throw new Withdrawn();
    const stillWanted = isConditional(effect)
      ? async (): Promise<boolean> => isStillWanted(await current(), effect)
      : undefined;
    return sendAs({ priority: PRIORITY[effect.type] ?? "work", stillWanted }, () =>
      withinReach(services, stored, effect.repo, (client, plan) =>
        handlerOf(effect)(
          { ...services, planKey, plan, slug: effect.repo, client, once },
          effect.input,
        ),
      ),
    );
  }
}

function handlerOf<Type extends EffectType>({ type }: Effect<Type>): Handler<Type> {
  return handlers[type];
}
