import type { Effect } from "../effect.ts";
import type { Fact } from "../fact.ts";
import { itemsOf, worksOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";

/** Why the App cannot work in a repository. One that is `apart` has left the request's installation. */
export type Loss = "archived" | "suspended" | "removed" | "deleted" | "apart";

/** Where a plan's repositories are now. */
export interface Whereabouts {
  installation: number;
  /** By the names under which the plan first met them. */
  sites?: Record<string, { id: number; slug: string; loss?: Loss }>;
}

/** What waits until a repository can be reached again. */
export interface Shelf {
  effects: Effect[];
  /** Their senders' permissions could not be read. */
  facts: Fact[];
  /** The losses that the request has been told of, by repository. */
  told: string[];
}

/** The ids of a plan's repositories, by its names for them. */
export function repoIdsOf({ request, repos, dropped, sites = {} }: Plan): Record<string, number> {
  return Object.fromEntries([
    ...dropped.map(({ repo, repoId }) => [repo, repoId] as const),
    ...[sites, repos].flatMap((all) =>
      Object.entries(all).map(([name, { id }]) => [name, id] as const),
    ),
    [request.repo, request.repoId] as const,
  ]);
}

/** The plan's own name for a repository, if it knows it. */
export function nameIn(plan: Plan, repoId: number | undefined): string | undefined {
  return Object.entries(repoIdsOf(plan)).findLast(([, id]) => id === repoId)?.[0];
}

export function currentName({ sites }: Whereabouts, repo: string): string {
  return sites?.[repo]?.slug ?? repo;
}

export function lossOf({ sites }: Whereabouts, repo: string): Loss | undefined {
  return sites?.[repo]?.loss;
}

/** The repositories that a plan needs and cannot reach. It is dormant while there is one. */
export function dormancyOf(plan: Plan): { repo: string; loss: Loss }[] {
  if (plan.end) return [];
  const isNeeded = (repo: string): boolean =>
    repo === plan.request.repo ||
    worksOf(plan).some((work) => work.repo === repo && !work.end) ||
    itemsOf(plan).some((item) => item.repo === repo && item.job) ||
    (plan.shelf?.effects ?? []).some((effect) => effect.repo === repo && effect.item);
  return Object.entries(plan.sites ?? {}).flatMap(([repo, { loss }]) =>
    loss && isNeeded(repo) ? [{ repo, loss }] : [],
  );
}

/** Only the jobs that are under way within reach keep what they hold, and none starts while dormant. */
export function claimsWithinReach<Claim extends { repo: string; reserved?: unknown }>(
  plan: Plan,
  claims: readonly Claim[],
): Claim[] {
  const dormant = dormancyOf(plan).length > 0;
  return claims
    .filter(({ repo, reserved }) => !lossOf(plan, repo) && (reserved !== undefined || !dormant))
    .map((claim) => ({ ...claim, repo: currentName(plan, claim.repo) }));
}

/** The plan as it would be with all of its repositories out of reach. */
export function withoutClaims(plan: Plan): Plan {
  const sites = Object.entries(repoIdsOf(plan)).map(
    ([slug, id]) => [slug, { id, slug, loss: "removed" }] as const,
  );
  return { ...plan, sites: Object.fromEntries(sites) };
}
