import type { Weight } from "../../../contracts/lessons.ts";
import { isFinal, liveChildren, worksOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import { findingsOf } from "./findings.ts";

const COST: Record<Weight, number> = { major: 15, minor: 5, trivial: 2 };

export interface Statistics {
  /** From the start to the end of the latest job, so it stands still while nothing else changes. */
  ms?: number;
  referBacks: number;
  points: number;
  findings: Weight[];
  /** From 0 to 1. A plan with no children has none. */
  successRate?: number;
  /** No person has reviewed it yet. */
  provisional: boolean;
}

export function statisticsOf(plan: Plan): Statistics {
  const { since, lastJobAt } = plan;
  const works = worksOf(plan);
  const points = sum(liveChildren(plan).map(({ planned }) => planned.points));
  const findings = works.flatMap(findingsOf).map(({ finding }) => finding.weight);
  const cost = sum(findings.map((weight) => COST[weight]));
  const isReviewed = works.some(
    (work) => isFinal(work) && (work.pull?.heard ?? findingsOf(work)[0]) !== undefined,
  );
  return {
    ms: since === undefined || lastJobAt === undefined ? undefined : lastJobAt - since,
    referBacks: sum(works.map(({ cycle }) => cycle)),
    points,
    findings,
    successRate: points > 0 ? Math.max(0, points - cost) / points : undefined,
    provisional: !isReviewed,
  };
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((all, one) => all + one, 0);
}
