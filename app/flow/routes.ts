import { itemsOf, numbersOf, repoOf, worksOf } from "./lookup.ts";
import type { Plan } from "./plan.ts";
import { repoIdsOf } from "./reach/sites.ts";

/** The names under which a webhook can find the plans that it concerns. */
export const route = {
  /** A request's route is also the key under which its plan is stored. */
  issue: (repoId: number, number: number): string => `${repoId}#${number}`,
  commit: (repoId: number, sha: string): string => `${repoId}@${sha}`,
  job: (repoId: number, id: string): string => `${repoId}:${id}`,
  run: (repoId: number, id: number): string => `${repoId}:run:${id}`,
  /** For plans that only want to know when an issue closes. */
  closing: (repoId: number, number: number): string => `${repoId}!${number}`,
  /** Also the key of the record that looks after the repository itself. */
  upkeep: (repoId: number): string => `${repoId}#0`,
  /** For changes to a repository's name, its installation, or whether it can be reached. */
  reach: (repoId: number): string => `${repoId}~`,
  repo: (repoId: number): string => `${repoId}`,
  installation: (id: number): string => `installation:${id}`,
};

export function routesOf(plan: Plan): string[] {
  const dropped = plan.dropped.flatMap(({ repoId, id, runId = 0 }) => [
    route.job(repoId, id),
    route.run(repoId, runId),
  ]);
  const reach = Object.values(repoIdsOf(plan)).map(route.reach);
  if (plan.end) return Object.keys(plan.pending).length > 0 ? [...dropped, ...reach] : dropped;
  const idOf = (item: { repo: string }): number =>
    item.repo === plan.request.repo ? plan.request.repoId : repoOf(plan, item).id;
  return [
    ...dropped,
    ...reach,
    ...ownRoutes(plan),
    ...itemsOf(plan).flatMap(({ job, repo }) =>
      job ? [route.job(idOf({ repo }), job.id), route.run(idOf({ repo }), job.runId ?? 0)] : [],
    ),
    ...worksOf(plan).flatMap((work) => [
      ...work.waitsFor.flatMap(({ number, request = number }) =>
        [number, request].map((one) => route.closing(idOf(work), one)),
      ),
      ...numbersOf(work).map((number) => route.issue(idOf(work), number)),
      ...(work.revision && !work.end ? [route.commit(idOf(work), work.revision.head)] : []),
    ]),
  ];
}

function ownRoutes({ installation, request: { repoId, number }, repos, upkeep }: Plan): string[] {
  const own = route.issue(repoId, number);
  if (!upkeep)
    return [
      own,
      route.installation(installation),
      ...[repoId, ...Object.values(repos).map(({ id }) => id)].map(route.repo),
    ];
  const { onboarding, notebook, desk } = upkeep;
  return [
    own,
    // The sweep finds a job's run through the repository's route.
    ...(onboarding || desk?.wake ? [route.repo(repoId)] : []),
    ...(onboarding?.merged || desk?.wake ? [route.installation(installation)] : []),
    ...(onboarding?.merged ? [route.issue(repoId, onboarding.pull)] : []),
    ...(notebook?.number ? [route.issue(repoId, notebook.number)] : []),
    ...(desk?.watched ?? []).map((proposal) => route.closing(repoId, proposal.number)),
  ];
}
