import type { Event } from "../../../contracts/stewardship.ts";
import { DAY_MS } from "../jobs/budget.ts";
import type { Desk, Keeper, Logged, Wake } from "./desk.ts";
import { isTrouble, newsFor } from "./events.ts";

/** This many plans that fail alike are a burst. */
const BURST = 3;
/** Alerts wake the steward once none has come for `quietMs`, and at the latest after `longestMs`. */
const DEBOUNCE = { quietMs: 30 * 60_000, longestMs: 2 * 3_600_000 };
/** For each role, apart from those that a person asks for. */
const WAKES_IN_A_DAY = 4;

type Alarm = Pick<Wake, "role" | "cause"> & { at: number };

/** Who is to be woken next, why and when. With no news there is nobody, and so no timer. */
export function nextAlarm(desk: Desk): Alarm | undefined {
  if (desk.summons.length > 0) return { role: "steward", cause: "person", at: 0 };
  return [...recognizerAlarms(desk), ...stewardAlarms(desk)]
    .filter(({ role }) => !desk.paused[role])
    .map((alarm) => ({ ...alarm, at: Math.max(alarm.at, restsUntil(desk, alarm.role)) }))
    .toSorted((a, b) => a.at - b.at)[0];
}

export function countWake(desk: Desk, role: Keeper, now: number): void {
  desk.wakes = [...desk.wakes.filter(({ at }) => at > now - DAY_MS), { role, at: now }];
}

function restsUntil({ wakes }: Desk, role: Keeper): number {
  const earliest = wakes.filter((wake) => wake.role === role).at(-WAKES_IN_A_DAY);
  return earliest ? earliest.at + DAY_MS : 0;
}

function recognizerAlarms(desk: Desk): Alarm[] {
  const role = "recognizer";
  const news = newsFor(desk, role);
  return [
    ...(news.some((one) => isBurst(desk, news, one))
      ? [{ role, cause: "burst", at: 0 } as const]
      : []),
    ...alarmsFor(role, news, ({ kind }) => kind === "passed-on"),
  ];
}

/** A burst that the recognizer has seen counts again only when as many more plans have joined it. */
function isBurst({ events }: Desk, news: readonly Event[], { signature }: Event): boolean {
  const plansIn = (some: readonly Event[]): number =>
    new Set(some.flatMap((one) => (one.signature === signature ? [one.request] : []))).size;
  const troubles = events.filter(isTrouble);
  const known = plansIn(troubles.filter((one) => !news.includes(one)));
  return (
    signature !== undefined &&
    plansIn(troubles) >= BURST &&
    (known < BURST || plansIn(news) >= BURST)
  );
}

function stewardAlarms(desk: Desk): Alarm[] {
  const { events } = desk;
  const isOver = (event: Event): boolean =>
    events
      .slice(events.indexOf(event))
      .some(
        ({ kind, request, signature = event.signature }) =>
          request === event.request &&
          (kind === "ended" || (kind === "recovered" && signature === event.signature)),
      );
  const standing = newsFor(desk, "steward").filter((one) => !isOver(one));
  return alarmsFor("steward", standing, ({ stops }) => stops);
}

/** Urgent news is debounced, and the rest waits for a day. */
function alarmsFor(
  role: Keeper,
  news: readonly Logged[],
  isUrgent: (event: Logged) => boolean | undefined,
): Alarm[] {
  const [oldest] = news;
  if (!oldest) return [];
  const timer: Alarm = { role, cause: "timer", at: Date.parse(oldest.time) + DAY_MS };
  const alerts = news.filter(isUrgent).map(({ time }) => Date.parse(time));
  if (alerts.length === 0) return [timer];
  const at = Math.min(
    Math.max(...alerts) + DEBOUNCE.quietMs,
    Math.min(...alerts) + DEBOUNCE.longestMs,
  );
  return [timer, { role, cause: "alerts", at }];
}
