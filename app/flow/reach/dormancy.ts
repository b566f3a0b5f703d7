import { lossMessage, returnMessage } from "../../views/dormancy.ts";
import { recheckPrerequisites } from "../building/prerequisites.ts";
import type { FactOf } from "../fact.ts";
import { cancel } from "../integration/ending.ts";
import { recheckProbes } from "../integration/probes.ts";
import { itemsOf, worksOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import type { Turn } from "../turn.ts";
import { currentName, dormancyOf, lossOf, type Shelf, type Whereabouts } from "./sites.ts";

export function shelfOf(plan: Plan): Shelf {
  return (plan.shelf ??= { effects: [], facts: [], told: [] });
}

/** Keeps an effect that could not reach its repository. A job that never started gives up its slot. */
export function shelveEffect(turn: Turn, { effect, tried }: FactOf<"effect-shelved">): void {
  const { plan } = turn;
  const job = itemsOf(plan).find(({ id }) => id === effect.item)?.job;
  const startsJob = effect.type === "locate" || (effect.type === "dispatch" && !tried);
  if (startsJob && job?.state === "starting") {
    // Under its old id, it would keep its old grant.
    Object.assign(job, { id: turn.nextId(), state: "queued", reserved: undefined });
    delete plan.pending[effect.id];
  } else {
    shelfOf(plan).effects.push({ ...effect, again: true });
  }
}

export function noteWhereabouts(turn: Turn, now: Whereabouts): void {
  const { plan } = turn;
  const before: Whereabouts = { installation: plan.installation, sites: plan.sites };
  const homeLoss = lossOf(before, plan.request.repo);
  Object.assign(plan, now);
  for (const [name, repo] of Object.entries(plan.repos))
    repo.url = repo.url.replace(/[^/]+\/[^/]+$/, () => currentName(plan, name));
  for (const repo of Object.keys(plan.sites ?? {})) {
    if (lossOf(plan, repo) === "deleted" && !plan.upkeep) forget(turn, repo);
    else if (lossOf(before, repo) && !lossOf(plan, repo)) lookAgain(turn, repo);
  }

  const shelf = shelfOf(plan);
  turn.effects.push(...shelf.effects.filter(({ repo }) => !lossOf(plan, repo)));
  shelf.effects = shelf.effects.filter(({ repo }) => lossOf(plan, repo));
  if (plan.end || plan.upkeep || lossOf(plan, plan.request.repo)) return;

  const lost = dormancyOf(plan);
  for (const { repo, loss } of lost.filter((one) => !shelf.told.includes(one.repo)))
    say(turn, lossMessage(currentName(plan, repo), loss));
  // Nobody can write in an archived repository, so nothing can have been missed there.
  const wasDeaf = homeLoss !== undefined && homeLoss !== "archived" && plan.spent.jobs > 0;
  if (lost.length === 0 && (wasDeaf || shelf.told.length > 0)) say(turn, returnMessage());
  shelf.told = lost.map(({ repo }) => repo);
}

/** No webhook came while the repository was out of reach. */
function lookAgain(turn: Turn, repo: string): void {
  const { plan } = turn;
  for (const { job, ...item } of itemsOf(plan))
    if (item.repo === repo && job?.runId) job.endedRuns.push(job.runId);
  for (const job of plan.dropped) if (job.repo === repo) job.lookAt = 0;
  for (const work of worksOf(plan)) {
    if (work.repo === repo && work.pull && !work.end)
      Object.assign(work.pull, { stale: true, ciStale: true, discussionStale: true });
  }
  recheckPrerequisites(turn);
  recheckProbes(turn);
}

/** A plan ends with a repository in which it has work to do, and goes on without any other. */
function forget(turn: Turn, repo: string): void {
  const { plan } = turn;
  const works = worksOf(plan).filter((work) => work.repo === repo);
  const isHome = repo === plan.request.repo;
  if (!plan.end && (isHome || works.some(({ end }) => !end))) {
    if (!isHome) say(turn, lossMessage(currentName(plan, repo), "deleted"));
    plan.closed = true;
    plan.end = plan.merged ? "merged" : "cancelled";
    itemsOf(plan).forEach((item) => cancel(turn, item));
  }
  for (const neighbour of plan.neighbours.filter(
    (one) => one.repo === repo && works.length === 0,
  )) {
    Object.assign(neighbour, { job: undefined, stop: undefined, unavailable: "it was deleted" });
    delete plan.repos[repo];
  }
  plan.dropped = plan.dropped.filter((job) => job.repo !== repo);
  const shelf = shelfOf(plan);
  for (const effect of shelf.effects) if (effect.repo === repo) delete plan.pending[effect.id];
  shelf.effects = shelf.effects.filter((effect) => effect.repo !== repo);
}

function say(turn: Turn, body: string): void {
  const { repo, number } = turn.plan.request;
  turn.send(repo, "comment", { number, body });
}
