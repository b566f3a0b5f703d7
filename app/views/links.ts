import type { Item, Plan } from "../flow/plan.ts";
import { inline } from "./markdown.ts";

/** A reference that GitHub turns into a link, as written on a page of the repository `from`. */
export function reference(repo: string, number: number, from: string): string {
  return `${repo === from ? "" : repo}#${number}`;
}

/** How an item is named on the request. */
export function nameOf({ request }: Plan, item: Item): string {
  if (item.kind === "planning" || item.kind === "upkeep") return item.kind;
  if (item.kind === "plan-pull" && item.guest) return "this pull request";
  if (item.kind === "neighbour") return `the survey of ${item.repo}`;
  if (item.kind === "probe") return `the probe “${inline(item.text)}”`;
  const number = item.pull?.number ?? (item.kind === "child" ? item.issue?.number : undefined);
  const link = number ? ` (${reference(item.repo, number, request.repo)})` : "";
  return `${item.kind === "child" ? `“${inline(item.title)}”` : "the plan PR"}${link}`;
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(2)}`;
}
