import type { OpenWork } from "../../contracts/open-work.ts";
import { clip } from "../../contracts/text.ts";
import { liveChildren, required } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import { nameIn, repoIdsOf } from "../flow/reach/sites.ts";
import { route } from "../flow/routes.ts";
import type { Child } from "../flow/work-state.ts";
import { biggestFiles, newestOpenPulls } from "../github/diffs.ts";
import { loadPlan, loadPlansAt, plansOn } from "../store/plans.ts";
import type { Context } from "./context.ts";

const BODY_LIMIT = 1000;
const ITEMS_SHOWN = 60;

type Listed = Omit<OpenWork, "files">;

/** Other plans' requests and unfinished children, and people's pull requests, in one repository. */
export async function readOpenWork(context: Context, withProposals = false): Promise<OpenWork[]> {
  const { db, client, plan, slug } = context;
  const repoId = required(repoIdsOf(plan)[slug], `the repository ${slug}`);
  const listed: Listed[] = [];
  // One at a time, since a repository may have far more plans than are shown.
  for (const key of (await plansOn(db, [route.repo(plan.request.repoId)])).toSorted()) {
    if (listed.length >= ITEMS_SHOWN) break;
    const other = await loadPlan(db, key);
    if (other && mayOverlap(plan, other))
      listed.push(...listPlan(other, nameIn(other, repoId) ?? ""));
  }
  for (const { number, title, body } of await newestOpenPulls(client)) {
    const owners = await loadPlansAt(db, repoId, number);
    if (!owners.some((owner) => isBeside(plan, owner)))
      listed.push({ issue: number, pull: number, title, body, footprint: [] });
  }
  const proposed = withProposals ? await readProposals(context, repoId) : [];
  return Promise.all(
    [...listed.slice(0, ITEMS_SHOWN), ...proposed].map(async (item) => ({
      ...item,
      body: clip(item.body, BODY_LIMIT),
      files: item.pull ? await biggestFiles(client, item.pull) : [],
    })),
  );
}

/** What the stewardship roles have proposed before, whether or not it is still open. */
async function readProposals({ db }: Context, repoId: number): Promise<Listed[]> {
  const { proposals = [] } = (await loadPlan(db, route.upkeep(repoId)))?.upkeep ?? {};
  return proposals.flatMap(({ number, title, body }) =>
    number ? [{ issue: number, title, body, footprint: [] }] : [],
  );
}

/** Whether `other` is a request's plan that also works in this plan's own repository. */
function isBeside(plan: Plan, other: Plan): boolean {
  return !other.guest && !other.upkeep && nameIn(other, plan.request.repoId) !== undefined;
}

/** Of two requests made together only the later can be the duplicate. */
function mayOverlap(plan: Plan, other: Plan): boolean {
  return (
    isBeside(plan, other) &&
    other.id !== plan.id &&
    !other.merged &&
    (plan.upkeep !== undefined || other.children.length > 0 || other.request.id < plan.request.id)
  );
}

function listPlan(plan: Plan, slug: string): Listed[] {
  const { number, repo } = plan.request;
  // An outsider's words reach only the agents of their own plan, whose code is held.
  const { title, body } = plan.outside
    ? { title: "A request from outside", body: "" }
    : plan.request;
  // Its agents choose these paths, and a path can spell out anything.
  const pathsOf = ({ footprint }: Child): string[] => (plan.outside ? [] : footprint);
  const children = liveChildren(plan).filter((child) => child.repo === slug);
  const pull = plan.planPulls.find((work) => work.repo === slug && !work.end)?.pull?.number;
  return [
    ...(repo === slug
      ? [
          {
            issue: number,
            title,
            body,
            pull,
            footprint: [...new Set(children.flatMap(pathsOf))],
          },
        ]
      : []),
    ...children.flatMap((child) =>
      child.issue && !child.end
        ? [
            {
              issue: child.issue.number,
              title: plan.outside ? title : child.title,
              body: plan.outside ? body : child.body,
              pull: child.pull?.number,
              footprint: pathsOf(child),
            },
          ]
        : [],
    ),
  ];
}
