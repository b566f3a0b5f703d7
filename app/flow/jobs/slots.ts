import { Territory } from "../../../contracts/footprint.ts";
import { remainingPaths } from "../../../contracts/graph.ts";
import { priorityOf } from "../../../contracts/priority.ts";
import { graphOf, itemsOf, repoOf } from "../lookup.ts";
import type { Item, Plan } from "../plan.ts";
import { claimsWithinReach } from "../reach/sites.ts";
import {
  type Amounts,
  amounts,
  capOf,
  isCapped,
  type Reservation,
  type Resource,
  RESOURCES,
} from "./budget.ts";

/** For the steward and the recognizer: after every level that a person can set. */
const SPARE_PRIORITY = 5;

/** A call on what an installation's plans share: a slot, a budget and, to write code, a footprint. */
export interface Claim {
  job: string;
  planId: string;
  repo: string;
  /** Once granted, what it holds. */
  reserved?: Reservation;
  footprint: string[];
  /** The limit on parallel jobs in the settings of the job's repository. */
  limit?: number;
  /** Until it is granted, what it asks for. */
  wish?: Wish;
  /** Stands for no job: it keeps its repository's jobs from starting while their model's provider refuses. */
  blocks?: boolean;
}

interface Wish {
  priority: number;
  /** It takes existing work nearer its end, and starts nothing new. */
  finishes: boolean;
  /** When its plan began. */
  since: number;
  /** The work, in points, that waits on this job. */
  remaining: number;
  perJob: Amounts;
  perDay: Amounts;
  /** The plan's cap, less its settled use. */
  planLeft: Amounts;
}

export function priorityFor({ priority, request }: Plan): number {
  return priority ?? priorityOf(request.labels);
}

export function claimsOf(plan: Plan): Claim[] {
  const { id: planId, delay } = plan;
  const points = new Map(
    plan.children.map((child) => [child.id, child.end ? 0 : child.planned.points]),
  );
  const remaining = remainingPaths(graphOf(plan.children), (id) => points.get(id) ?? 0);
  const active = itemsOf(plan).flatMap((item): Claim[] => {
    const { job, repo } = item;
    if (!job || plan.recovery?.parked || (delay && !job.reserved)) return [];
    const footprint = item.kind === "child" && job.kind === "implement" ? item.footprint : [];
    // A plan's first and last jobs are the ones that a person is watching.
    const wish = job.reserved
      ? undefined
      : wishOf(plan, item, remaining.get(item.id) ?? Number.MAX_SAFE_INTEGER);
    const limit = repoOf(plan, item).settings.limits.parallel_jobs;
    return [{ job: job.id, planId, repo, reserved: job.reserved, footprint, limit, wish }];
  });
  return claimsWithinReach<Claim>(plan, [
    ...active,
    ...plan.dropped.map(({ id, repo, reserved }) => ({
      job: id,
      planId,
      repo,
      reserved,
      footprint: [],
    })),
    ...(delay?.repo && !plan.end
      ? [{ job: `outage-${planId}`, planId, repo: delay.repo, footprint: [], blocks: true }]
      : []),
  ]);
}

function wishOf(plan: Plan, item: Item, remaining: number): Wish {
  const { limits } = repoOf(plan, item).settings;
  const child = item.kind === "child" ? item : undefined;
  const isSpare = item.kind === "upkeep" && item.job?.kind !== "checkup";
  const perJob = { usd: limits.usd_per_job, minutes: limits.job_minutes };
  return {
    priority: isSpare
      ? SPARE_PRIORITY
      : (child?.priority ?? child?.planned.priority_override?.value ?? priorityFor(plan)),
    finishes: !startsWork(item),
    since: plan.since ?? 0,
    remaining,
    perJob,
    perDay: amounts((resource) => limits[`${resource}_per_day`]),
    planLeft: !isCapped(item)
      ? perJob
      : amounts((resource) => capOf(plan)[resource] - plan.spent[resource]),
  };
}

function startsWork(item: Item): boolean {
  const kind = item.job?.kind;
  if (kind === "implement") return item.kind === "child" && !item.revision;
  return kind === "spec" || kind === "plan" || kind === "survey";
}

