import { expect, test } from "vitest";
import { plan } from "../support/agent.js";
import { shop } from "./shop.js";
import { MINUTE } from "./world/time.js";

/** The paths of the App's requests from now on, less those that GitHub answers with 304. */
function countedRequests({ world }) {
  const paths = [];
  world.intercept(async (request, forward) => {
    const response = await forward();
    if (response.status !== 304) paths.push(`${request.method} ${new URL(request.url).pathname}`);
    return response;
  });
  return paths;
}

function loseComments({ world: { webhooks } }) {
  const { carry } = webhooks;
  webhooks.carry = (delivery) => delivery.name === "issue_comment" || carry(delivery);
}

/** Keeps webhooks arriving, about an issue that is no request. */
async function chatter(s, minutes) {
  const number = await s.open(s.writer, []);
  for (let minute = 0; minute < minutes; minute += 1) {
    await s.writer(`PATCH /issues/${number}`, { state: minute % 2 ? "open" : "closed" });
    await s.pass(MINUTE);
  }
}

const isLookup = async (request) =>
  request.url.endsWith("/graphql") && (await request.clone().text()).includes("nodes(ids");

const helpIn = (s, number) => s.messages(number).filter((body) => body.includes("/replan"));

test("while webhooks arrive, the sweep does not read the App's own words back", async () => {
  const s = await shop({
    agents: { plan: () => ({ result: plan("a", "b", "c") }) },
    jobs: { lengthOf: () => 6 * MINUTE },
  });
  await s.pass(10 * MINUTE);
  await s.open();
  await s.reach("building");
  await s.pass(2 * MINUTE);
  const paths = countedRequests(s);
  await s.reach("ready");
  await s.pass(10 * MINUTE);

  expect(paths).toContain("GET /repos/acme/shop/issues");
  expect(paths.filter((path) => /^GET .*\/(comments|reviews)$/.test(path))).toEqual([]);
});

test("a command that is lost among arriving webhooks is obeyed at the next sweep", async () => {
  const s = await shop();
  await s.open();
  await s.reach("ready");
  await s.pass(10 * MINUTE);
  const { number } = s.pullFrom("planloom/plan-1");
  loseComments(s);
  await s.say(1, "/planloom help");
  await s.say(number, "/planloom help");
  await chatter(s, 7);

  expect([helpIn(s, 1).length, helpIn(s, number).length]).toEqual([1, 1]);
});

test("a lost command is found behind many comments of a bot", async () => {
  const s = await shop();
  await s.open();
  await s.reach("ready");
  await s.pass(10 * MINUTE);
  loseComments(s);
  await s.say(1, "/planloom help");
  const bot = s.world.as(s.repo, s.world.hub.account("coverage[bot]", "Bot").login);
  for (let n = 0; n < 25; n += 1) await bot("POST /issues/1/comments", { body: `Report ${n}` });
  await s.pass(7 * MINUTE);

  expect(helpIn(s, 1)).toHaveLength(1);
});

test("an issue that is deleted during a sweep hides no command on another", async () => {
  const s = await shop({ webhooks: false });
  await s.open();
  await s.reach("ready");
  await s.pass(10 * MINUTE);
  const doomed = await s.open(s.writer, []);
  await s.say(doomed, "Opened by mistake.");
  await s.say(1, "/planloom help");
  let lookups = 0;
  s.world.intercept(async (request, forward) => {
    if (await isLookup(request)) {
      s.repo.issues.length = doomed - 1;
      lookups += 1;
    }
    return forward();
  });
  await s.until(() => helpIn(s, 1).length > 0, 2 * MINUTE);

  expect(lookups).toBe(1);
});

test("runs are still found while the query about issues is refused", async () => {
  const s = await shop({ webhooks: false });
  await s.open();
  await s.reach("building");
  s.world.intercept(async (request, forward) =>
    (await isLookup(request))
      ? Response.json({ data: null, errors: [{ type: "FORBIDDEN", message: "No." }] })
      : forward(),
  );
  await s.reach("ready");
  expect(s.paid("implement")).toHaveLength(2);
});
