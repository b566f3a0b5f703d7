import { expect, test } from "vitest";
import { admit } from "../../../app/flow/jobs/slots.ts";

const NOTHING = { usd: 0, minutes: 0 };
const ONE = { usd: 1, minutes: 1 };
const PLENTY = { usd: 1000, minutes: 1000 };

/** The letter of a job's name is its plan, and plans began in the order of the alphabet. */
function waiting(job, { limit = 10, ...wish } = {}) {
  const [planId] = job;
  const usual = { priority: 2, finishes: false, since: job.codePointAt(0), remaining: 1 };
  const amounts = { perJob: ONE, perDay: PLENTY, planLeft: PLENTY };
  return {
    job,
    planId,
    repo: planId,
    footprint: [],
    limit,
    wish: { ...usual, ...amounts, ...wish },
  };
}
const running = (job, fields) => ({ ...waiting(job, fields), wish: undefined, reserved: ONE });
const admitted = (claims) => admit(claims, NOTHING).map(({ job }) => job);

test.each([
  ["plans take turns", [waiting("a1"), waiting("a2"), waiting("b1"), waiting("b2")], "a1 b1 a2 b2"],
  [
    "the plan that holds fewest goes first",
    [running("a0"), waiting("a1", { finishes: true }), waiting("b1")],
    "b1 a1",
  ],
  [
    "priority outranks fairness",
    [running("b0"), waiting("a1"), waiting("b1", { priority: 1 })],
    "b1 a1",
  ],
  ["finishing goes before starting", [waiting("a1"), waiting("b1", { finishes: true })], "b1 a1"],
  [
    "an older plan goes before a longer one",
    [waiting("b1", { remaining: 9 }), waiting("a1")],
    "a1 b1",
  ],
  [
    "within a plan, the longest path goes first",
    [waiting("a1", { finishes: true }), waiting("a2", { remaining: 9 })],
    "a2 a1",
  ],
  [
    "a repository's lower limit counts only its own jobs",
    [running("a0"), running("a1"), waiting("b1", { limit: 1 }), waiting("b2", { limit: 1 })],
    "b1",
  ],
])("%s", (_, claims, order) => {
  expect(admitted(claims).join(" ")).toBe(order);
});

test("a plan gets the next free slot from an older one with endless work", () => {
  const busy = Array.from({ length: 9 }, (_, at) => running(`a${at}`));
  const more = Array.from({ length: 40 }, (_, at) => waiting(`a1${at}`, { finishes: true }));

  expect(admitted([...busy, ...more, waiting("z1")])).toEqual(["z1"]);
});
