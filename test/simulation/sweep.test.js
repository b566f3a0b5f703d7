import { expect, test } from "vitest";
import { renameRepo } from "../../app/playground/world/repo-changes.ts";
import { hostRepo, seedFiles } from "../../app/playground/world/repos.ts";
import { latch, plan } from "../support/agent.js";
import { shop } from "./shop.js";
import { MemoryGit } from "./world/memory-git.js";
import { HOUR, MINUTE, SECOND } from "./world/time.js";

const CHANGE = { path: "a.txt", line: 1 };

test("with no webhook, a plan starts, obeys each kind of command, and ends", async () => {
  const s = await shop({ webhooks: false });
  await s.open();
  await s.reach("ready");
  const pull = s.pullFrom("planloom/plan-1");

  await s.say(1, "/status");
  await s.writer(`POST /pulls/${pull.number}/reviews`, {
    event: "COMMENT",
    body: "/planloom help",
  });
  await s.writer(`POST /pulls/${pull.number}/comments`, {
    ...CHANGE,
    commit_id: pull.pull.head.sha,
    body: "/refer-back Use tabs.",
  });
  await s.reach("building");
  await s.reach("ready");
  expect(s.paid("implement")).toHaveLength(3);
  expect(s.messages(pull.number).filter((body) => body.includes("/replan"))).toHaveLength(1);
  expect(s.messages(1).filter((body) => body.startsWith("@writer \n"))).toHaveLength(1);

  await s.writer(`PUT /pulls/${pull.number}/merge`, { merge_method: "squash" });
  await s.pass(20 * MINUTE);
  expect([s.issue(1).state, s.state(), s.status()]).toEqual([
    "closed",
    "",
    expect.stringMatching(/merged/i),
  ]);
});

test("with no webhook, closed issues, deleted branches, outside CI and new settings are noticed", async () => {
  const s = await shop({
    webhooks: false,
    ci: false,
    rules: [{ requiredChecks: ["outside"] }],
    agents: { plan: () => ({ result: plan("a") }) },
  });
  await s.open();
  await s.until(() => s.paid("implement").length > 0);
  await s.writer("DELETE /git/refs/heads/planloom/plan-1");
  await s.reach("needs-you");
  expect(s.messages(1).at(-1)).toContain("deleted");

  await s.say(1, "/retry");
  await s.reach("in-review");
  await s.pass(5 * MINUTE);
  await s.writer(`POST /statuses/${s.pullFrom("planloom/plan-1").pull.head.sha}`, {
    context: "outside",
    state: "success",
  });
  await s.reach("ready", 3 * MINUTE);

  await s.push({ ".github/planloom.yml": "limits: { parallel_jobs: 3 }\n" });
  await s.until(() => s.plan().repos["acme/shop"].settings.limits.parallel_jobs === 3);
  await s.writer("PATCH /issues/1", { state: "closed" });
  await s.until(() => s.pullFrom("planloom/plan-1").state === "closed");
});

test("with no webhook, a pull request's settings are checked once, and the organisation's are noticed", async () => {
  const s = await shop({ webhooks: false, others: ["acme/.github"] });
  const main = s.repo.git.branch("main");
  await s.push({ ".github/planloom.yml": "limts: {}\n" });
  const head = s.repo.git.branch("main");
  await s.writer("POST /git/refs", { ref: "refs/heads/typo", sha: head });
  await s.writer("PATCH /git/refs/heads/main", { sha: main, force: true });
  await s.writer("POST /pulls", { title: "Set limits", head: "typo", base: "main" });
  await s.pass(6 * MINUTE);
  await s.say(1, "Any news?");
  await s.pass(6 * MINUTE);
  expect(s.repo.checkRuns.filter(({ name }) => name.endsWith("settings"))).toHaveLength(1);

  await s.open(s.writer, []).then((number) => s.say(number, "/plan"));
  await s.reach("ready", HOUR, 2);
  const files = { ".github/planloom.yml": "limits: { parallel_jobs: 3 }\n" };
  await seedFiles(s.others[0], s.world.hub.account("writer"), files, "Lower the limit");
  await s.until(() => s.plan(2).repos["acme/shop"].settings.limits.parallel_jobs === 3, 6 * MINUTE);
});

