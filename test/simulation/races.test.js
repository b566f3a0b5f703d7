import { expect, test } from "vitest";
import { plan } from "../support/agent.js";
import { shop } from "./shop.js";
import { MINUTE, SECOND, sleep } from "./world/time.js";

const agents = {
  plan: ({ task }) => ({ result: task.mode === "add" ? plan("c") : plan("a", "b") }),
};

test("a child that waited for the plan PR's conflict lands after the merge commit", async () => {
  const s = await shop({
    agents,
    jobs: { lengthOf: ({ kind }) => (kind === "resolve" ? 20 : 1) * MINUTE },
  });
  await s.open();
  await s.reach("ready");
  await s.push({ "a.txt": "By hand\n" });
  await s.until(() => s.paid("resolve").length > 0);
  s.world.intercept(async (request, forward) => {
    if (request.url.includes("/git/trees") && s.paid("resolve")[0].endedAt)
      await sleep(30 * SECOND);
    return forward();
  });
  await s.say(1, "/add the file c");
  await s.reach("ready");
  expect(s.paid("resolve")).toHaveLength(1);
});

test("a conflict that is read again while its merge is on the way costs no second job", async () => {
  const s = await shop({ agents, jobs: { lengthOf: () => MINUTE } });
  await s.open();
  await s.reach("ready");
  const { number } = s.pullFrom("planloom/plan-1");
  await s.push({ "a.txt": "By hand\n" });
  await s.until(() => s.paid("resolve").length > 0);
  s.world.intercept(async (request, forward) => {
    const response = await forward();
    if (request.method === "GET" && request.url.endsWith(`/pulls/${number}`))
      await sleep(90 * SECOND);
    return response;
  });
  await s.writer(`PATCH /pulls/${number}`, { title: "Add two files" });
  await s.pass(30 * MINUTE);
  expect([s.state(), s.paid("resolve").length]).toEqual(["ready", 1]);
});

test("a review comment that comes as the App merges the plan PR is not passed over in silence", async () => {
  const s = await shop({ agents, settings: { merge: "auto" } });
  s.world.intercept(async (request, forward) => {
    const pull = s.pullFrom("planloom/plan-1");
    if (request.method === "PUT" && request.url.includes(`/pulls/${pull?.number}/merge`))
      await s.writer(`POST /pulls/${pull.number}/reviews`, {
        event: "COMMENT",
        comments: [{ path: "a.txt", line: 1, body: "Use tabs." }],
      });
    return forward();
  });
  s.world.webhooks.carry = (delivery) =>
    setTimeout(
      () => void s.world.deliver(delivery),
      delivery.name.startsWith("pull_request") ? 10 * SECOND : 100,
    );
  await s.open();
  await s.until(() => s.issue(1).state === "closed");
  await s.pass(MINUTE);
  const said = s.repo.issues.flatMap(({ number }) => s.messages(number));
  expect(said).toContainEqual(expect.stringContaining("no agent will act"));
});
