import { expect, onTestFinished, test } from "vitest";
import { killRepeatedly, loseReplica } from "../../support/crashes.js";
import { freshPostgres, POSTGRES, query } from "../../support/postgres.js";
import { servedWorld } from "../../support/served.js";

async function worldWith(env) {
  const world = await servedWorld({ env });
  onTestFinished(() => world.stop());
  return world;
}

test("killed again and again, serve finishes every plan and repeats nothing", async () => {
  const world = await worldWith({ DATABASE_URL: await freshPostgres() });

  const { midWrite } = await killRepeatedly(world, { kills: 7, load: 2 });

  expect(midWrite).toBeGreaterThan(0);
  expect(world.errors).toEqual([]);
}, 240_000);

test.runIf(POSTGRES)(
  "of three replicas one is killed, and the others finish its plans",
  async () => {
    const world = await worldWith();

    await loseReplica(world, await freshPostgres(), { signal: "SIGKILL", load: 3 });

    expect(world.errors).toEqual([]);
  },
  240_000,
);

test.runIf(POSTGRES)("a replica whose connections are cut ends at once", async () => {
  const database = await freshPostgres();
  const replica = await (await worldWith()).serve({ DATABASE_URL: database });

  await query(
    database,
    "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()",
  );

  expect(await replica.ended).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("The connection to the database was lost"),
  });
});
