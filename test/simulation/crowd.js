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
 * once all have merged and show it. `meanwhile(world)` runs beside them.
 */
export async function runCrowd({ repos, plans, children, slots, jobMinutes, meanwhile }) {
  const latest = new Map();
  const endedAt = new Map();
  const world = new World({
    agents: { plan: () => ({ result: planOf(children) }) },
    jobs: { lengthOf: () => world.chance.between(...jobMinutes.map((length) => length * MINUTE)) },
    onPlan(one) {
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
      const response = await forward();
      requests.push({ kind: await kindOf(request, response), at: Date.now() });
      return response;
    });

    const limits = { parallel_jobs: slots, usd_per_day: 10_000, minutes_per_day: 100_000 };
    const settings = { merge: "auto", limits };
    const all = [];
    while (all.length < repos)
      all.push(await world.addRepo({ slug: `acme/shop-${all.length}`, settings }));
    await world.start();
    await world.time.pass(MINUTE);

    const began = Date.now();
    const active = all.slice(0, plans);
    const issue = { title: "Add the files", body: "Please add them.", labels: ["planloom"] };
    for (const repo of active)
      await world.time.during(world.as(repo, "writer")("POST /issues", issue));
    void meanwhile?.(world);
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
      planMs: active.map(({ slug }) => endedAt.get(slug) - began),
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
  if (!/^\/(repos|installation)\//.test(path)) return "Tokens, downloads and the App's own";
  if (method === "GET") return "Other REST reads";
  if (/\/labels|\/issues\/comments\/\d+$/.test(path)) return "Status edits and labels";
  return /\/(issues|pulls)\b/.test(path)
    ? "Other writes to issues and PRs"
    : "Git data, checks and dispatches";
}
