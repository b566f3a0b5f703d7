import type { Logger } from "probot";
import { messageOf } from "../../contracts/text.ts";
import type { Effect, EffectType } from "../flow/effect.ts";
import type { Fact } from "../flow/fact.ts";
import { required } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import { isConditional, isStillWanted } from "../flow/wanted.ts";
import { sendAs } from "../github/client.ts";
import { isTransient, Withdrawn } from "../github/errors.ts";
import type { Priority } from "../github/pacer.ts";
import { allEffects, postponeEffect, removeEffect, type StoredEffect } from "../store/effects.ts";
import { addFact } from "../store/facts.ts";
import { loadPlan } from "../store/plans.ts";
import type { Activity } from "./activity.ts";
import type { Handler, Services } from "./context.ts";
import { handlers } from "./handlers.ts";
import type { Vetting } from "./vetting.ts";

/** With a first wait of a second, these ride out about three hours of GitHub being down. */
const MAX_ATTEMPTS = 28;
const MAX_BACKOFF_FACTOR = 600;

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
    for (const stored of await allEffects(this.#parts.services.db)) {
      this.start({ ...stored, attempts: stored.attempts + 1 });
    }
  }

  start(stored: StoredEffect): void {
    this.#parts.activity.start(() => this.#attempt(stored), stored.due);
  }

  async #attempt(stored: StoredEffect): Promise<void> {
    const { services, log, retryMs, onReported } = this.#parts;
    const { effect, plan, attempts } = stored;
    let report: Fact;
    try {
      report = { type: "effect-done", effect: effect.id, result: await this.#perform(stored) };
    } catch (error) {
      if (isTransient(error) && attempts < MAX_ATTEMPTS) {
        const due = Date.now() + retryMs * Math.min(2 ** attempts, MAX_BACKOFF_FACTOR);
        const later = { ...stored, attempts: attempts + 1, due };
        await postponeEffect(services.db, later);
        return this.start(later);
      }
      if (error instanceof Withdrawn) {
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
      await removeEffect(tx, effect.id);
      await addFact(tx, plan, report);
    });
    onReported(plan);
  }

  async #perform({ effect, plan: planKey, attempts }: StoredEffect): Promise<unknown> {
    const { services } = this.#parts;
    const current = async (): Promise<Plan> =>
      required(await loadPlan(services.db, planKey), "itself");
    const plan = await current();
    if (await this.#parts.vetting.forbids(planKey, plan, effect)) throw new Withdrawn();
    const client = await services.github.repo(plan.installation, effect.repo);
    const context = {
      ...services,
      planKey,
      plan,
      slug: effect.repo,
      client,
      once: { key: effect.id, again: attempts > 0 },
    };
    const stillWanted = isConditional(effect)
      ? async (): Promise<boolean> => isStillWanted(await current(), effect)
      : undefined;
    return sendAs({ priority: PRIORITY[effect.type] ?? "work", stillWanted }, () =>
      handlerOf(effect)(context, effect.input),
    );
  }
}

function handlerOf<Type extends EffectType>({ type }: Effect<Type>): Handler<Type> {
  return handlers[type];
}
