import { doneWith, referBack } from "../support/agent.js";
import { MINUTE } from "./world/time.js";

const detour = (how) => ({ implement: () => ({ result: { summary: "I cannot.", ...how } }) });

/** The ways in which every plan of a repository may fail, each as the scripts that it replaces. */
export const AILMENTS = {
  crash: { implement: () => ({ failure: { cause: "crash", detail: "It ran out of memory." } }) },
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
  const settings = { ...repo.settings, limits: { parallel_jobs: 10, refer_backs: 1 } };
  return {
    ...situation,
    repo: { ...repo, settings },
    ailment: chance.pick(Object.keys(AILMENTS)),
    requests: 3,
    impulses: chance.between(6, 12),
    // The longer one outlasts the half hour after which alerts wake the steward.
    stormMs: chance.pick([20, 20, 50]) * MINUTE,
    intervals: { writeGapMs: 0, sweepMs: 8 * MINUTE, idleSweepMs: 10 * MINUTE },
  };
}
