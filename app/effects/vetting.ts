import { LRUCache } from "lru-cache";
import { jobIdOf, WORKFLOW_FILE } from "../../contracts/job.ts";
import type { Effect } from "../flow/effect.ts";
import type { FactOf } from "../flow/fact.ts";
import { itemsOf } from "../flow/lookup.ts";
import type { Item, Plan } from "../flow/plan.ts";
import { currentName, lossOf, type Whereabouts } from "../flow/reach/sites.ts";
import { partsOf } from "../flow/turn.ts";
import { byId } from "../github/by-id.ts";
import type { RepoClient } from "../github/client.ts";
import { isAcknowledged } from "../github/comments.ts";
import { ignoring } from "../github/errors.ts";
import { listed, type ListedComment } from "../github/listings.ts";
import { keyIn } from "../github/markers.ts";
import { isDelivered } from "../store/facts.ts";
import { hasJob } from "../store/jobs.ts";
import { loadPlan } from "../store/plans.ts";
import { STATUS_HEADING } from "../views/status.ts";
import { commandDelivery } from "../webhooks/people.ts";
import type { Services } from "./context.ts";
import { addressingFor, whereaboutsOf } from "./reach.ts";

type Finding = FactOf<"overtaken"> & { planId: string };

/** What cannot be read is no evidence, and the plan's next effect will say why it cannot. */
const unreadable = ignoring(403, 404, 410, 422);

/** A plan that has dropped out is compared again, which costs a few requests and nothing else. */
const PLANS_KEPT = 50_000;

/** Compares each stored plan with GitHub, once, before this process decides or does anything for it. */
export class Vetting {
  readonly #services: Services;
  readonly #findings = new LRUCache<string, Promise<Finding | undefined>>({ max: PLANS_KEPT });

  constructor(services: Services) {
    this.#services = services;
  }

  /** The fact that a plan must be told before any other, if it is behind and does not know it yet. */
  async newsFor(key: string, plan: Plan | undefined): Promise<Finding | undefined> {
    const finding =
      this.#findings.get(key) ??
      this.#vet(key, plan).catch((error: unknown) => {
        this.#findings.delete(key);
        throw error;
      });
    this.#findings.set(key, finding);
    const found = await finding;
    return found && plan?.id === found.planId && plan.serial < found.serial ? found : undefined;
  }

  async #vet(key: string, plan: Plan | undefined): Promise<Finding | undefined> {
    if (!plan || plan.end || plan.upkeep) return undefined;
    const now = await whereaboutsOf(this.#services.db, plan);
    const found = lossOf(now, plan.request.repo)
      ? undefined
      : await byId(addressingFor(now), () => compare(this.#services, key, plan, now)).catch(
          unreadable,
        );
    // A plan that is out of reach is compared when it comes back.
    if (found === undefined) this.#findings.delete(key);
    return found || undefined;
  }

  /** Whether an effect comes from a state of the plan that GitHub has left behind. */
  async forbids(key: string, plan: Plan, { id }: Effect): Promise<boolean> {
    return (
      (await this.newsFor(key, plan)) !== undefined ||
      (plan.recovery !== undefined && !(id in plan.pending))
    );
  }
}

async function compare(
  { db, github }: Services,
  key: string,
  stored: Plan,
  now: Whereabouts,
): Promise<Finding | false> {
  const { request, repos, guest } = stored;
  const reachable = Object.keys(repos).filter((repo) => !lossOf(now, repo));
  const clientIn = (repo: string): Promise<RepoClient> =>
    github.repo(now.installation, currentName(now, repo));
  const client = await clientIn(request.repo);
  const { octokit, at } = client;
  const issue = { ...at, issue_number: request.number, per_page: 100 };
  const [conversation, children, runs] = await Promise.all([
    octokit.paginate(octokit.rest.issues.listComments, issue),
    guest ? [] : octokit.paginate(octokit.rest.issues.listSubIssues, issue),
    Promise.all(reachable.map(async (slug) => jobsRunIn(await clientIn(slug)))),
  ]);
  const comments = listed.comments.parse(conversation);
  const jobs = runs.flat();

  // Read after GitHub: an id is stored before it is used, so another replica's progress is no evidence.
  const plan = (await loadPlan(db, key)) ?? stored;
  const { from, lastId } = plan.hearing;
  const serialIn = (id: string | undefined): number => {
    const parts = partsOf(id, request.number);
    return parts?.planId === plan.id ? parts.serial : 0;
  };
  const keys = [...comments, ...children].map((one) => keyIn(client, one));
  const serial = Math.max(0, ...[...keys, ...jobs].map(serialIn));
  const isUnknownRun = async ({ job }: Item): Promise<boolean> =>
    job !== undefined && jobs.includes(job.id) && !(await hasJob(db, job.id));
  const isUnknownCommand = async (comment: ListedComment): Promise<boolean> =>
    comment.created_at >= from &&
    comment.id > lastId &&
    (await isAcknowledged(client, "comment", comment)) &&
    !(await isDelivered(db, commandDelivery("comment", comment.id)));
  const isBehind =
    serial > plan.serial ||
    comments.some(
      (one) => one.updated_at > from && isOfUnknownPlan(client, one, request.number, plan),
    ) ||
    (
      await Promise.all([...itemsOf(plan).map(isUnknownRun), ...comments.map(isUnknownCommand)])
    ).includes(true);
  if (!isBehind) return false;
  const status = comments.findLast(
    (one) => serialIn(keyIn(client, one)) > 0 && one.body.startsWith(STATUS_HEADING),
  );
  return {
    type: "overtaken",
    planId: plan.id,
    time: Date.now(),
    serial: Math.max(serial, plan.serial + 1),
    statusId: status?.id,
  };
}

/** Whether we wrote this for a plan of the request's that the store has never held. */
export function isOfUnknownPlan(
  client: RepoClient,
  written: Pick<ListedComment, "user" | "body">,
  request: number,
  plan: Plan | undefined,
): boolean {
  const parts = partsOf(keyIn(client, written), request);
  return parts !== undefined && parts.planId !== plan?.id && !plan?.past.includes(parts.planId);
}

async function jobsRunIn({ octokit, at, login }: RepoClient): Promise<string[]> {
  const response = await octokit.rest.actions
    .listWorkflowRuns({
      ...at,
      workflow_id: WORKFLOW_FILE,
      per_page: 100,
      exclude_pull_requests: true,
    })
    .catch(unreadable);
  return (response?.data.workflow_runs ?? []).flatMap(({ actor, display_title: title }) =>
    actor?.login === login ? (jobIdOf(title) ?? []) : [],
  );
}