/**
 * Chooses which waiting jobs start now.
 * A footprint is taken whole or not at all, and only by a job that then runs, so none can deadlock.
 */
export function admit<Stored extends Claim>(
  claims: readonly Stored[],
  today: Amounts,
): (Stored & { reserved: Reservation })[] {
  const holders: Claim[] = claims.filter(({ reserved }) => reserved);
  const blocked = claims.flatMap(({ blocks, repo }) => (blocks ? [repo] : []));
  const waiting = claims.flatMap((claim) =>
    claim.wish && !claim.reserved && !blocked.includes(claim.repo)
      ? [{ claim, ...claim.wish }]
      : [],
  );
  // A repository's lower limit counts only its own jobs, or busier ones could keep it out for ever.
  const slots = claims.reduce((most, { limit = 0 }) => Math.max(most, limit), 0);
  if (waiting.length === 0 || holders.length >= slots) return [];
  const territoryOf = ({ repo, footprint }: Claim): Territory =>
    new Territory(footprint.map((path) => `${repo}/${path}`));
  const taken = holders.map(territoryOf);
  const admitted: (Stored & { reserved: Reservation })[] = [];
  for (const { claim, ...wish } of inFairOrder(waiting, holders)) {
    if (holders.length >= slots) break;
    const inRepo = holders.filter(({ repo }) => repo === claim.repo).length;
    const reserved = inRepo < (claim.limit ?? slots) && reserve(claim, wish, holders, today);
    if (!reserved) continue;
    const territory = territoryOf(claim);
    if (taken.every((other) => other.sharedWith(territory).length === 0)) {
      admitted.push({ ...claim, reserved });
      holders.push({ ...claim, reserved });
    }
    // Also when it must wait, or smaller jobs behind it could keep its paths busy for ever.
    taken.push(territory);
  }
  return admitted;
}

/**
 * Each plan puts forward its most urgent job with the longest remaining path. Of those, the most
 * urgent goes first, then that of the plan that holds fewest slots, then one that finishes work,
 * then the oldest plan's. `holders` may grow between two jobs.
 */
function* inFairOrder<Waiting extends Wish & { claim: Claim }>(
  waiting: readonly Waiting[],
  holders: readonly Claim[],
): Generator<Waiting> {
  const queues = Map.groupBy(
    waiting.toSorted((a, b) => a.priority - b.priority || b.remaining - a.remaining),
    ({ claim }) => claim.planId,
  );
  const held = ({ claim }: Waiting): number =>
    holders.filter(({ planId }) => planId === claim.planId).length;
  const order = (a: Waiting, b: Waiting): number =>
    a.priority - b.priority ||
    held(a) - held(b) ||
    Number(b.finishes) - Number(a.finishes) ||
    a.since - b.since;
  for (let left = waiting.length; left > 0; left -= 1) {
    const next = [...queues.values()]
      .flatMap((queue) => queue.slice(0, 1))
      .reduce((best, one) => (order(one, best) < 0 ? one : best));
    queues.get(next.claim.planId)?.shift();
    yield next;
  }
}

/** A job waits for its whole limit while others may yet hand some back. Alone, it takes what is left. */
function reserve(
  { planId }: Claim,
  { perJob, perDay, planLeft }: Wish,
  holders: readonly Claim[],
  today: Amounts,
): Reservation | false {
  const reservation: Reservation = { ...perJob, cut: [] };
  for (const resource of RESOURCES) {
    const scopes: [number, readonly Claim[]][] = [
      [perDay[resource] - today[resource], holders],
      [planLeft[resource], holders.filter((holder) => holder.planId === planId)],
    ];
    for (const [left, others] of scopes) {
      const held = others.reduce((sum, { reserved }) => sum + (reserved?.[resource] ?? 0), 0);
      if (left - held >= reservation[resource]) continue;
      if (held > 0 || left <= 0) return false;
      reservation[resource] = left;
    }
    if (reservation[resource] < perJob[resource]) reservation.cut.push(resource);
  }
  return reservation;
}

/** The resource of which the day has none left for a waiting job. */
export function spentForDay({ wish, reserved }: Claim, today: Amounts): Resource | undefined {
  return RESOURCES.find(
    (resource) => wish && !reserved && today[resource] >= wish.perDay[resource],
  );
}
