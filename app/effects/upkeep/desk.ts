import type { SeenItem } from "../../../contracts/stewardship.ts";
import { route } from "../../flow/routes.ts";
import { pausedRoles } from "../../flow/stewardship/pausing.ts";
import { seenItems } from "../../flow/stewardship/seen.ts";
import { readIssue } from "../../github/issues.ts";
import { loadPlan, plansOn } from "../../store/plans.ts";
import type { Context, Handlers } from "../context.ts";
import { readRepository } from "../read-repository.ts";
import { tellUpkeep } from "./tell.ts";

const PLANS_READ = 200;
const ITEMS_SHOWN = 100;

export const deskHandlers: Handlers<"read-paused" | "read-desk" | "read-fate" | "pass-summons"> = {
  "read-paused": async ({ db, plan }) => ({
    paused: pausedRoles((await loadPlan(db, route.upkeep(plan.request.repoId)))?.upkeep),
  }),

  async "read-desk"(context) {
    const read = await readRepository(context, {});
    return "problem" in read ? read : { ...read, items: await openItems(context) };
  },

  async "read-fate"({ client }, { number }) {
    const issue = await readIssue(client, number);
    if (issue?.open) return { number, fate: "open" };
    const isTaken = issue && (issue.isPull ? issue.merged : !issue.abandoned);
    return { number, fate: isTaken ? "taken up" : "declined" };
  },

  "pass-summons": (context, { summons }) =>
    tellUpkeep(context, (site) => ({ type: "summoned", ...site, summons })),
};

/** Those of the repository's own requests, from the store alone. Plans with stopped work come first. */
async function openItems({ db, plan: { request } }: Context): Promise<SeenItem[]> {
  const own = (await plansOn(db, [route.repo(request.repoId)]))
    .filter((key) => Number.parseInt(key, 10) === request.repoId)
    .toSorted((a, b) => b.localeCompare(a, "en", { numeric: true }));
  const plans: SeenItem[][] = [];
  for (const key of own.slice(0, PLANS_READ)) {
    const plan = await loadPlan(db, key);
    if (!plan || plan.end || plan.guest || plan.upkeep) continue;
    // An outsider's words reach only the agents of their own plan, whose code is held.
    const masked = plan.outside && { title: "A request from outside" };
    plans.push(seenItems(plan).map((item) => ({ ...item, ...masked })));
  }
  const isStopped = (items: SeenItem[]): number => Number(items.some((one) => one.stopped_because));
  return plans
    .toSorted((a, b) => isStopped(b) - isStopped(a))
    .flat()
    .slice(0, ITEMS_SHOWN);
}
