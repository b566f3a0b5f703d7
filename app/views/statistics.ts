import { weight } from "../../contracts/lessons.ts";
import { count } from "../../contracts/text.ts";
import { type Statistics, statisticsOf } from "../flow/memory/statistics.ts";
import type { Plan } from "../flow/plan.ts";
import { dollars } from "./links.ts";
import { table } from "./markdown.ts";

const UNKNOWN = "–";

export function timeTaken({ ms }: Statistics): string {
  if (ms === undefined) return UNKNOWN;
  const minutes = Math.round(ms / 60_000);
  if (minutes < 1) return "under 1 min";
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function successRate({ successRate: rate }: Statistics): string {
  return rate === undefined ? UNKNOWN : `${Math.round(rate * 100)}%`;
}

export function findingsByWeight({ findings }: Statistics): string {
  return weight.options
    .map((name) => [findings.filter((one) => one === name).length, name] as const)
    .flatMap(([times, name]) => (times > 0 ? `${times} ${name}` : []))
    .join(", ");
}

export function rateNote({ provisional, points }: Statistics): string {
  return `of ${count(points, "point")}${provisional ? ", provisional until a person has reviewed" : ""}`;
}

export function statisticsTable(plan: Plan): string {
  const figures = statisticsOf(plan);
  const columns = {
    Time: timeTaken(figures),
    Cost: dollars(plan.spent.usd),
    Jobs: `${plan.spent.jobs}`,
    "Refer-backs": `${figures.referBacks}`,
    "People's findings": findingsByWeight(figures) || "0",
    "Success rate": `${successRate(figures)} ${rateNote(figures)}`,
  };
  return table(Object.keys(columns), [Object.values(columns)]);
}
