import { WORKFLOW_PATH } from "../../contracts/job.ts";
import { MINUTE, SECOND, sleep } from "./world/time.js";

/** Makes the world around the App unreliable. `strikes(name)` says whether a fault happens now. */
export function injectFaults(world, strikes, trace) {
  disturbWebhooks(world, strikes, trace);
  failRequests(world, strikes, trace);
  crashApp(world, strikes, trace);
}

/** For `Jobs`: what reaches GitHub of a run's artifact. */
export function loseRun(chance, run, zip) {
  const how = chance.pick(["dies", "cancelled", "corrupt"]);
  if (how === "cancelled") run.cancel.abort();
  return how === "corrupt" ? zip.subarray(0, 40) : undefined;
}

function disturbWebhooks(world, strikes, trace) {
  const { chance } = world;
  world.webhooks.carry = (delivery) => {
    const name = `webhook ${delivery.name}.${delivery.payload.action ?? ""} ${delivery.id.slice(-4)}`;
    const sendIn = (ms) =>
      setTimeout(
        () => void world.deliver(delivery).then((status) => trace(`${name}: ${status}`)),
        ms,
      );
    if (strikes("dropWebhook", name)) return;
    sendIn(chance.between(50, strikes("delayWebhook", name) ? 2 * MINUTE : 500));
    if (strikes("repeatWebhook", name)) sendIn(chance.between(50, 5 * MINUTE));
  };
}

const FAILURES = [
  () => Response.json({ message: "Server Error" }, { status: 502 }),
  () => Promise.reject(new TypeError("fetch failed")),
  () => sleep(2 * MINUTE).then(() => Promise.reject(new DOMException("Too late.", "TimeoutError"))),
  // An answer that breaks off. GraphQL also reports its own faults under a status of success.
  ({ url }) =>
    url.endsWith("/graphql")
      ? Response.json({ errors: [{ message: "Something went wrong while executing your query." }] })
      : new Response('{"id":', { headers: { "content-type": "application/json" } }),
];

function failRequests(world, strikes, trace) {
  const { chance, hub } = world;
  let downUntil = 0;
  world.intercept(async (request, forward) => {
    const path = request.url.slice(hub.url.length);
    const name = `${request.method} ${path}`;
    if (Date.now() >= downUntil && strikes("outage", name))
      downUntil = Date.now() + chance.between(10 * SECOND, 5 * MINUTE);
    if (Date.now() < downUntil) return FAILURES[0]();
    if (/^\/repos(itories)?\//.test(path) && strikes("rateLimit", name)) {
      const message = "You have exceeded a secondary rate limit.";
      return Response.json({ message }, { status: 403, headers: { "retry-after": "30" } });
    }
    if (strikes("failBefore", name)) return chance.pick(FAILURES)(request);
    const response = await forward();
    trace(`${name}: ${response.status}`, request.body);
    if (response.status === 500) world.app.errors.push(`The playground failed: ${response.body}`);
    if (request.method !== "GET" && strikes("failAfter", name))
      return chance.pick(FAILURES)(request);
    return path.includes("planloom.yml/runs") && response.ok && strikes("listLate", name)
      ? withoutNewRuns(await response.json())
      : response;
  });
}

/** A run takes some moments to appear in lists. */
function withoutNewRuns({ workflow_runs: runs }) {
  const listed = runs.filter(
    ({ path, created_at }) =>
      path !== WORKFLOW_PATH || Date.parse(created_at) < Date.now() - 10 * SECOND,
  );
  return Response.json({ total_count: listed.length, workflow_runs: listed });
}

function crashApp({ app, chance }, strikes, trace) {
  const restart = async () => {
    trace("the App starts");
    await app.start().catch((error) => app.errors.push(`It could not start: ${error.stack}`));
  };
  app.onStep = (step) => {
    if (!strikes(/^(request|answer) /.test(step) ? "crashInRequest" : "crashInStore", step)) return;
    app.kill();
    setTimeout(() => void restart(), chance.between(SECOND, chance.pick([5 * SECOND, 2 * MINUTE])));
  };
}
