import { expect, onTestFinished } from "vitest";
import { seedFiles } from "../../app/playground/world/repos.ts";
import { byApp, isStatus, statesOf, statusOf } from "./view.js";
import { HOUR, SECOND } from "./world/time.js";
import { World } from "./world/world.js";

/** A running App and the repository `acme/shop` in simulated time. `before` acts ahead of the App's first start. */
export async function shop({
  webhooks = true,
  agents,
  jobs,
  intervals,
  solver,
  others = [],
  before,
  ...repository
} = {}) {
  const plans = new Map();
  const world = new World({
    agents,
    jobs,
    intervals,
    solver,
    onPlan: (plan) => plans.set(plan.request.number, plan),
  });
  let stopped = false;
  function stop() {
    if (stopped) return;
    stopped = true;
    world.stop();
    expect(world.app.errors).toEqual([]);
  }
  onTestFinished(stop);
  if (!webhooks) world.webhooks.carry = () => {};
  const repo = await world.addRepo({ slug: "acme/shop", ...repository });
  const { time } = world;
  const writer = world.as(repo, "writer");
  const issue = (number) => repo.issues[number - 1];
  const state = (number = 1) => statesOf(issue(number)).join();
  const messages = (number) =>
    issue(number)
      .comments.filter((one) => byApp(one) && !isStatus(one))
      .map(({ body }) => body);
  const until = async (condition, limit = HOUR) =>
    expect(
      await time.until(condition, limit),
      `${condition}\n${state()}\n${messages(1).join()}`,
    ).toBe(true);
  const s = {
    world,
    repo,
    others: await Promise.all(others.map((slug) => world.addRepo({ slug }))),
    writer,
    issue,
    state,
    messages,
    until,
    stop,
    pass: time.pass,
    reach: (wanted, limit, number) => until(() => state(number) === wanted, limit),
    status: () => statusOf(issue(1)),
    plan: (number = 1) => plans.get(number),
    pullFrom: (branch) => repo.issues.findLast(({ pull }) => pull?.head.ref === branch),
    paid: (kind) => world.jobs.paid.filter(({ job }) => !kind || job.kind === kind),
    factCount: () => world.app.store.database.prepare("select count(*) from facts").pluck().get(),
    push: (files) => seedFiles(repo, world.hub.account("writer"), files, "Edit by hand"),
    async open(who = writer, labels = ["planloom"], title = "Add the files") {
      return (await who("POST /issues", { title, body: "Please add them.", labels })).number;
    },
    async say(number, body) {
      await time.pass(2 * SECOND);
      await writer(`POST /issues/${number}/comments`, { body });
    },
  };
  await before?.(s);
  await world.start();
  await time.pass(5 * SECOND);
  return s;
}
