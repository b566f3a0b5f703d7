import type { SeenItem } from "../../contracts/stewardship.ts";
import type { Entry } from "../views/trail/entry.ts";
import type { Effect, EffectInput, EffectResult, EffectType } from "./effect.ts";
import type { Item, Plan } from "./plan.ts";
import { isCosmetic } from "./show.ts";

export interface Timing {
  /** How long CI gets to appear on a commit before we take it that none will. */
  ciStartMs: number;
  /** How long a required check gets to appear before a person is told. */
  ciLateMs: number;
  /** Between two looks at a pull request whose mergeability GitHub is still working out. */
  pollMs: number;
  /** The first wait after a model's provider has refused a job without naming a time. Later ones double. */
  outageMs: number;
  /** The least time between two edits of the status comment. */
  statusMs: number;
}

/** Takes apart an id that `nextId` made, if it is of a plan for this request. */
export function partsOf(
  id: string | undefined,
  request: number,
): { planId: string; serial: number } | undefined {
  const [, number, planId = "", serial] = /^(\d+)-(\w+)-(\d+)$/.exec(id ?? "") ?? [];
  return Number(number) === request ? { planId, serial: Number(serial) } : undefined;
}

/** One decision in the making: a private copy of the plan, and the effects asked for so far. */
export class Turn {
  readonly plan: Plan;
  readonly now: number;
  readonly timing: Timing;
  readonly effects: Effect[] = [];
  /** For the audit trail: what cannot be read off the change to the plan. */
  readonly entries: Entry[] = [];
  /** The plan's items as they were before this turn's first act of an agent's. */
  seen?: SeenItem[];

  constructor(plan: Plan, now: number, timing: Timing) {
    this.plan = plan;
    this.now = now;
    this.timing = timing;
  }

  nextId(): string {
    this.plan.serial += 1;
    return `${this.plan.request.number}-${this.plan.id}-${this.plan.serial}`;
  }

  /** Asks for an effect on an item's behalf. Its result, or its failure, goes to that item. */
  ask<Type extends EffectType>(item: Item, type: Type, input: EffectInput<Type>): void {
    this.#add({ id: this.nextId(), type, repo: item.repo, item: item.id, input });
  }

  /** Like `ask`, for a rule that holds until the effect reports back. */
  askOnce<Type extends EffectType>(item: Item, type: Type, input: EffectInput<Type>): void {
    if (!this.awaits(item, type)) this.ask(item, type, input);
  }

  /** Asks for an effect that no item waits on. */
  send<Type extends EffectType>(repo: string, type: Type, input: EffectInput<Type>): void {
    this.#add({ id: this.nextId(), type, repo, input });
  }

  /** Whether an item has an effect under way: of the given types, or else of any that is not cosmetic. */
  awaits(item: Item, ...types: EffectType[]): boolean {
    return Object.values(this.plan.pending).some(
      (pending) =>
        pending.item === item.id &&
        (types.length === 0 ? !isCosmetic(pending.type) : types.includes(pending.type)),
    );
  }

  /** Whether any item has an effect of this type under way. */
  anyAwaits(type: EffectType): boolean {
    return Object.values(this.plan.pending).some((pending) => pending.type === type);
  }

  /** Whether `time` has come. If not, the plan is looked at again when it does. */
  reached(time: number): boolean {
    if (time <= this.now) return true;
    const { wakeAt = 0, request } = this.plan;
    if (wakeAt <= this.now || time < wakeAt) {
      this.plan.wakeAt = time;
      this.#add({
        id: this.nextId(),
        type: "wake",
        repo: request.repo,
        input: {},
        notBefore: time,
      });
    }
    return false;
  }

  #add(effect: Effect): void {
    this.plan.pending[effect.id] = { type: effect.type, item: effect.item };
    this.effects.push(effect);
  }
}

/** What to record when each type of effect reports back to the item that asked for it. */
export type Reports<Owner extends Item = Item> = {
  [Type in EffectType]?: (turn: Turn, item: Owner, result: EffectResult<Type>) => void;
};
