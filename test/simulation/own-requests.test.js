import { expect, test } from "vitest";
import { plan } from "../support/agent.js";
import { shop } from "./shop.js";
import { MINUTE, SECOND } from "./world/time.js";

test.each(["/app", "/access_tokens", "/app/installations?per_page=100"])(
  "an answer to %s that breaks off is not kept",
  async (path) => {
    let broken = 0;
    const s = await shop({
      before: ({ world }) =>
        world.intercept((request, forward) =>
          request.url.endsWith(path) && (broken += 1) === 1
            ? new Response('{"id":', { headers: { "content-type": "application/json" } })
            : forward(),
        ),
    });
    await s.open();
    await s.reach("ready", 20 * MINUTE);
    expect(broken).toBeGreaterThan(1);
  },
);

test("a pull request's webhook is stored while GitHub is down", async () => {
  const s = await shop();
  await s.open();
  await s.reach("ready");
  s.world.app.kill();
  s.world.intercept(() => Response.json({ message: "Server Error" }, { status: 502 }));
  await s.world.start();
  const before = s.factCount();
  await s.writer(`PATCH /pulls/${s.pullFrom("planloom/plan-1").number}`, {
    title: "Another title",
  });
  await s.pass(2 * SECOND);
  expect(s.factCount()).toBeGreaterThan(before);
});

test("a pull request whose answer was lost is closed, if the plan is cancelled before the repeat", async () => {
  const s = await shop({ agents: { plan: () => ({ result: plan("a") }) } });
  let down = true;
  s.world.intercept(async (request, forward) => {
    const response = await forward();
    return down && /\/pulls(\?head|$)/.test(request.url)
      ? Response.json({}, { status: 502 })
      : response;
  });
  await s.open();
  const pulls = () => s.repo.issues.filter(({ pull }) => pull);
  await s.until(() => pulls().length > 0);
  await s.say(1, "/cancel");
  await s.pass(MINUTE);
  down = false;
  await s.pass(10 * MINUTE);
  expect(pulls().filter(({ state }) => state === "open")).toEqual([]);
});
