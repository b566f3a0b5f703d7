import { expect, test } from "vitest";
import { statusComment } from "../../app/views/status.ts";
import { runCrowd } from "./crowd.js";
import { HOUR, MINUTE, SECOND } from "./world/time.js";

/** The benchmark sweeps at the usual pace, which would be most of the work here. */
const intervals = { sweepMs: 20 * MINUTE, idleSweepMs: HOUR };

test("plans that want more than GitHub allows all merge, with nothing refused, shown stale or stalled elsewhere", async () => {
  const statuses = new Map();
  const lags = [];
  const { plans, planMs, repos, refusals, peaks, errors } = await runCrowd({
    intervals,
    repos: 10,
    plans: 9,
    children: 6,
    slots: 100,
    jobMinutes: [1, 2],
    neighbourAfterMs: 25 * MINUTE,
    onPlan(plan) {
      const { repo } = plan.request;
      const earlier = statuses.get(repo) ?? [];
      if (earlier.length > 0) earlier.at(-1).until = Date.now();
      if (plan.spent.jobs > 0)
        statuses.set(repo, [...earlier, { body: statusComment(plan), until: Infinity }]);
    },
    async onRequest(request) {
      if (request.method !== "PATCH" || !request.url.includes("/issues/comments/")) return;
      const { body } = await request.json();
      const shown = [...statuses.values()].flat().findLast((one) => body.startsWith(one.body));
      lags.push(Date.now() - shown.until);
    },
  });

  expect([refusals, errors]).toEqual([[], []]);
  expect(peaks["Content an hour"].used).toBe(500);
  expect(plans.map(({ end }) => end)).toEqual(Array(10).fill("merged"));
  expect(Math.max(...planMs)).toBeGreaterThan(HOUR);
  expect(planMs.at(-1)).toBeLessThan(20 * MINUTE);
  expect(lags.length).toBeGreaterThan(10);
  expect(Math.max(...lags)).toBeLessThan(2 * SECOND);
  for (const [at, { issues }] of repos.entries())
    expect(issues[0].comments[0].body).toContain(statusComment(plans[at]));
});

test("waiting for a slot or a runner costs a job none of its minutes", async () => {
  const { plans, jobs, planMs } = await runCrowd({
    intervals,
    repos: 1,
    plans: 1,
    children: 2,
    slots: 1,
    jobMinutes: [1.5, 1.5],
    startUpMs: 70 * MINUTE,
  });

  expect(planMs[0]).toBeGreaterThan(jobs.length * 70 * MINUTE);
  expect(plans[0]).toMatchObject({ end: "merged", spent: { minutes: 2 * jobs.length } });
  expect(new Set(jobs.map(({ job }) => job.settings.limits.job_minutes))).toEqual(new Set([60]));
});
