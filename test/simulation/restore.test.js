import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { archiveRepo, renameRepo, unarchiveRepo } from "../../app/playground/world/repo-changes.ts";
import { child, plan } from "../support/agent.js";
import { shop } from "./shop.js";
import { childrenOf, isStatus, pullsOf } from "./view.js";
import { Store } from "./world/store.js";
import { MINUTE, SECOND } from "./world/time.js";

const agents = { plan: () => ({ result: plan("a", child("b", { depends_on: ["a"] })) }) };
const backUp = (s) => s.world.app.store.database.serialize();
const told = (s) => s.messages(1).filter((body) => body.includes("database"));

/** With no `image`, the App starts on a new database. */
async function restore({ world, pass }, image) {
  world.app.kill();
  world.app.store = new Store();
  if (image) world.app.store.database = new Database(image);
  await pass(10 * SECOND);
  await world.start();
}

/** All that a parked plan must leave alone. */
function traces({ repo }) {
  return [
    repo.runs.length,
    repo.issues.length,
    [...repo.git.refs],
    repo.issues.map(({ pull }) => pull?.reviews.length),
  ];
}

test("nothing from before the database starts a plan", async () => {
  const s = await shop({
    async before({ open, say, pass, writer }) {
      await open();
      await say(await open(writer, []), "/plan");
      await open(writer, ["planloom:ready"]);
      await pass(2 * SECOND);
    },
  });
  await s.say(1, "Any news?");
  await s.pass(7 * MINUTE);
  expect([s.paid(), s.messages(1), s.messages(2), s.messages(3)]).toEqual([[], [], [], []]);
});

test.each([3, 60, 180, 300])(
  "a backup from %i seconds into a plan parks it, and /resume takes up what exists",
  async (seconds) => {
    const s = await shop({ agents });
    await s.open();
    await s.pass(seconds * SECOND);
    const image = backUp(s);
    await s.reach("ready");
    await s.say(1, "/planloom help");
    await s.pass(5 * MINUTE);
    const [before, said, implemented] = [
      traces(s),
      s.messages(1).length,
      s.paid("implement").length,
    ];

    await restore(s, image);
    await s.pass(7 * MINUTE);
    await restore(s, backUp(s));
    await s.pass(7 * MINUTE);
    expect([s.state(), told(s).length, s.messages(1).length - said]).toEqual(["needs-you", 1, 1]);
    expect(traces(s)).toEqual(before);

    await s.say(1, "/resume");
    await s.reach("ready");
    const titles = s.repo.runs
      .filter(({ event }) => event === "workflow_dispatch")
      .map(({ title }) => title);
    expect(new Set(titles).size).toBe(titles.length);
    expect([
      childrenOf(s.repo, s.issue(1)).length,
      pullsOf(s.repo, s.issue(1)).length,
      s.paid("implement").length,
    ]).toEqual([2, 3, implemented]);
    expect(s.issue(1).comments.filter(isStatus)).toHaveLength(1);
  },
);

test("a /cancel that the backup lacks stops its stored work, and the label starts nothing again", async () => {
  const s = await shop();
  const empty = backUp(s);
  await s.open();
  await s.until(() =>
    Object.values(s.plan()?.pending ?? {}).some(({ type }) => type === "dispatch"),
  );
  const image = backUp(s);
  await s.say(1, "/cancel");
  await s.pass(10 * MINUTE);
  const before = traces(s);

  await restore(s, empty);
  await s.pass(7 * MINUTE);
  expect([traces(s), s.state(), told(s)]).toEqual([before, "", []]);
  await restore(s, image);
  await s.pass(7 * MINUTE);
  expect([traces(s), s.state(), told(s).length]).toEqual([before, "needs-you", 1]);
});

test("a plan that was merged after the backup ends as merged, at no cost", async () => {
  const s = await shop({ settings: { merge: "auto" } });
  await s.open();
  await s.until(() => s.repo.issues.length > 3);
  const image = backUp(s);
  await s.until(() => s.issue(1).state === "closed");
  await s.pass(5 * MINUTE);
  const before = traces(s);

  await restore(s, image);
  await s.pass(7 * MINUTE);
  expect([traces(s), s.state(), s.plan().end]).toEqual([before, "", "merged"]);
});

test.each(["new", "restored"])(
  "on a %s database, a request with no plan parks until /resume",
  async (kind) => {
    const s = await shop({ agents });
    const image = kind === "restored" ? backUp(s) : undefined;
    await s.open();
    await s.until(() => s.pullFrom("planloom/child-3"));
    await restore(s, image);
    await s.pass(7 * MINUTE);
    expect([s.state(), told(s).length, s.paid("plan").length]).toEqual(["needs-you", 1, 1]);

    await s.say(1, "/resume");
    await s.reach("ready");
    expect([s.repo.issues.length, s.paid("implement").length, told(s).length]).toEqual([6, 2, 1]);
  },
);

test("crashes park nothing", async () => {
  const s = await shop({ agents });
  await s.open();
  for (let crashes = 0; crashes < 100 && s.state() !== "ready"; crashes += 1) {
    await s.pass(17 * SECOND);
    if (crashes === 5) await s.say(1, "/status");
    await restore(s, (s.world.app.kill(), backUp(s)));
  }
  expect([s.state(), told(s)]).toEqual(["ready", []]);
});

test("a plan that is restored while dormant is compared with GitHub when it wakes", async () => {
  const s = await shop({ agents });
  await s.open();
  await s.reach("building");
  await archiveRepo(s.world.hub, s.repo);
  await s.pass(MINUTE);
  const image = backUp(s);
  await unarchiveRepo(s.world.hub, s.repo);
  await s.reach("ready");
  await archiveRepo(s.world.hub, s.repo);
  await restore(s, image);
  // It hears of this while it is still dormant.
  await renameRepo(s.world.hub, s.repo, "store");
  await s.pass(6 * MINUTE);
  const before = traces(s);

  await unarchiveRepo(s.world.hub, s.repo);
  await s.pass(10 * MINUTE);
  expect([s.state(), told(s).length, traces(s)]).toEqual(["needs-you", 1, before]);
});
