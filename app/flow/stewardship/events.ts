import type { Event } from "../../../contracts/stewardship.ts";
import { clip } from "../../../contracts/text.ts";
import { DAY_MS } from "../jobs/budget.ts";
import type { Desk, Keeper, Logged } from "./desk.ts";

/** Counted apart, so that plans that go well do not push the evidence out. */
const KEPT = { troubles: 80, others: 40, days: 30 };

export function logEvent(desk: Desk, now: number, happened: Omit<Logged, "id" | "time">): void {
  const { kind, request, text, signature, stops } = happened;
  desk.logged += 1;
  const time = new Date(now).toISOString();
  const event = {
    id: `e${desk.logged}`,
    time,
    kind,
    request,
    text: clip(text, 600),
    signature,
    stops,
  };
  const recent = [...desk.events, event].filter(
    (one) => Date.parse(one.time) > now - KEPT.days * DAY_MS,
  );
  const kept = new Set([
    ...recent.filter(isTrouble).slice(-KEPT.troubles),
    ...recent.filter((one) => !isTrouble(one)).slice(-KEPT.others),
  ]);
  desk.events = recent.filter((one) => kept.has(one));
}

/** The events after the first `count` that were ever logged. */
export function eventsAfter({ events }: Desk, count: number): Logged[] {
  return events.filter(({ id }) => Number(id.slice(1)) > count);
}

export function isTrouble({ kind }: Pick<Event, "kind">): boolean {
  return kind === "failure" || kind === "passed-on";
}

/**
 * Trouble that a plan has had before is no news. If it were, a role that retries the work would be
 * woken by the result of its own action.
 */
export function isRepeat({ events }: Desk, event: Logged): boolean {
  const { kind, request, signature, text, stops } = event;
  const first = events.find(
    (one) =>
      one.kind === kind &&
      !one.stops === !stops &&
      one.request === request &&
      (one.signature ?? one.text) === (signature ?? text),
  );
  return first !== event;
}

/** The trouble that a role has not been woken for. */
export function newsFor(desk: Desk, role: Keeper): Logged[] {
  return eventsAfter(desk, desk.seen[role]).filter((one) => isTrouble(one) && !isRepeat(desk, one));
}
