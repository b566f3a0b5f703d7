import { wordsOf } from "../../../contracts/lessons.ts";
import type { Implementation } from "../../../contracts/roles/implementer/contract.ts";
import { clip, oneLine } from "../../../contracts/text.ts";
import { reference } from "../../views/links.ts";
import type { FactOf } from "../fact.ts";
import type { Turn } from "../turn.ts";
import type { Upkeep } from "../upkeep/upkeep.ts";
import type { Work } from "../work-state.ts";

const MOST_FROM_JOB = 5;
const MOST_KEPT = 60;
const REQUESTS_KEPT = 5;

/** An agent's remark on the workflow itself. It is for people, and goes into no task. */
export interface Observation {
  category: string;
  text: string;
}

export interface Tally extends Observation {
  times: number;
  /** References to the latest requests in which it came up. */
  requests: string[];
}

/** Hands one job's observations to the upkeep record of the repository that it worked in. */
export function passObservations(
  turn: Turn,
  { repo }: Work,
  given: Implementation["observations"] = [],
): void {
  const { plan } = turn;
  const observations = [...new Map(given.map(tidy).map((one) => [keyOf(one), one])).values()];
  if (observations.length === 0) return;
  turn.send(repo, "pass-observations", {
    observations: observations.slice(0, MOST_FROM_JOB),
    from: reference(plan, plan.request.repo, plan.request.number, repo),
  });
}

export function countObservations(
  upkeep: Upkeep,
  { observations, from }: FactOf<"observed">,
): void {
  let tallies = upkeep.observations ?? [];
  for (const observation of observations) {
    const known = tallies.find((one) => keyOf(one) === keyOf(observation));
    const { times = 0, requests = [] } = known ?? {};
    const others = tallies.filter((one) => one !== known);
    // The oldest of the rarest makes room, so that a new one has time to recur.
    const rarest = others.length >= MOST_KEPT && others.toSorted((a, b) => a.times - b.times)[0];
    tallies = [
      ...others.filter((one) => one !== rarest),
      {
        ...(known ?? observation),
        times: times + 1,
        requests: [...new Set([...requests, from])].slice(-REQUESTS_KEPT),
      },
    ];
  }
  upkeep.observations = tallies;
}

function tidy(given: Implementation["observations"][number]): Observation {
  const { category, text } = typeof given === "string" ? { category: "", text: given } : given;
  return { category: clip(wordsOf(category), 40) || "other", text: clip(oneLine(text), 300) };
}

/** "The gate took 312 s" and "The gate took 298 s" are one problem, in whichever category. */
function keyOf({ text }: Observation): string {
  return wordsOf(text.replace(/\b\d[\d.,]*/g, "0")) || text;
}
