import type { Event } from "../../../contracts/stewardship.ts";
import { clip } from "../../../contracts/text.ts";
import { DAY_MS } from "../jobs/budget.ts";
import type { Desk, Keeper } from "./desk.ts";

/** Counted apart, so that plans that go well do not push the evidence out. */
const KEPT = { troubles: 80, others: 40, days: 30 };

export function logEvent(desk: Desk, now: number, happened: Omit<Event, "id" | "time">): Event {
  const { kind, request, text, signature } = happened;
  desk.logged += 1;
  const time = new Date(now).toISOString();
  const event = { id: `e${desk.logged}`, time, kind, request, text: clip(text, 600), signature };
  const recent = [...desk.events, event].filter((one) => Date.parse(one.time) > now - KEPT.days * DAY_MS);
  const kept = new Set([
    ...recent.filter(isTrouble).slice(-KEPT.troubles),
    ...recent.filter((one) => !isTrouble(one)).slice(-KEPT.others),
  ]);
  desk.events = recent.filter((one) => kept.has(one));
  return event;
}

/** The events after the first `count` that were ever logged. */
export function eventsAfter({ events }: Desk, count: number): Event[] {
  return events.filter(({ id }) => Number(id.slice(1)) > count);
}

export function isTrouble({ kind }: Pick<Event, "kind">): boolean {
  return kind === "failure" || kind === "stuck" || kind === "passed-on";
}

/**
 * Trouble that a plan has had before is no news. If it were, a role that retries the work would be
 * woken by the result of its own action.
 */
export function isRepeat({ events }: Desk, event: Event): boolean {
  const { kind, request, signature, text } = event;
  const first = events.find(
    (one) =>
      one.kind === kind &&
      one.request === request &&
      (one.signature ?? one.text) === (signature ?? text),
  );
  return first !== event;
}

/** The trouble that a role has not been woken for. */
export function newsFor(desk: Desk, role: Keeper): Event[] {
  return eventsAfter(desk, desk.seen[role]).filter((one) => isTrouble(one) && !isRepeat(desk, one));
}
