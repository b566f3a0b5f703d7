import { statSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { latch } from "../../support/agent.js";
import { planloom } from "../../support/cli.js";
import { servedWorld } from "../../support/served.js";

const TOKEN = "dummy-dummy-dummy";

test("a running App is watched, backed up, not joined on its file, and stopped in good order", async () => {
  const world = await servedWorld();
  onTestFinished(() => world.stop());
  const [arrived, answer] = [latch(), latch()];
  world.playground.intercept(async (request, forward) => {
    if (request.url.endsWith("/dispatches")) await (arrived.open(), answer.opened);
    return forward();
  });
  const app = await world.serve({ METRICS_TOKEN: TOKEN });
  const get = (path, headers) => fetch(new URL(path, app.url), { headers });
  await world.request();
  await arrived.opened;

  const answers = await Promise.all(["/healthz", "/readyz", "/metrics"].map((path) => get(path)));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 401]);
  const metrics = await (await get("/metrics", { authorization: `Bearer ${TOKEN}` })).text();
  expect(metrics).toContain('planloom_plans{state="open"} 1');
  expect(metrics).toMatch(/planloom_webhook_seconds_count\{status="200"\} [1-9]/);
  expect(metrics).toMatch(/planloom_github_requests_total\{status="200"\} [1-9]/);
  expect(metrics).toMatch(/planloom_backlog\{kind="effects"\} [1-9]/);
  expect(metrics).not.toContain("acme");

  await expect(world.serve()).rejects.toThrow(/^planloom: .*Another Planloom is using/);

  const backUp = (env) => planloom(["backup", "copy.sqlite"], { cwd: world.folder, env });
  expect((await backUp({ DATABASE_URL: "postgres://127.0.0.1:9/x" })).stderr).toContain("pg_dump");
  expect((await backUp()).exitCode).toBe(0);
  expect(await backUp()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("exists") });
  expect(statSync(join(world.folder, "copy.sqlite")).mode & 0o777).toBe(0o600);

  app.signal("SIGTERM");
  await expect
    .poll(() => get("/healthz").catch(() => "closed"), { timeout: 30_000 })
    .toBe("closed");
  answer.open();
  expect((await app.ended).exitCode).toBe(0);
  const dispatchesLeft = (file) => {
    const database = new Database(join(world.folder, file));
    onTestFinished(() => database.close());
    return database.prepare("select 1 from effects where body ->> 'type' = 'dispatch'").all()
      .length;
  };
  expect(["copy.sqlite", "planloom.sqlite"].map(dispatchesLeft)).toEqual([1, 0]);

  const plain = await world.serve();
  expect((await fetch(new URL("/metrics", plain.url))).status).toBe(404);
});
