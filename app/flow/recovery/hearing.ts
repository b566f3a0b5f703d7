import type { FactOf } from "../fact.ts";
import type { Hearing, Plan } from "../plan.ts";

/** A label's webhook has no time of its own, only that of the last change when it was sent. */
const SAME_LABEL_MS = 60_000;
const LABELS_KEPT = 20;

type Told = FactOf<"labelled" | "command">;

/** Whether a label or a command belongs to what has been dealt with already. */
export function isSpent({ hearing, recovery, end }: Plan, fact: Told): boolean {
  if (recovery && fact.swept && fact.saidAt < hearing.from) return true;
  if (fact.type === "command") return false;
  return twinOf(hearing, fact) >= 0 || (end !== "unstarted" && fact.saidAt < hearing.lastAt);
}

export function noteHeard({ hearing }: Plan, fact: Told): void {
  const { by, saidAt, swept } = fact;
  if (fact.type === "command") {
    hearing.lastAt = Math.max(hearing.lastAt, saidAt);
    hearing.lastId = Math.max(hearing.lastId, fact.commentId);
    return;
  }
  const twin = twinOf(hearing, fact);
  if (twin >= 0) hearing.labels.splice(twin, 1);
  else hearing.labels = [...hearing.labels, { by, saidAt, swept }].slice(-LABELS_KEPT);
}

/** A webhook gives a label no id, so each is paired with one that the sweep has found. */
function twinOf({ labels }: Hearing, { by, saidAt, swept }: Told): number {
  return labels.findIndex(
    (other) =>
      other.by === by &&
      !other.swept !== !swept &&
      Math.abs(other.saidAt - saidAt) <= SAME_LABEL_MS,
  );
}
