import assert from "node:assert/strict";
import { runCrowd } from "../simulation/crowd.js";
import { groups, median, printTable, thousands } from "./figures.js";

/** Short jobs and many slots, so that GitHub's limits are all that holds the plans back. */
const CROWD = { repos: 200, plans: 50, children: 6, slots: 100, jobMinutes: [1, 3] };

export async function benchScale() {
  const run = await runCrowd(CROWD);
  const rows = figuresOf(run).map(([Figure, Value]) => ({ Figure, Value }));
  printTable("200 repositories, 50 plans", rows);
  assert.deepEqual([run.errors, run.refusals], [[], []]);
  assert.ok(run.plans.every(({ end }) => end === "merged"));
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
    ...groups(requests, (kind) => kind).map(([kind, all]) => [kind, thousands(all.length)]),
    ...Object.entries(peaks).map(([name, { used, limit }]) => [
      `Peak of ${thousands(limit)}: ${name}`,
      thousands(used),
    ]),
  ];
}
