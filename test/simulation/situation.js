import { MINUTE } from "./world/time.js";

/** The most that each may come to. A seed turns on about half of them, so that rare ones are not drowned. */
const FAULT_RATES = {
  dropWebhook: 0.4,
  repeatWebhook: 0.3,
  delayWebhook: 0.5,
  failBefore: 0.15,
  failAfter: 0.3,
  rateLimit: 0.01,
  outage: 0.005,
  listLate: 1,
  loseRun: 0.3,
  crashInStore: 0.004,
  crashInRequest: 0.04,
};

const AGENT_RATES = {
  question: 0.25,
  referBack: 0.7,
  detour: 0.3,
  jobFails: 0.25,
  ciFails: 0.8,
};

const RULES = [[], [], [{ requiredChecks: ["test"] }], [{ approvals: 1 }]];
const RULES_FOR_AUTO_MERGE = [
  [{ requiredChecks: ["test"], strict: true }],
  [{ requiredChecks: ["test"], queue: true }],
];

/** All that a seed settles before it starts. */
export function drawSituation(chance) {
  const some = (rates) =>
    Object.fromEntries(
      Object.entries(rates).flatMap(([name, most]) =>
        chance.happens(0.5) ? [[name, most * chance.next()]] : [],
      ),
    );
  const merge = chance.pick(["manual", "auto"]);
  const rules = chance.pick(merge === "auto" ? [...RULES, ...RULES_FOR_AUTO_MERGE] : RULES);
  return {
    repo: {
      slug: "acme/shop",
      rules,
      ci: rules.some(({ requiredChecks }) => requiredChecks) || chance.happens(0.6),
      slowMergeable: chance.happens(0.2),
      settings: {
        merge,
        branch_model: chance.pick(["continuous", "continuous", "deferred", "per-child"]),
        stacking: chance.happens(0.8),
        wait_for_child_ci: chance.happens(0.8),
        hold_code: chance.happens(0.1),
        plan_approval: chance.happens(0.15) ? "manual" : "auto",
        limits: { parallel_jobs: chance.pick([1, 2, 10]), refer_backs: chance.pick([1, 5]) },
      },
    },
    // Pacing and sweeps are most of a seed's cost, so only some seeds have them at GitHub's rate.
    intervals: chance.happens(0.2)
      ? {}
      : { writeGapMs: 0, sweepMs: 4 * MINUTE, idleSweepMs: 7 * MINUTE },
    requests: chance.happens(0.1) ? 2 : 1,
    impulses: chance.between(0, 4),
    /** Faults, wayward agents and people's impulses all end after this time. */
    stormMs: chance.between(2 * MINUTE, 10 * MINUTE),
    faultRates: some(FAULT_RATES),
    agentRates: some(AGENT_RATES),
  };
}
