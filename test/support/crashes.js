import { setTimeout as sleep } from "node:timers/promises";
import { query } from "./postgres.js";
import { until } from "./served.js";

/** The writes that would do harm if they were made twice. */
const CREATES = /\/(issues|pulls|reviews|comments|dispatches)$/;

/** Calls `strike` once a matching write has taken effect, before its answer is sent. */
function ambush({ playground }) {
  let armed;
  playground.intercept(async (request, forward) => {
    const response = await forward();
    const isApp = request.headers.get("authorization")?.includes("ghs_");
    if (isApp && request.method === "POST" && armed?.matches(new URL(request.url))) {
      const { strike } = armed;
      armed = undefined;
      await strike();
    }
    return response;
  });
  return (matches, strike) => void (armed = { matches, strike });
}

/**
 * Kills `serve` again and again while `load` plans are under way: in turn between a write and its
 * answer, and at a random moment. Then lets every plan finish.
 */
export async function killRepeatedly(world, { kills, load }) {
  const arm = ambush(world);
  let midWrite = 0;
  for (let kill = 0; kill < kills; kill += 1) {
    const replica = await world.serve();
    const strike = () => (replica.signal("SIGKILL"), replica.ended);
    const aims = kill % 2 === 0;
    arm(
      ({ pathname }) => aims && CREATES.test(pathname),
      () => ((midWrite += 1), strike()),
    );
    while (world.working().length < load) await world.request();
    await Promise.race([replica.ended, sleep(aims ? 5000 : Math.random() * 2000)]);
    await strike();
  }
  arm(() => false);
  await world.serve();
  await world.finished();
  world.requireNoRepeats();
  return { midWrite };
}

/**
 * Starts three replicas at once on an empty database, and sends one `signal` in the middle of a
 * dispatch. Returns it, and the time until all work then in hand was done by the others.
 */
export async function loseReplica(world, database, { signal, load }) {
  const { hub } = world.playground;
  // The name by which it calls the playground tells the victim's requests from the others'.
  const urls = [hub.url.replace("127.0.0.1", "localhost"), hub.url, hub.url];
  const [victim] = await Promise.all(
    urls.map((url) => world.serve({ DATABASE_URL: database, GITHUB_API_URL: url })),
  );
  let struck;
  let inHand;
  ambush(world)(
    ({ hostname, pathname }) => hostname === "localhost" && pathname.endsWith("/dispatches"),
    async () => {
      victim.signal(signal);
      struck = Date.now();
      inHand = await workInHand(database);
    },
  );
  while (world.repos.length < load) await world.request();
  await until(async () => {
    if (!struck && world.working().length < load) await world.request();
    return inHand;
  });
  await until(async () => {
    await sleep(200);
    return (await workInHand(database)).every((id) => !inHand.includes(id));
  });
  const seconds = (Date.now() - struck) / 1000;
  await world.finished();
  world.requireNoRepeats();
  return { victim, seconds };
}

async function workInHand(database) {
  const rows = await query(
    database,
    "select id from effects where due <= $1 union select id::text from facts where decided = 0",
    [Date.now()],
  );
  return rows.map(({ id }) => id);
}
