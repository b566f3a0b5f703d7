import { limitRates } from "../../app/playground/rate-limits.ts";
import { child, plan } from "../support/agent.js";
import { HOUR, MINUTE, sleep } from "./world/time.js";
import { World } from "./world/world.js";

const GITHUB_WORKS_MS = 100;

/** Two chains side by side. */
function planOf(size) {
  const children = Array.from({ length: size }, (_, at) =>
    child(`c${at}`, { depends_on: at < 2 ? [] : [`c${at - 2}`] }),
  );
  return plan(...children);
}

/**
 * Labels `plans` requests at once, each in a repository of its own, under GitHub's limits. Resolves
 * once all have ended and show it. With `neighbourAfterMs`, another installation starts the last plan that much later.
 */
export async function runCrowd(options) {
  const { repos, plans, children, slots, jobMinutes, startUpMs, neighbourAfterMs } = options;
  const latest = new Map();
  const endedAt = new Map();
  const world = new World({
    agents: { plan: () => ({ result: planOf(children) }) },
    jobs: { lengthOf: () => world.chance.between(...jobMinutes.map((length) => length * MINUTE)) },
    startUpMs,
    intervals: options.intervals,
    onPlan(one) {
      if (one.request.number === 0) return;
      options.onPlan?.(one);
      latest.set(one.request.repo, one);
      if (one.end && !endedAt.has(one.request.repo)) endedAt.set(one.request.repo, Date.now());
    },
  });
  try {
    const { enforce, report } = limitRates(world.hub);
    const requests = [];
    world.intercept((_request, forward) => sleep(GITHUB_WORKS_MS).then(forward));
    world.intercept(enforce);
    world.intercept(async (request, forward) => {
      const token = request.headers.get("authorization")?.split(" ")[1];
      await options.onRequest?.(request, world.hub.actorFor(token)?.installation?.owner.login);
      const response = await forward();
      requests.push(await kindOf(request, response));
      return response;
    });

    const limits = { parallel_jobs: slots, usd_per_day: 10_000, minutes_per_day: 100_000 };
    const settings = { merge: "auto", limits };
    const all = [];
    while (all.length < repos)
      all.push(await world.addRepo({ slug: `acme/shop-${all.length}`, settings }));
    const active = all.slice(0, plans);
    if (neighbourAfterMs) active.push(await world.addRepo({ slug: "other/site", settings }));
    await world.start();
    await world.time.pass(MINUTE);

    const began = Date.now();
    const labelledAt = new Map();
    const issue = { title: "Add the files", body: "Please add them.", labels: ["planloom"] };
    for (const repo of active) {
      if (!all.includes(repo)) await world.time.pass(neighbourAfterMs);
      labelledAt.set(repo.slug, Date.now());
      await world.time.during(world.as(repo, "writer")("POST /issues", issue));
    }
    const isOver = ({ slug }) =>
      endedAt.has(slug) &&
      Object.values(latest.get(slug).pending).every(({ type }) => type === "wake");
    await world.time.until(() => active.every(isOver), 48 * HOUR);

    return {
      ...report,
      requests,
      errors: world.app.errors,
      jobs: world.jobs.paid,
      repos: active,
      plans: active.map(({ slug }) => latest.get(slug)),
      planMs: active.map(({ slug }) => endedAt.get(slug) - labelledAt.get(slug)),
      shownMs: Date.now() - began,
    };
  } finally {
    world.stop();
  }
}

async function kindOf(request, { status }) {
  const { method } = request;
  const path = new URL(request.url).pathname;
  if (status === 304) return "Reads answered 304";
  if (path === "/graphql")
    return (await request.json()).query.startsWith("mutation")
      ? "GraphQL mutations"
      : "GraphQL queries";
  if (!/^\/(repos|repositories|installation)\//.test(path))
    return "Tokens, downloads and the App's own";
  if (method === "GET") return "Other REST reads";
  if (/\/labels|\/issues\/comments\/\d+$/.test(path)) return "Status edits and labels";
  return /\/(issues|pulls)\b/.test(path)
    ? "Other writes to issues and PRs"
    : "Git data, checks and dispatches";
}
