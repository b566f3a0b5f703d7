import { DEFAULT_PLAN_DAYS } from "../../../contracts/settings.ts";
import { count } from "../../../contracts/text.ts";
import { reminderMessage, waitsOf } from "../../views/overdue.ts";
import { awaitedFromPeople, planState } from "../../views/states.ts";
import { park } from "../conversation/park.ts";
import { DAY_MS } from "../jobs/budget.ts";
import { itemsOf, worksOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import { dormancyOf } from "../reach/sites.ts";
import type { Turn } from "../turn.ts";
import { recordRule } from "./rules.ts";

/** A stopwatch that runs only while a plan waits for nobody's decision. */
export interface Age {
  /** What it read at `since`. */
  workedMs: number;
  /** When it was last started or stopped. */
  since: number;
  waitsForPerson: boolean;
  reminded?: boolean;
}

/** When the plan's age next calls for something. The sweep wakes it then, so that it needs no timer. */
export function dueAt(plan: Plan): number | undefined {
  const { age } = plan;
  if (!age) return undefined;
  const end = age.since + daysAllowed(plan) * DAY_MS;
  if (!age.waitsForPerson) return end - age.workedMs;
  return age.reminded || dormancyOf(plan).length > 0 ? undefined : end;
}

export function watchAge(turn: Turn): void {
  const { plan, now } = turn;
  if (plan.end || plan.guest) return;
  const { planning, request } = plan;
  if (planning.stop?.cause === "overdue" && hasCaughtUp(plan)) planning.stop = undefined;
  const age = clock(plan, now);
  if (now < (dueAt(plan) ?? Infinity)) return;

  const days = daysAllowed(plan);
  const span = count(days, "day");
  const waitsFor = waitsOf(plan);
  if (age.waitsForPerson) {
    age.reminded = true;
    recordRule(turn, `sent a reminder after ${span}`, waitsFor.join("; "));
    const body = reminderMessage(plan, span);
    return turn.send(request.repo, "comment", { number: request.number, body });
  }
  recordRule(turn, `stopped the plan after ${span} at work`, waitsFor.join("; "));
  park(turn, planning, { cause: "overdue", days, waitsFor });
  Object.assign(age, { workedMs: 0, since: now });
  clock(plan, now);
}

function clock(plan: Plan, now: number): Age {
  const waitsForPerson = isWithPerson(plan);
  const age = (plan.age ??= { workedMs: 0, since: now, waitsForPerson });
  if (age.waitsForPerson === waitsForPerson) return age;
  if (waitsForPerson) age.workedMs += now - age.since;
  return Object.assign(age, { since: now, waitsForPerson });
}

function isWithPerson(plan: Plan): boolean {
  return (
    ["needs-you", "paused", "ready"].includes(planState(plan)) ||
    (worksOf(plan).some((work) => awaitedFromPeople(work).length > 0) &&
      itemsOf(plan).every(({ job }) => !job))
  );
}

/** The stop holds back only the planner, so the rest may yet finish. */
function hasCaughtUp(plan: Plan): boolean {
  return planState({ ...plan, planning: { ...plan.planning, stop: undefined } }) === "ready";
}

function daysAllowed({ repos, request }: Plan): number {
  return repos[request.repo]?.settings.limits.plan_days ?? DEFAULT_PLAN_DAYS;
}
