import * as fc from "fast-check";
import { expect, test } from "vitest";
import { admit, claimsOf } from "../../../app/flow/jobs/slots.ts";
import { itemsOf } from "../../../app/flow/lookup.ts";
import { leadRoles } from "../../../contracts/job.ts";
import { validate } from "../../../contracts/validate.ts";
import { done, plan, referBack, verdict } from "../../support/agent.js";
import { REPO, Simulation } from "../../support/simulation.js";

const NOTHING = { usd: 0, minutes: 0 };

/** A plan of four children. `behave` may override any part of a job's outcome. */
function start(limits, behave, seed = 1) {
  let state = seed + 1;
  const pick = (items) => items[(state = (state * 48_271) % 2_147_483_647) % items.length];
  const simulation = new Simulation({ settings: { limits }, pick });
  const usual = {
    plan: ({ task }) => ({
      result: validate(leadRoles.plan, plan("a", "b", "c", "d"), task).result,
    }),
    implement: () => ({
      result: { ...done, replies: [] },
      change: [{ path: `f${simulation.nextId()}`, before: null, after: { sha: "x" } }],
    }),
    review: ({ task }) => ({ result: verdict(task, "merge") }),
  };
  Object.assign(simulation, {
    surprise: () => false,
    agent: (job) => ({ ...usual[job.kind](job), ...behave(job, pick) }),
  });
  simulation.label(1);
  const current = () => simulation.plans.get(1);
  const run = (each) => {
    while (simulation.step()) each?.();
  };
  return {
    simulation,
    current,
    run,
    stops: () => itemsOf(current()).flatMap(({ stop }) => stop ?? []),
  };
}

test.each([
  ["usd", { usd_per_plan: 45 }, "usd_per_job"],
  ["minutes", { minutes_per_plan: 270 }, "job_minutes"],
])(
  "jobs side by side never overshoot the plan's %s together, and a loop ends at the cap",
  async (resource, limits, perJob) => {
    const [cap] = Object.values(limits);
    const greedy = ({ kind, task, settings }, pick) => ({
      [resource]: settings.limits[perJob] * pick([0.5, 1]),
      ...(kind === "review" && { result: referBack(task) }),
    });
    const property = fc.property(fc.noShrink(fc.nat()), (seed) => {
      const { current, run, stops } = start({ ...limits, refer_backs: 1000 }, greedy, seed);
      run(() => expect(current().spent[resource]).toBeLessThanOrEqual(cap + 1e-9));
      expect(current().spent[resource]).toBeCloseTo(cap);
      expect(new Set(stops().map(({ cause }) => cause))).toEqual(new Set(["plan-budget"]));
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  },
);

test("a job that was cut short by what the plan had left stops the plan, not itself", () => {
  const cutShort = { usd: 4.9, result: undefined, failure: { cause: "spend-limit", detail: "" } };
  const { run, stops } = start({ usd_per_plan: 15 }, ({ kind }) =>
    kind === "plan" ? { usd: 10 } : cutShort,
  );
  run();
  expect(new Set(stops().map(({ cause }) => cause))).toEqual(new Set(["plan-budget"]));
});

test("a job that was cut short by a cap runs again if that has been raised meanwhile", () => {
  const { simulation, current, run, stops } = start({ usd_per_plan: 4 }, ({ settings }) => {
    if (settings.limits.usd_per_job > 4) return {};
    current().repos[REPO].settings.limits.usd_per_plan = 100;
    simulation.settings.limits.usd_per_plan = 100;
    return { usd: 4, result: undefined, failure: { cause: "spend-limit", detail: "" } };
  });
  run();
  expect([current().children.length, stops()]).toEqual([4, []]);
});

test("a number of minutes never becomes a cap in dollars", () => {
  const { simulation, current, run } = start({ usd_per_plan: 10 }, () => ({ usd: 10 }));
  run();
  simulation.command(1, "resume", "5000 minutes");
  expect(current().raised).toEqual(NOTHING);
});

test("a run that can no longer be read is charged in full, and gives up its slot", () => {
  const { simulation, current, run } = start({}, () => ({}));
  simulation.failing = ["collect", "read-usage"];
  for (let hour = 0; hour < 5; hour++) {
    simulation.now = hour * 3_600_000;
    simulation.tell(1, { type: "checks-changed", head: "" });
    run();
  }
  expect([claimsOf(current()), current().spent.usd]).toEqual([[], 10]);
});

test("what other plans hold counts against the day's cap", () => {
  const claims = [1, 2, 3].map((seed) => {
    const { simulation, current } = start({ usd_per_day: 25 }, () => ({}), seed);
    while (claimsOf(current()).length === 0) simulation.step();
    return { ...claimsOf(current())[0], planId: seed };
  });
  const reserved = (today) =>
    admit(claims, { ...NOTHING, usd: today }).map((claim) => claim.reserved.usd);

  expect([reserved(0), reserved(10), reserved(22), reserved(25)]).toEqual([
    [10, 10],
    [10],
    [3],
    [],
  ]);
});

test("a provider's refusal holds the repository's jobs until the time that it names, and costs no refer-back", () => {
  const refused = {
    result: undefined,
    change: [],
    failure: { cause: "provider", detail: "429", retry_at: 5000 },
  };
  let refusals = 0;
  const { simulation, current, run, stops } = start(
    { parallel_jobs: 1, refer_backs: 0 },
    ({ kind }) => kind === "implement" && refusals++ === 0 && refused,
  );
  run();
  simulation.label(2);
  run();
  expect([current().spent.jobs, simulation.plans.get(2).spent.jobs, stops()]).toEqual([2, 0, []]);

  simulation.now = 5000;
  simulation.tell(1, { type: "checks-changed", head: "" });
  run();
  expect([current().children.map(({ end }) => end), stops()]).toEqual([
    Array(4).fill("landed"),
    [],
  ]);
});
