// Measures the real `serve` process, and sends back a table. With TEST_POSTGRES_URL, on PostgreSQL.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { getOneMessage, sendMessage } from "execa";
import { killRepeatedly, loseReplica } from "../support/crashes.js";
import { freshPostgres, POSTGRES } from "../support/postgres.js";
import { servedWorld, until } from "../support/served.js";
import { median, p99, repeat, thousands } from "./figures.js";
import { metric, sampleOf, sendLoad, serveCopies } from "./webhook-load.js";

/** Both servers get faster for several thousand requests, as V8 compiles them. */
const WARM_UPS = 3;
const ROUNDS = 5;

async function inWorld(options, work) {
  const world = await servedWorld(options);
  try {
    const result = await work(world);
    assert.deepEqual(world.errors, []);
    return result;
  } finally {
    await world.stop();
  }
}

/** Loads the apps in turn, so that a busy machine slows them alike. */
async function inTurns(loads) {
  const rounds = await repeat(WARM_UPS + ROUNDS, async () => {
    const results = [];
    for (const { app, sample, ...load } of loads) results.push(await sendLoad(app, sample, load));
    return results;
  });
  return loads.map((_, at) => {
    const own = rounds.slice(WARM_UPS).map((results) => results[at]);
    const middle = (field) => median(own.map((result) => result[field]));
    const fields = ["perSecond", "cpuMs", "lagMs", "bytes"].map((field) => [field, middle(field)]);
    return { ...Object.fromEntries(fields), p99: p99(own.flatMap(({ waits }) => waits)) };
  });
}

const cases = {
  webhooks: () =>
    inWorld({}, async (world) => {
      const sample = await sampleOf(world);
      const load = { plans: 100, count: 3000, connections: 32 };
      const bare = await world.serve({}, [
        fileURLToPath(new URL("bare-probot-run.js", import.meta.url)),
      ]);
      const apps = [bare, await serveCopies(world, sample, load.plans)];
      const results = await inTurns(apps.map((app) => ({ app, sample, ...load })));
      return {
        title: `Webhooks of ${thousands(results[0].bytes)} bytes for ${load.plans} plans, on ${load.connections} connections`,
        rows: results.map((result, at) => ({
          Server: ["Bare Probot", "Planloom"][at],
          "Per second": thousands(result.perSecond),
          "÷ bare": (result.perSecond / results[0].perSecond).toFixed(2),
          "p99, ms": result.p99.toFixed(1),
          "CPU ms each": result.cpuMs.toFixed(2),
          "All decided after, ms": at ? thousands(result.lagMs) : "",
        })),
      };
    }),

  // Each App has a GitHub of its own, or it would sweep the other's plans.
  "open-plans": () =>
    inWorld({}, (small) =>
      inWorld({}, async (large) => {
        const loads = await Promise.all(
          [
            [small, 100],
            [large, 10_000],
          ].map(async ([world, plans]) => {
            const sample = await sampleOf(world);
            const app = await serveCopies(world, sample, plans);
            // One at a time, so that no two events share a decision.
            return { app, sample, plans, count: 1000, connections: 1 };
          }),
        );
        const results = await inTurns(loads);
        const memory = await Promise.all(
          loads.map(({ app }) => metric(app, "process_resident_memory_bytes")),
        );
        return {
          title: "Cost of storing and deciding an event",
          rows: results.map(({ cpuMs }, at) => ({
            "Open plans": thousands(loads[at].plans),
            "CPU ms each": cpuMs.toFixed(2),
            "÷ first": (cpuMs / results[0].cpuMs).toFixed(2),
            "Resident MB": thousands(memory[at] / 1e6),
          })),
        };
      }),
    ),

  dispatch: async () =>
    inWorld({ children: ["a"], env: { DATABASE_URL: await freshPostgres() } }, async (world) => {
      const delays = timeDispatches(world);
      await world.serve();
      // A request is followed by three jobs. The first plans warm the process up.
      await repeat(37, async () => {
        const wanted = delays.length + 3;
        const { runs } = await world.request();
        await until(
          () => delays.length === wanted && runs.every(({ status }) => status === "completed"),
        );
      });
      const warm = delays.slice(9);
      return {
        title: "From a webhook to the next dispatch, less GitHub's time, with no pacing",
        rows: [
          {
            Dispatches: warm.length,
            "Median, ms": median(warm).toFixed(1),
            "p99, ms": p99(warm).toFixed(1),
            "The first after a start, ms": delays[0].toFixed(1),
          },
        ],
      };
    }),

  kills: async () =>
    inWorld({ env: { DATABASE_URL: await freshPostgres() } }, async (world) => {
      const { midWrite } = await killRepeatedly(world, { kills: 100, load: 4 });
      return {
        title: "100 times `kill -9`, with every plan finished and nothing made twice",
        rows: [{ Plans: world.repos.length, "Kills between a write and its answer": midWrite }],
      };
    }),

  async replicas() {
    assert.ok(POSTGRES, "Run it as: .ci/with-postgres npm run bench -- replicas");
    const rows = [];
    for (const signal of ["SIGKILL", "SIGSTOP"])
      await inWorld({}, async (world) => {
        const { victim, seconds } = await loseReplica(world, await freshPostgres(), {
          signal,
          load: 6,
        });
        victim.signal("SIGCONT");
        const { exitCode = "killed" } = await victim.ended;
        world.requireNoRepeats();
        rows.push({
          Signal: signal,
          Plans: world.repos.length,
          "Its work was done after, s": seconds.toFixed(1),
          "Its exit": exitCode,
        });
      });
    return { title: "One of three replicas is lost in the middle of a dispatch", rows };
  },
};

/** Collects the time from a label or a job's end to the next dispatch, while GitHub had no request. */
function timeDispatches({ playground }) {
  const delays = [];
  let open = 0;
  let idleSince = 0;
  let idle = 0;
  const { carry } = playground.webhooks;
  playground.webhooks.carry = (delivery) => {
    const { action, label } = delivery.payload;
    if (label?.name === "planloom" || (delivery.name === "workflow_run" && action === "completed"))
      [idle, idleSince] = [0, performance.now()];
    return carry(delivery);
  };
  playground.intercept(async (request, forward) => {
    if (open === 0) idle += performance.now() - idleSince;
    if (request.url.endsWith("/dispatches")) delays.push(idle);
    open += 1;
    return forward().finally(() => {
      open -= 1;
      idleSince = performance.now();
    });
  });
  return delays;
}

const { name } = await getOneMessage();
const { title, rows } = await cases[name]();
await sendMessage({ title: `${title} (${POSTGRES ? "PostgreSQL" : "SQLite"})`, rows });
