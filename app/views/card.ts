import { amounts, capOf, type Amounts } from "../flow/jobs/budget.ts";
import { liveChildren } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import { needsOf, type Need } from "./needs.ts";
import { planState, type PlanState } from "./states.ts";

/** What a list shows of a plan, stored beside it so that no list has to read whole plans. */
export interface Card {
  title: string;
  /** Left out of a record that is no plan: a repository's upkeep, or an issue that only had a comment. */
  summary?: {
    state: PlanState;
    startedBy: string;
    landed: number;
    children: number;
    usd: number;
    needs: Need[];
  };
  /** Unknown until the repository's settings have been read. */
  caps?: { plan: Amounts; day: Amounts };
}

/** The list that a card is in. */
export type Listing = "needs-you" | "under-way" | "merged" | "cancelled" | "unlisted";

export function cardOf(plan: Plan): Card {
  const { request, startedBy, spent } = plan;
  if (plan.end === "unstarted" || plan.upkeep) return { title: request.title };
  const children = liveChildren(plan);
  const limits = plan.repos[request.repo]?.settings.limits;
  return {
    title: request.title,
    summary: {
      state: planState(plan),
      startedBy,
      landed: children.filter(({ end }) => end === "landed").length,
      children: children.length,
      usd: spent.usd,
      needs: needsOf(plan),
    },
    caps: limits && { plan: capOf(plan), day: amounts((one) => limits[`${one}_per_day`]) },
  };
}

export function listingOf({ summary }: Card): Listing {
  if (!summary) return "unlisted";
  if (summary.state === "merged" || summary.state === "cancelled") return summary.state;
  return summary.needs.length > 0 ? "needs-you" : "under-way";
}
