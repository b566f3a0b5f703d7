import type { Place } from "../flow/fact.ts";
import { isWork, itemsOf, numbersOf, worksOf } from "../flow/lookup.ts";
import type { Item, Plan } from "../flow/plan.ts";
import { currentName, dormancyOf } from "../flow/reach/sites.ts";
import { hasLateChecks } from "../flow/review/checks.ts";
import { isInTriage } from "../flow/stewardship/triage-state.ts";
import type { Work } from "../flow/work-state.ts";
import { lossReason, lossRemedy } from "./dormancy.ts";
import { nameOf } from "./links.ts";
import { inline } from "./markdown.ts";
import { approvalsView } from "./messages.ts";
import { awaitedFromPeople, workState } from "./states.ts";
import { explain } from "./stops.ts";

/** Something that only a person can do. `why` and `next` are Markdown. */
export interface Need {
  /** The id of the item that waits, if it is not the whole plan. */
  item?: string;
  why: string;
  next: string;
  /** Where to do it. */
  at: Place;
}

export function needsOf(plan: Plan): Need[] {
  if (plan.end) return [];
  const at = placeOf(plan, plan.planning);
  const clearance = {
    why: "Code is held until a writer has read it.",
    next: "read each change, then comment `/approve`.",
    at,
  };
  const losses = dormancyOf(plan).map((lost) => ({
    why: `The plan is dormant, because ${lossReason(currentName(plan, lost.repo), lost.loss)}.`,
    next: `${lossRemedy(lost.loss)}.`,
    at,
  }));
  return [
    ...(plan.upkeep ? [] : losses),
    ...itemsOf(plan).flatMap((item) => stopNeed(plan, item) ?? []),
    ...(plan.clearance ? [clearance] : []),
    ...worksOf(plan).flatMap((work) => pullNeed(plan, work) ?? []),
  ];
}

/** An item's own pull request or issue, or else its plan's request. */
export function placeOf(plan: Plan, item: Item): Place {
  const own = isWork(item) ? numbersOf(item).at(-1) : plan.upkeep?.onboarding?.pull;
  const { repo, number } = own ? { repo: item.repo, number: own } : plan.request;
  return { repo: currentName(plan, repo), number };
}

function stopNeed(plan: Plan, item: Item): Need | undefined {
  if (!item.stop || isInTriage(item) || (isWork(item) && item.end)) return undefined;
  const { cause, next } = explain(item.stop);
  return {
    item: item.id,
    why: `Stopped at ${nameOf(plan, item)}: ${cause}`,
    next,
    at: placeOf(plan, next.includes("/refer-back") ? item : plan.planning),
  };
}

function pullNeed(plan: Plan, work: Work): Need | undefined {
  const awaited = awaitedFromPeople(work);
  if (awaited.length === 0 && (workState(work) !== "ready" || work.pull?.queued)) return undefined;
  const name = nameOf(plan, work).replace(/^t/, "T");
  const about = { item: work.id, at: placeOf(plan, work) };
  if (awaited.length > 0)
    return {
      ...about,
      why: `${name} waits for ${inline(awaited.join(" and "), 1000)}.`,
      next: hasLateChecks(work)
        ? "comment `/retry` to start CI again."
        : "see to that on the pull request.",
    };
  const approvals = approvalsView(plan, work);
  return {
    ...about,
    why: `${name} is reviewed and green${approvals ? `, and ${approvals}` : ""}.`,
    next: "merge it, or ask for changes with `/refer-back <text>`.",
  };
}
