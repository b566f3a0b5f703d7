import { doneWith, referBack } from "../support/agent.js";
import { JOB_USD } from "./world/jobs.js";
import { MINUTE } from "./world/time.js";

const detour = (how) => ({ implement: () => ({ result: { summary: "I cannot.", ...how } }) });

const CRASH = { failure: { cause: "crash", detail: "It ran out of memory." } };

/** The ways in which every plan of a repository may fail, each as the scripts that it replaces. One that returns nothing spares its job. */
export const AILMENTS = {
  crash: { implement: () => CRASH },
  // A stacked child stops while it still waits for its dependency.
  stacked: { implement: ({ task }) => (task.body.startsWith("Build on") ? CRASH : undefined) },
  mute: { implement: () => ({ failure: { cause: "no-result", detail: "It said nothing." } }) },
  idle: { implement: ({ task }) => ({ result: doneWith(task), change: [] }) },
  defect: detour({
    outcome: "plan_defect",
    defect: "false-premise",
    criteria: [1],
    evidence: "There is no such table.",
    correction: "Name another.",
  }),
  strict: { review: ({ task }) => ({ result: referBack(task, "Handle an empty cart.") }) },
};

/** Three plans fail alike, and nobody comes to help until the storm is over. */
export function withEpidemic(situation, chance) {
  const { repo } = situation;
  const cap = chance.happens(0.2) && { usd_per_plan: 2, usd_per_job: JOB_USD };
  const settings = { ...repo.settings, limits: { parallel_jobs: 10, refer_backs: 1, ...cap } };
  // At their full rates, the faults often keep three plans from getting far enough to fail.
  const share = chance.pick([1, 0.1, 0.1]);
  const faultRates = Object.entries(situation.faultRates).map(([name, rate]) => [
    name,
    rate * share,
  ]);
  return {
    ...situation,
    repo: { ...repo, settings },
    faultRates: Object.fromEntries(faultRates),
    ailment: chance.pick(Object.keys(AILMENTS)),
    requests: 3,
    impulses: chance.between(6, 12),
    // The longer one outlasts the half hour after which alerts wake the steward.
    stormMs: chance.pick([20, 20, 50]) * MINUTE,
    intervals: { writeGapMs: 0, sweepMs: 8 * MINUTE, idleSweepMs: 7 * MINUTE },
  };
}
