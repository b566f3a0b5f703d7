import { Territory } from "../../../contracts/footprint.ts";
import { remainingPaths } from "../../../contracts/graph.ts";
import { priorityOf } from "../../../contracts/priority.ts";
import { graphOf, itemsOf, repoOf } from "../lookup.ts";
import type { Item, Plan } from "../plan.ts";
import {
  type Amounts,
  amounts,
  capOf,
  isCapped,
  type Reservation,
  type Resource,
  RESOURCES,
} from "./budget.ts";

/** A call on what an installation's plans share: a slot, a budget and, to write code, a footprint. */
export interface Claim {
  job: string;
  planId: string;
  repo: string;
  /** Once granted, what it holds. */
  reserved?: Reservation;
  footprint: string[];
  /** Until it is granted, what it asks for. */
  wish?: Wish;
  /** Stands for no job: it keeps its repository's jobs from starting while their model's provider refuses. */
  blocks?: boolean;
}

interface Wish {
  /** The limit on parallel jobs in the settings of the job's repository. */
  limit: number;
  priority: number;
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
    if (!job || (delay && !job.reserved)) return [];
    const footprint = item.kind === "child" && job.kind === "implement" ? item.footprint : [];
    // A plan's first and last jobs are the ones that a person is watching.
    const wish = job.reserved
      ? undefined
      : wishOf(plan, item, remaining.get(item.id) ?? Number.MAX_SAFE_INTEGER);
    return [{ job: job.id, planId, repo, reserved: job.reserved, footprint, wish }];
  });
  return [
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
  ];
}

function wishOf(plan: Plan, item: Item, remaining: number): Wish {
  const { limits } = repoOf(plan, item).settings;
  const child = item.kind === "child" ? item : undefined;
  const perJob = { usd: limits.usd_per_job, minutes: limits.job_minutes };
  return {
    limit: limits.parallel_jobs,
    priority: child?.priority ?? child?.planned.priority_override?.value ?? priorityFor(plan),
    remaining,
    perJob,
    perDay: amounts((resource) => limits[`${resource}_per_day`]),
    planLeft: !isCapped(item)
      ? perJob
      : amounts((resource) => capOf(plan)[resource] - plan.spent[resource]),
  };
}

/**
 * Chooses which waiting jobs start now: the most urgent first, then the longest remaining path.
 * A footprint is taken whole or not at all, and only by a job that then runs, so none can deadlock.
 */
export function admit<Stored extends Claim>(
  claims: readonly Stored[],
  today: Amounts,
): (Stored & { reserved: Reservation })[] {
  const running: Claim[] = claims.filter(({ reserved }) => reserved);
  const blocked = claims.flatMap(({ blocks, repo }) => (blocks ? [repo] : []));
  const waiting = claims
    .flatMap((claim) =>
      claim.wish && !claim.reserved && !blocked.includes(claim.repo)
        ? [{ claim, ...claim.wish }]
        : [],
    )
    .toSorted((a, b) => a.priority - b.priority || b.remaining - a.remaining);
  const territoryOf = ({ repo, footprint }: Claim): Territory =>
    new Territory(footprint.map((path) => `${repo}/${path}`));
  const taken = waiting.length > 0 ? running.map(territoryOf) : [];
  const admitted: (Stored & { reserved: Reservation })[] = [];
  for (const { claim, ...wish } of waiting) {
    const holders = [...running, ...admitted];
    const reserved = holders.length < wish.limit && reserve(claim, wish, holders, today);
    if (!reserved) continue;
    const territory = territoryOf(claim);
    if (taken.every((other) => other.sharedWith(territory).length === 0))
      admitted.push({ ...claim, reserved });
    // Also when it must wait, or smaller jobs behind it could keep its paths busy for ever.
    taken.push(territory);
  }
  return admitted;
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