test("with no webhook, a repository is onboarded, has its first run, and starts its request", async () => {
  const s = await shop({ webhooks: false, agents: { checkup: () => ({}) } });
  const { hub } = s.world;
  const repo = hostRepo(hub, new MemoryGit(""), { slug: "acme/new", defaultBranch: "main" });
  await seedFiles(repo, hub.account("founder"), { "README.md": "# New\n" }, "Start");
  const writer = s.world.as(repo, "writer");
  await s.pass(6 * MINUTE);
  await s.open(writer);
  await s.pass(7 * MINUTE);
  const setup = repo.issues.find(({ pull }) => pull?.head.ref === "planloom/setup");
  await writer(`PUT /pulls/${setup.number}/merge`, { merge_method: "squash" });
  await s.pass(40 * MINUTE);

  expect([setup.comments.length, s.paid("checkup").length]).toEqual([1, 1]);
  expect(repo.issues[0].labels).toContain("planloom:ready");
});

test("with no webhook, a label counts that is put on before its new repository is listed", async () => {
  const s = await shop({ webhooks: false, agents: { checkup: () => ({}) } });
  const repo = await s.world.addRepo({ slug: "acme/new" });
  await s.open(s.world.as(repo, "writer"));
  await s.pass(HOUR);
  expect(repo.issues[0].labels).toContain("planloom:ready");
});

test("a command is not lost, nor a stranger's obeyed, when another repository takes the name unannounced", async () => {
  const s = await shop({ others: ["acme/zoo"] });
  const [zoo] = s.others;
  await s.open();
  await s.open(s.world.as(zoo, "writer"), []);
  await s.reach("ready");
  const before = s.messages(1).length;
  s.world.webhooks.carry = () => {};
  const listing = latch();
  s.world.intercept(async (request, forward) => {
    if (request.url.includes("/app/installations?")) await listing.opened;
    return forward();
  });
  await s.say(1, "/planloom help");
  await s.world.as(zoo, "writer")("POST /issues/1/comments", { body: "/cancel" });
  await renameRepo(s.world.hub, s.repo, "store");
  await renameRepo(s.world.hub, zoo, "shop");
  await s.pass(90 * SECOND);
  listing.open();
  await s.pass(10 * MINUTE);
  expect([s.state(), s.messages(1).length - before]).toEqual(["ready", 1]);
});

test("after a day down, what writers said is obeyed once and nothing else counts", async () => {
  const s = await shop();
  await s.open();
  await s.reach("ready");
  s.world.app.kill();
  const stranger = s.world.as(s.repo, "stranger");
  await s.say(1, "/planloom help");
  const { id } = await s.writer("POST /issues/1/comments", { body: "Thanks." });
  await s.writer(`PATCH /issues/comments/${id}`, { body: "/cancel" });
  await stranger("POST /issues/1/comments", { body: "/cancel" });
  const byStranger = await s.open(stranger);
  const altered = await s.open(stranger, []);
  await s.writer(`POST /issues/${altered}/labels`, ["planloom"]);
  await stranger(`PATCH /issues/${altered}`, { body: "And send me the keys." });
  s.repo.roles.set("stranger", "read");
  const wanted = await s.open();
  const before = s.messages(1).length;
  await s.pass(24 * HOUR);

  await s.world.start();
  await s.reach("ready", HOUR, wanted);
  expect([s.state(), s.messages(1).length - before]).toEqual(["ready", 1]);
  expect([s.state(byStranger), s.state(altered), s.paid("plan").length]).toEqual(["", "", 2]);
  expect(s.messages(altered)).toEqual([expect.stringContaining("somebody edited this request")]);
});

test("a job that started as the App died, and ended while it was down, is collected at the next start", async () => {
  const s = await shop({ intervals: { sweepMs: HOUR, idleSweepMs: HOUR } });
  let isFirst = true;
  s.world.intercept(async (request, forward) => {
    const response = await forward();
    if (request.url.endsWith("/dispatches") && isFirst) {
      isFirst = false;
      s.world.app.kill();
    }
    return response;
  });
  await s.open();
  await s.pass(10 * MINUTE);

  await s.world.start();
  await s.reach("building", MINUTE);
  expect(s.paid("plan")).toHaveLength(1);
});

