import { expect, test } from "vitest";
import { statusComment } from "../../app/views/status.ts";
import { runCrowd } from "./crowd.js";
import { HOUR, MINUTE, SECOND, sleep, START } from "./world/time.js";

/** The benchmark sweeps at the usual pace, which would be most of the work here. */
const intervals = { sweepMs: 20 * MINUTE, idleSweepMs: HOUR };

test("a crowd of plans merges with nothing refused, and a status that has waited is shown as it is by then", async () => {
  const statuses = new Map();
  const lags = [];
  const { plans, repos, refusals, peaks, errors } = await runCrowd({
    intervals,
    repos: 10,
    plans: 5,
    children: 6,
    slots: 100,
    jobMinutes: [1, 2],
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
  expect(peaks["Content an hour"].used).toBeGreaterThan(250);
  expect(plans.map(({ end }) => end)).toEqual(Array(5).fill("merged"));

  expect(lags.length).toBeGreaterThan(10);
  expect(Math.max(...lags)).toBeLessThan(2 * SECOND);
  for (const [at, { issues }] of repos.entries())
    expect(issues[0].comments[0].body).toContain(statusComment(plans[at]));
});

test("an installation whose requests all hang stalls no other", async () => {
  const { planMs } = await runCrowd({
    intervals,
    repos: 2,
    plans: 2,
    children: 1,
    slots: 1,
    jobMinutes: [1, 1],
    neighbourAfterMs: 2 * MINUTE,
    onRequest: (_request, owner) =>
      owner === "acme" &&
      Date.now() > START + 2 * MINUTE &&
      sleep(Math.max(0, START + HOUR - Date.now())),
  });

  expect(planMs.map((ms) => ms > 50 * MINUTE)).toEqual([true, true, false]);
  expect(planMs[2]).toBeLessThan(10 * MINUTE);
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
