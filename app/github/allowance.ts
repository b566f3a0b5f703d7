import type { Cost } from "./cost.ts";

/**
 * GitHub's secondary limits, over spans of write gaps, so that they shrink with the gap. The gap
 * itself keeps content under 80 a minute. REST's points are counted for all endpoints together,
 * which also bounds the processor time that GitHub limits.
 */
const WINDOWS = {
  core: { limit: 900, span: 60, step: 5 },
  graphql: { limit: 2000, span: 60, step: 5 },
  content: { limit: 500, span: 3600, step: 60 },
};
type WindowName = keyof typeof WINDOWS;
const WRITE_POINTS = 5;

/** A request reaches GitHub at most this many gaps after its turn, and is counted until then. */
export const LATE_GAPS = 5;

const PRIMARY_SPAN_MS = 3_600_000;
/** Left unspent of a primary budget, for requests whose answers have not come yet. */
const PRIMARY_MARGIN = 0.02;

/** Spare requests go freely up to one share of a limit, then trickle, and leave the rest to work. */
const SPARE = { freeShare: 0.5, trickleRate: 0.3, lastShare: 0.8 };

/** Work leaves this share of the content limit to spare writes, spread over its span, so that they never stop. */
const KEPT_SHARE = 0.04;

/** A primary budget, as GitHub's answers report it. */
export interface Budget {
  limit: number;
  remaining: number;
  resetAt: number;
}

/** What GitHub has said. Two accounts of it can be merged in either order. */
export interface Heard {
  heldUntil: number;
  budgets: Partial<Record<Cost["api"], Budget>>;
}

/** What an installation has used of its limits. It is stored as JSON. */
export interface Used extends Heard {
  nextWriteAt: number;
  /** Oldest first. */
  windows: Partial<Record<WindowName, Spending[]>>;
  /** When each limit was last drawn on by a spare request. */
  spareAt: Record<string, number>;
}

type Spending = [until: number, amount: number];

export const NOTHING_USED: Used = {
  heldUntil: 0,
  budgets: {},
  nextWriteAt: 0,
  windows: {},
  spareAt: {},
};

export interface Demand extends Cost {
  /** No work waits for it. */
  spare: boolean;
}

interface Meter {
  name: string;
  limit: number;
  spanMs: number;
  spendings: readonly Spending[];
  amount: number;
}

export function budgetIn(headers: Record<string, unknown>): Budget | undefined {
  const [limit = NaN, remaining = NaN, reset = NaN] = ["limit", "remaining", "reset"].map((name) =>
    Number(headers[`x-ratelimit-${name}`]),
  );
  return limit > 0 && remaining + reset >= 0
    ? { limit, remaining, resetAt: reset * 1000 }
    : undefined;
}

export function withHeard<Known extends Heard>(known: Known, heard: Heard): Known {
  const budgets = { ...known.budgets };
  for (const api of ["core", "graphql"] as const)
    budgets[api] = [budgets[api], heard.budgets[api]]
      .filter((budget) => budget !== undefined)
      .toSorted((a, b) => b.resetAt - a.resetAt || a.remaining - b.remaining)[0];
  return { ...known, budgets, heldUntil: Math.max(known.heldUntil, heard.heldUntil) };
}

/** The earliest time at which a request fits every limit, if nothing else is sent first. */
export function allowedAt(used: Used, demand: Demand, gapMs: number): number {
  const times = metersOf(used, demand, gapMs).map((meter) => {
    const isContent = meter.name === "content";
    if (!demand.spare) return fitsAt(meter, isContent ? 1 - KEPT_SHARE : 1);
    const dropAt = (rate: number, share: number): number =>
      Math.max(
        (used.spareAt[meter.name] ?? 0) + (meter.spanMs / (meter.limit * rate)) * meter.amount,
        fitsAt(meter, share),
      );
    return Math.min(
      fitsAt(meter, SPARE.freeShare),
      dropAt(SPARE.trickleRate, SPARE.lastShare),
      isContent ? dropAt(KEPT_SHARE, 1) : Infinity,
    );
  });
  return Math.max(used.heldUntil, demand.writes ? used.nextWriteAt : 0, ...times);
}

export function withSent(used: Used, demand: Demand, gapMs: number, now: number): Used {
  const windows = { ...used.windows };
  for (const [name, amount] of chargesOf(demand, gapMs)) {
    const { span, step } = WINDOWS[name];
    const until = Math.ceil((now / gapMs + span + LATE_GAPS) / step) * step * gapMs;
    const spendings = new Map(windows[name]?.filter(([ends]) => ends > now));
    spendings.set(until, (spendings.get(until) ?? 0) + amount);
    windows[name] = [...spendings].toSorted(([a], [b]) => a - b);
  }
  const spareAt = { ...used.spareAt };
  if (demand.spare) for (const { name } of metersOf(used, demand, gapMs)) spareAt[name] = now;
  return { ...used, windows, spareAt, nextWriteAt: demand.writes ? now + gapMs : used.nextWriteAt };
}

function chargesOf({ api, writes, content }: Cost, gapMs: number): [WindowName, number][] {
  if (gapMs === 0) return [];
  const points: [WindowName, number] = [api, writes ? WRITE_POINTS : 1];
  return content ? [points, ["content", 1]] : [points];
}

function metersOf(used: Used, cost: Cost, gapMs: number): Meter[] {
  const meters = chargesOf(cost, gapMs).map(([name, amount]): Meter => {
    const { limit, span } = WINDOWS[name];
    return { name, limit, spanMs: span * gapMs, spendings: used.windows[name] ?? [], amount };
  });
  const budget = used.budgets[cost.api];
  if (!budget) return meters;
  const { limit, remaining, resetAt } = budget;
  return meters.concat({
    name: `${cost.api}-budget`,
    limit: limit * (1 - PRIMARY_MARGIN),
    spanMs: PRIMARY_SPAN_MS,
    spendings: [[resetAt, limit - remaining]],
    amount: 1,
  });
}

/** When enough has aged out for the request to fit within a share of the limit. */
function fitsAt({ limit, spendings, amount }: Meter, share: number): number {
  let room = limit * share - amount;
  return spendings.findLast(([, spent]) => (room -= spent) < 0)?.[0] ?? 0;
}