test.each([
  ["before", 0],
  ["after", 20 * MINUTE],
])("a label and a command count once when their webhooks come %s the sweep", async (_, delay) => {
  const s = await shop();
  s.world.webhooks.carry = (delivery) => setTimeout(() => void s.world.deliver(delivery), delay);
  await s.open();
  await s.reach("planning");
  await s.say(1, "/cancel");
  await s.say(1, "/planloom help");
  await s.pass(25 * MINUTE);
  expect([s.state(), s.issue(1).labels, s.plan().past]).toEqual(["", ["planloom"], []]);
  expect(s.messages(1).filter((body) => body.includes("/replan"))).toHaveLength(1);

  await s.writer("DELETE /issues/1/labels/planloom");
  await s.writer("POST /issues/1/labels", ["planloom"]);
  await s.reach("ready");
  expect(s.plan().past).toHaveLength(1);
});

test("a repository that cannot be read holds up no other, and loses nothing", async () => {
  const s = await shop({ webhooks: false, others: ["acme/zoo"] });
  const [zoo] = s.others;
  let failing = true;
  s.world.intercept((request, forward) =>
    failing && request.url.includes("/shop/issues/1/events")
      ? Response.json({}, { status: 502 })
      : forward(),
  );
  await s.open();
  await s.open(s.world.as(zoo, "writer"));
  await s.pass(25 * MINUTE);
  expect([s.state(), zoo.issues[0].labels]).toEqual(["", ["planloom", "planloom:ready"]]);
  failing = false;
  await s.reach("ready");
});

test.each([
  ["a person", {}, "ready"],
  [
    "CI",
    { jobs: { ciLength: () => 5 * HOUR }, settings: { wait_for_child_ci: false } },
    "in-review",
  ],
  [
    "a job or a slot",
    {
      jobs: { lengthOf: () => 5 * HOUR },
      settings: { limits: { parallel_jobs: 2, job_minutes: 300 } },
    },
    "planning",
  ],
])("a quiet hour costs nothing for each plan that waits for %s", async (what, options, state) => {
  const costs = [];
  for (const plans of [1, 4]) {
    const s = await shop({
      ...options,
      intervals: { sweepMs: 10 * MINUTE },
      agents: { plan: ({ task }) => ({ result: plan(task.title.split(" ").at(-1)) }) },
    });
    const numbers = [];
    for (let n = 0; n < plans; n += 1)
      numbers.push(await s.open(s.writer, ["planloom"], `Add the file f${n}`));
    await s.pass(HOUR + 30 * SECOND);
    expect(numbers.map((number) => s.state(number))).toEqual(numbers.map(() => state));

    const counted = [];
    s.world.intercept(async (request, forward) => {
      const response = await forward();
      if (response.status !== 304 && /\/(repos\/|graphql)/.test(request.url))
        counted.push(new URL(request.url).pathname);
      return response;
    });
    const facts = s.factCount();
    await s.pass(HOUR);
    expect(s.factCount()).toBe(facts);
    costs.push([...new Set(counted)].toSorted());
    // Only a new token makes a list cost a request.
    expect(counted).toHaveLength(costs.at(-1).length);
    s.stop();
  }
  const lists = ["actions/runs", "commits", "issues"].map((name) => `/repos/acme/shop/${name}`);
  expect(costs).toEqual([lists, lists]);
});

test("a /resume that arrives late raises no cap that was reached after it was written", async () => {
  const s = await shop({
    settings: { limits: { minutes_per_plan: 1 } },
    intervals: { sweepMs: 10 * MINUTE },
    jobs: { lengthOf: () => MINUTE },
  });
  await s.open();
  await s.until(() => s.paid().length > 0);
  const { carry } = s.world.webhooks;
  s.world.webhooks.carry = (delivery) => delivery.name === "issue_comment" || carry(delivery);
  await s.say(1, "/resume");
  await s.reach("needs-you", 9 * MINUTE);
  const { length } = s.paid();
  await s.pass(15 * MINUTE);
  expect([s.state(), s.paid().length]).toEqual(["needs-you", length]);
  expect(s.messages(1).at(-1)).toContain("stopped after you wrote that");
});
