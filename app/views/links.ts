import type { Item, Plan } from "../flow/plan.ts";
import { currentName } from "../flow/reach/sites.ts";
import { inline } from "./markdown.ts";

/** A reference that GitHub turns into a link, as written on a page of the repository `from`. */
export function reference(plan: Plan, repo: string, number: number, from: string): string {
  return `${repo === from ? "" : currentName(plan, repo)}#${number}`;
}

/** How an item is named on the request. */
export function nameOf(plan: Plan, item: Item): string {
  if (item.kind === "planning" || item.kind === "upkeep" || item.kind === "triage")
    return item.kind;
  if (item.kind === "plan-pull" && item.guest) return "this pull request";
  if (item.kind === "neighbour") return `the survey of ${currentName(plan, item.repo)}`;
  if (item.kind === "probe") return `the probe “${inline(item.text)}”`;
  const number = item.pull?.number ?? (item.kind === "child" ? item.issue?.number : undefined);
  const link = number ? ` (${reference(plan, item.repo, number, plan.request.repo)})` : "";
  return `${item.kind === "child" ? `“${inline(item.title)}”` : "the plan PR"}${link}`;
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(2)}`;
}
