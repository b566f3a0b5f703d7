import assert from "node:assert/strict";
import { runCrowd } from "../simulation/crowd.js";
import { groups, median, printTable, thousands } from "./figures.js";

const CROWD = { repos: 200, plans: 50, children: 6 };
const VARIANTS = {
  "10 slots": { slots: 10, jobMinutes: [5, 15] },
  "100 slots": { slots: 100, jobMinutes: [1, 3] },
};

export async function benchScale() {
  const rows = new Map();
  for (const [variant, options] of Object.entries(VARIANTS)) {
    const run = await runCrowd({ ...CROWD, ...options });
    assert.deepEqual(run.errors, []);
    for (const [figure, value] of figuresOf(run))
      rows.set(figure, { Figure: figure, ...rows.get(figure), [variant]: value });
    if (run.refusals.length > 0 || run.plans.some(({ end }) => end !== "merged"))
      process.exitCode = 1;
  }
  printTable("200 repositories, 50 plans", [...rows.values()]);
}

function figuresOf({ plans, planMs, shownMs, jobs, refusals, requests, peaks }) {
  const minutes = (ms) => thousands(ms / 60_000);
  return [
    ["Plans merged", plans.filter(({ end }) => end === "merged").length],
    ["Jobs", jobs.length],
    ["Requests refused", refusals.length],
    ["Minutes to the first merged plan", minutes(Math.min(...planMs))],
    ["Minutes to the median one", minutes(median(planMs))],
    ["Minutes to the last", minutes(Math.max(...planMs))],
    ["Minutes to the last status edit", minutes(shownMs)],
    ...groups(requests, ({ kind }) => kind).map(([kind, all]) => [kind, thousands(all.length)]),
    ...Object.entries(peaks).map(([name, { used, limit }]) => [
      `Peak of ${thousands(limit)}: ${name}`,
      thousands(used),
    ]),
  ];
}
