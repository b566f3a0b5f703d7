import { alteredMessage } from "../views/messages.ts";
import type { Entry } from "../views/trail/entry.ts";
import { advance } from "./advance.ts";
import type { Effect } from "./effect.ts";
import type { Fact } from "./fact.ts";
import type { Plan } from "./plan.ts";
import { isSpent, noteHeard } from "./recovery/hearing.ts";
import { carryOver, planAskedFor, recordFor } from "./starting.ts";
import { signalChanges } from "./stewardship/signals.ts";
import { take } from "./take.ts";
import { Turn, type Timing } from "./turn.ts";
import { upkeepPlan } from "./upkeep/upkeep.ts";

export interface Decision {
  plan: Plan | undefined;
  effects: Effect[];
  entries?: Entry[];
}

/**
 * The whole of Planloom's judgement. It records what the fact says, then asks for whatever the plan
 * now lacks. Since the second step reads only the state, facts may come twice or out of order.
 */
export function decide(
  before: Plan | undefined,
  fact: Fact,
  now: number,
  timing: Timing,
): Decision {
  const told = fact.type === "labelled" || fact.type === "command" ? fact : undefined;
  const spent = before && told && isSpent(before, told);
  const wanted = !spent && (!before || before.end) ? start(before, fact) : undefined;
  const started = told?.altered ? undefined : wanted;
  if (started && before) carryOver(before, started);
  const plan = started ?? structuredClone(before) ?? recordFor(fact);
  if (!plan) return { plan, effects: [] };
  plan.since ??= now;
  if (told) noteHeard(plan, told);
  if (spent) return { plan, effects: [] };
  const turn = new Turn(plan, now, timing);
  if (wanted && told?.altered) {
    const { repo, number } = told.request;
    turn.send(repo, "comment", { number, body: alteredMessage(told.by) });
    return { plan, effects: turn.effects };
  }

  take(turn, fact, started !== undefined);
  if (plan.end !== "unstarted") advance(turn);
  signalChanges(turn, before, fact);
  return { plan, effects: turn.effects, entries: turn.entries };
}

function start(before: Plan | undefined, fact: Fact): Plan | undefined {
  const isAboutSite =
    fact.type === "repo-seen" ||
    fact.type === "setup-proposed" ||
    fact.type === "filing-passed" ||
    fact.type === "pull-pushed" ||
    fact.type === "signalled" ||
    fact.type === "summoned" ||
    fact.type === "observed";
  return isAboutSite ? upkeepPlan(fact) : planAskedFor(before, fact);
}
