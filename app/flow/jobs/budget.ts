import type { Settings } from "../../../contracts/settings.ts";
import { delayMessage } from "../../views/messages.ts";
import { park } from "../conversation/park.ts";
import type { Usage } from "../effect.ts";
import { itemsOf, repoOf } from "../lookup.ts";
import type { ActiveJob, Item, Plan } from "../plan.ts";
import type { Failure } from "../stop.ts";
import { Turn } from "../turn.ts";

export const RESOURCES = ["usd", "minutes"] as const;
export type Resource = (typeof RESOURCES)[number];
export type Amounts = Record<Resource, number>;

/** What a job may use. It counts against every cap until the job's real use is known. */
export interface Reservation extends Amounts {
  /** Of these, a cap left it less than a job's usual limit. */
  cut: Resource[];
}

export const DAY_MS = 24 * 3_600_000;

/** With a first wait of a minute, about four hours. */
const MAX_OUTAGES = 8;
const LONGEST_OUTAGE_MS = 7 * DAY_MS;

export function amounts(of: (resource: Resource) => number): Amounts {
  return { usd: of("usd"), minutes: of("minutes") };
}

export function dayOf(time: number): number {
  return Math.floor(time / DAY_MS);
}

function allowance(plan: Plan): Amounts {
  const { limits } = repoOf(plan, plan.request).settings;
  return amounts((resource) => limits[`${resource}_per_plan`]);
}

export function capOf(plan: Plan): Amounts {
  return amounts((resource) => allowance(plan)[resource] + plan.raised[resource]);
}

/** The cap on tokens shrinks with the dollars, or a smaller reservation would make them cheaper. */
export function limitsWithin(
  limits: Settings["limits"],
  { usd, minutes }: Amounts,
): Settings["limits"] {
  const tokens = Math.ceil((limits.unpriced_tokens_per_job * usd) / limits.usd_per_job);
  return { ...limits, usd_per_job: usd, job_minutes: minutes, unpriced_tokens_per_job: tokens };
}

/** A probe runs no model, and its plan cannot end without it. Upkeep belongs to no request. */
export function isCapped({ kind }: Item): boolean {
  return kind !== "probe" && kind !== "upkeep";
}

/** Stops an item if its plan's settled use has reached a cap. Returns whether it did. */
export function parkIfSpent(turn: Turn, item: Item): boolean {
  const cap = capOf(turn.plan);
  const resource = RESOURCES.find((one) => isCapped(item) && turn.plan.spent[one] >= cap[one]);
  if (resource) park(turn, item, { cause: "plan-budget", resource, cap: cap[resource] });
  return resource !== undefined;
}

/** A run that leaves no account of itself may have spent all that it could. */
export function charge(
  { spent }: Plan,
  reserved: Amounts | undefined,
  { usd, minutes }: Usage,
): void {
  spent.usd += usd ?? reserved?.usd ?? 0;
  // The workflow's own steps may outlast the job's limit, and no cap may be passed for them.
  spent.minutes += Math.min(minutes ?? Infinity, Math.ceil(reserved?.minutes ?? 0) + 1);
}

/** Raises the caps that have stopped a plan: to `wanted`, or else by the settings' amount once more. */
export function raiseCaps(plan: Plan, wanted: Partial<Amounts>): void {
  for (const { stop } of itemsOf(plan)) {
    if (stop?.cause !== "plan-budget") continue;
    const { resource } = stop;
    const cap = capOf(plan)[resource];
    if (cap > stop.cap) continue;
    plan.raised[resource] +=
      (wanted[resource] ?? Math.max(cap, plan.spent[resource]) + allowance(plan)[resource]) - cap;
  }
}

/** Deals with a job that ended for no fault of its own. Returns whether it did, so that the job need only be run again. */
export function excuse(
  turn: Turn,
  item: Item,
  { reserved }: ActiveJob,
  failure: Failure | undefined,
): boolean {
  const { plan } = turn;
  if (failure?.cause === "provider") return waitOutOutage(turn, item, failure.retry_at);
  if (!failure) plan.outages = 0;
  const resource =
    failure?.cause === "spend-limit"
      ? "usd"
      : failure?.cause === "time-limit"
        ? "minutes"
        : undefined;
  // The next job meets that cap, unless it has been raised or the day has ended since.
  return resource !== undefined && reserved?.cut.includes(resource) === true;
}

export function noteDayCapped(turn: Turn, resource: Resource): void {
  const { plan, now } = turn;
  const day = dayOf(now);
  plan.delay = { until: (day + 1) * DAY_MS, cause: resource };
  if (plan.toldOfDay === day || plan.upkeep) return;
  plan.toldOfDay = day;
  turn.send(plan.request.repo, "comment", {
    number: plan.request.number,
    body: delayMessage(plan, plan.delay),
  });
}

function waitOutOutage(turn: Turn, { repo }: Item, retryAt = 0): boolean {
  const { plan, now, timing } = turn;
  // Jobs that run side by side meet the same outage.
  if (plan.delay) return true;
  if (plan.outages >= MAX_OUTAGES) {
    plan.outages = 0;
    return false;
  }
  const wait = Math.min(
    Math.max(retryAt - now, timing.outageMs * 2 ** plan.outages),
    LONGEST_OUTAGE_MS,
  );
  plan.outages += 1;
  plan.delay = { until: now + wait, cause: "provider", repo };
  return true;
}
