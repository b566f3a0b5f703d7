import { expect, test } from "vitest";
import { LEDGER_PATH } from "../../contracts/lessons.ts";
import { plan } from "../support/agent.js";
import { shop } from "./shop.js";
import { usualAgents } from "./world/agents.js";
import { MINUTE } from "./world/time.js";

const agents = {
  plan: () => ({ result: plan("a") }),
  implement(run) {
    const product = usualAgents.implement(run);
    return { ...product, result: { ...product.result, observations: ["The gate is slow."] } };
  },
};

async function findFault(s) {
  await s.open();
  await s.reach("ready");
  await s.say(1, "/refer-back Close each file.");
  await s.pass(20 * MINUTE);
  return s.pullFrom("planloom/plan-1");
}

test("when the first answer to every write is lost and pinning is refused, a lesson and an observation are still written once", async () => {
  const s = await shop({ agents });
  const sent = new Set();
  s.world.intercept(async ({ method, body = "" }, forward) => {
    if (String(body).includes("pinIssue"))
      return Response.json({ errors: [{ type: "FORBIDDEN", message: "Not allowed." }] });
    const response = await forward();
    const write = /updateRefs.*refs\/heads.*"beforeOid":"\w+"|"title":"Planloom's/s.exec(body)?.[0];
    if (method === "GET" || !write || sent.has(write)) return response;
    sent.add(write);
    return Response.json({ message: "Bad gateway" }, { status: 502 });
  });
  const { number, pull } = await findFault(s);

  const { git } = s.repo;
  expect(sent.size).toBeGreaterThan(3);
  expect(git.text(git.files(pull.head.sha).get(LEDGER_PATH)).match(/^- .*/gm)).toEqual([
    `- Close each file. (#${number})`,
  ]);
  expect([s.state(), s.paid("review").length]).toEqual(["ready", 2]);
  const notebooks = s.repo.issues.filter(({ title }) => title === "Planloom's notebook");
  expect(notebooks.map(({ body, pinned }) => [body, pinned])).toEqual([
    [expect.stringContaining("| The gate is slow. | 2 | #1 |"), undefined],
  ]);
});

test("a ledger that cannot be written holds nothing up, and the plan PR has the lesson", async () => {
  const s = await shop({ agents });
  await s.push({ [`${LEDGER_PATH}/one.md`]: "It is a folder." });
  const { body } = await findFault(s);
  expect(s.state()).toBe("ready");
  expect(body).toMatch(/could not be written.*not a plain file.*\n\n- Close each file\./);
});
