import { expect, test } from "vitest";
import { dormancyOf } from "../../app/flow/reach/sites.ts";
import {
  addRepos,
  install,
  installationFor,
  removeRepos,
  suspend,
  uninstall,
  unsuspend,
} from "../../app/playground/world/installations.ts";
import {
  archiveRepo,
  deleteRepo,
  renameOwner,
  renameRepo,
  transferRepo,
  unarchiveRepo,
} from "../../app/playground/world/repo-changes.ts";
import { child, latch, plan } from "../support/agent.js";
import { scenario } from "../support/scenario.js";

/** A plan whose first implementer is held in the middle of its job. */
async function underWay({ agent, beside, ...options } = {}) {
  const held = latch();
  const s = await scenario({
    ...options,
    agent: { implementer: ({ task }) => (task.title === "a" ? held.opened : undefined), ...agent },
  });
  const other = beside && (await s.addRepo(beside));
  const { hub, webhooks } = s.playground;
  await s.writer.open();
  await s.until(() => s.runs("implementer").length > 0 && s.state() === "building");
  const requests = [];
  s.playground.intercept((request, forward) => {
    if (hub.actorFor(request.headers.get("authorization")?.split(" ")[1])?.installation)
      requests.push(new URL(request.url).pathname);
    return forward();
  });
  return {
    ...s,
    hub,
    other,
    requests,
    finishJob: held.open,
    app: s.stack.identity,
    installation: installationFor(hub, s.stack.identity, s.repo),
    losses: () => dormancyOf(s.plans.get("acme/shop#1")).map(({ loss }) => loss),
    /** Does something of which the App hears nothing. */
    async unheard(act) {
      const { carry } = webhooks;
      webhooks.carry = () => {};
      await act();
      webhooks.carry = carry;
    },
  };
}

const twoRepositories = {
  settings: { repos: ["api"] },
  beside: { slug: "acme/api", settings: { repos: ["shop"] } },
  agent: { planner: () => plan(child("a"), child("b", { repo: "acme/api", depends_on: ["a"] })) },
};

test("a plan follows an unannounced rename, and the repository that takes the name gets nothing", async () => {
  const s = await underWay();
  let heir;
  await s.unheard(async () => {
    await renameRepo(s.hub, s.repo, "store");
    heir = await s.addRepo({ slug: "acme/shop", onboard: false });
    await heir.writer.open({ labels: [] });
  });
  s.finishJob();
  await s.settled();
  expect(s.state()).toBe("ready");

  await transferRepo(s.hub, s.repo, "bolt");
  await s.settled();
  const writer = s.as("writer");
  await s.say(1, "/pause", writer);
  expect(s.state()).toBe("paused");
  await s.say(1, "/resume", writer);
  await writer.merge(s.planPull().number);
  await s.settled();

  expect(s.status()).toContain("Merged");
  expect(heir.repo.issues).toMatchObject([{ comments: [], labels: [], state: "open" }]);
  expect([heir.refs(), heir.jobs(), heir.repo.checkRuns]).toEqual([[], [], []]);
});

test("a plan over two repositories waits for one that it loses, and links by the names of today", async () => {
  const s = await underWay(twoRepositories);
  renameOwner(s.hub, s.repo.owner, "bolt");
  await renameRepo(s.hub, s.repo, "store");
  await s.until(() => s.plans.get("acme/shop#1").sites?.["acme/api"].slug === "bolt/api");
  removeRepos(s.hub, s.installation, s.other.repo);
  await s.until(() => s.losses().length > 0);
  s.finishJob();
  await s.settled();

  expect([s.state(), s.jobs().length]).toEqual(["needs-you", 2]);
  expect(s.messages()).toEqual([expect.stringContaining("bolt/api is out of the App's reach")]);

  addRepos(s.hub, s.installation, s.other.repo);
  await s.settled();
  expect(s.state()).toBe("ready");
  expect(s.messages().filter((text) => text.includes("goes on where"))).toHaveLength(1);
  expect(s.other.planPull("1-shop").body).toContain("bolt/store#1");
  expect(s.planPull().body).toContain(`bolt/api#${s.other.planPull("1-shop").number}`);
});

test.each([
  ["archived", (s) => archiveRepo(s.hub, s.repo), (s) => unarchiveRepo(s.hub, s.repo), 0],
  ["suspended", (s) => suspend(s.hub, s.installation), (s) => unsuspend(s.hub, s.installation), 1],
  ["removed", (s) => uninstall(s.hub, s.installation), (s) => install(s.hub, s.app, "acme"), 1],
])(
  "a plan finds out by itself that it is %s, sleeps, and goes on",
  async (loss, lose, restore, told) => {
    const s = await underWay();
    // The job's end is reported, but the App can no longer act on it.
    const { carry } = s.playground.webhooks;
    const late = [];
    s.playground.webhooks.carry = (delivery) => late.push(delivery);
    s.finishJob();
    await s.until(() =>
      late.some(({ name, payload }) => name === "workflow_run" && payload.action === "completed"),
    );
    await s.as("writer").comment(1, "/help");
    await s.unheard(() => lose(s));
    s.playground.webhooks.carry = carry;
    for (const delivery of late) await delivery.send();
    await s.settled();
    expect(s.losses()).toEqual([loss]);

    s.requests.length = 0;
    await s.stack.restartApp();
    await s.settled();
    expect(s.requests.filter((path) => path !== "/installation/repositories")).toEqual([]);

    await Promise.resolve(restore(s));
    await s.settled();
    expect([s.state(), s.losses(), s.jobs().length]).toEqual(["ready", [], 3]);
    expect(s.messages().filter((text) => text.includes("/replan"))).toHaveLength(1);
    expect(s.messages().filter((text) => text.includes("goes on where"))).toHaveLength(told);
  },
);

test("a dormant plan's slot goes to another repository, and a deleted repository's plan ends", async () => {
  const settings = { limits: { parallel_jobs: 1 } };
  const s = await underWay({
    settings,
    beside: { slug: "acme/api", settings },
    agent: {
      planner: ({ task }) => plan(task.title === "Second" ? "b" : "a"),
    },
  });
  await s.other.writer.open({ title: "Second" });
  await s.until(() => s.other.state() === "planning");
  expect(s.other.jobs()).toEqual([]);

  removeRepos(s.hub, s.installation, s.repo);
  await s.until(() => s.other.state() === "ready");
  addRepos(s.hub, s.installation, s.repo);
  await deleteRepo(s.hub, s.repo);
  s.finishJob();
  await s.settled();

  expect(s.plans.get("acme/shop#1")).toMatchObject({ end: "cancelled", dropped: [] });
});

test("a plan that has work in a deleted repository ends, and says why on its request", async () => {
  const s = await underWay(twoRepositories);
  await deleteRepo(s.hub, s.other.repo);
  await s.settled();

  expect(s.messages()).toEqual([expect.stringContaining("ended, because acme/api was deleted")]);
  expect([s.state(), s.childIssue("a").state]).toEqual(["", "closed"]);
});
