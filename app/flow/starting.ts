import { isNotebook } from "../views/notebook.ts";
import { planStartedBy } from "./conversation/commands.ts";
import type { Fact } from "./fact.ts";
import type { Plan } from "./plan.ts";
import { newPlan } from "./planning/request.ts";
import { isForgotten } from "./recovery/parking.ts";

/** The plan that a label or a command starts where none is under way. */
export function planAskedFor(before: Plan | undefined, fact: Fact): Plan | undefined {
  if (fact.type !== "labelled" && fact.type !== "command") return undefined;
  if (isNotebook(fact.request)) return undefined;
  const plan = fact.type === "labelled" ? newPlan(fact) : planStartedBy(fact, before);
  if (plan && isForgotten(before, fact.request)) plan.recovery = { found: [] };
  return plan;
}

/** Starting again resets no count. */
export function carryOver(before: Plan, started: Plan): void {
  const { spent, raised, dropped, past, hearing } = structuredClone(before);
  Object.assign(started, {
    spent: { ...spent, jobs: 0 },
    raised,
    dropped,
    past: [...past, before.id],
    hearing: { ...hearing, from: started.hearing.from },
  });
}

/** A record that is made only to answer somebody. */
export function recordFor(fact: Fact): Plan | undefined {
  if (fact.type === "forgotten") return { ...newPlan(fact.origin), end: "unstarted" };
  return "planId" in fact ? { ...newPlan(fact), end: "unstarted" } : undefined;
}
