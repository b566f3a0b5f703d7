import { queuedConcerns } from "./building/concerns.ts";
import type { Effect, EffectInput, EffectType } from "./effect.ts";
import { currentReview, isPaused, isWork, itemsOf } from "./lookup.ts";
import type { Item, Plan } from "./plan.ts";
import { isReplanning } from "./planning/planning.ts";

type Condition<Type extends EffectType> = (
  plan: Plan,
  item: Item,
  input: EffectInput<Type>,
) => boolean;

const isOpen = (_plan: Plan, item: Item): boolean => !isWork(item) || !item.end;

/** Writes that must still be right at the moment when they are sent. */
const conditions: { [Type in EffectType]?: Condition<Type> } = {
  dispatch: (plan, item, { job }) =>
    !plan.closed && !isPaused(plan, item) && item.job?.id === job.id,
  land: (plan, item) =>
    !plan.closed &&
    !isReplanning(plan) &&
    isWork(item) &&
    !item.end &&
    !(item.kind === "child" && item.closed) &&
    !isPaused(plan, item) &&
    currentReview(item) !== undefined &&
    !item.pull?.discussionStale &&
    queuedConcerns(item).length === 0,
  steer: (_plan, item, { job }) => item.job?.id === job,
  commit: isOpen,
  publish: isOpen,
  "open-pull": isOpen,
  "file-issue": isOpen,
};

export function isConditional({ type }: Effect): boolean {
  return type in conditions;
}

export function isStillWanted(plan: Plan, effect: Effect): boolean {
  const item = itemsOf(plan).find(({ id }) => id === effect.item);
  const condition = conditions[effect.type] as Condition<EffectType> | undefined;
  return (
    effect.id in plan.pending &&
    item !== undefined &&
    (condition?.(plan, item, effect.input) ?? true)
  );
}
