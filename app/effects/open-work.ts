import type { OpenWork } from "../../contracts/open-work.ts";
import { clip } from "../../contracts/text.ts";
import { liveChildren, numbersOf, worksOf } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import { nameIn, repoIdsOf } from "../flow/reach/sites.ts";
import { route } from "../flow/routes.ts";
import type { Child } from "../flow/work-state.ts";
import { biggestFiles, newestOpenPulls } from "../github/diffs.ts";
import { loadPlansOn } from "../store/plans.ts";
import type { Context } from "./context.ts";

const BODY_LIMIT = 1000;
const ITEMS_SHOWN = 60;

type Listed = Omit<OpenWork, "files">;

/** Other plans' requests and unfinished children, and people's pull requests, in one repository. */
export async function readOpenWork({ db, client, plan, slug }: Context): Promise<OpenWork[]> {
  const [all, pulls] = await Promise.all([
    loadPlansOn(db, route.repo(plan.request.repoId)),
    newestOpenPulls(client),
  ]);
  const plans = all.filter(({ guest, upkeep }) => !guest && !upkeep);
  const here = (one: Plan): string => nameIn(one, repoIdsOf(plan)[slug]) ?? "";
  const planned = plans.flatMap((one) =>
    worksOf(one).flatMap((work) => (work.repo === here(one) ? numbersOf(work) : [])),
  );
  // Of two requests made together only the later can be the duplicate.
  const others = plans.filter(
    (other) =>
      other.id !== plan.id &&
      !other.merged &&
      (other.children.length > 0 || other.request.id < plan.request.id),
  );
  const listed: Listed[] = [
    ...others.flatMap((other) => listPlan(other, here(other))),
    ...pulls
      .filter(({ number }) => !planned.includes(number))
      .map(({ number, title, body }) => ({
        issue: number,
        pull: number,
        title,
        body,
        footprint: [],
      })),
  ];
  return Promise.all(
    listed.slice(0, ITEMS_SHOWN).map(async (item) => ({
      ...item,
      body: clip(item.body, BODY_LIMIT),
      files: item.pull ? await biggestFiles(client, item.pull) : [],
    })),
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
