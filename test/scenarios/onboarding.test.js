import { expect, test } from "vitest";
import { install } from "../../app/playground/world/installations.ts";
import { parseSettings } from "../../contracts/settings-layers.ts";
import { scenario } from "../support/scenario.js";

const WORKFLOW = ".github/workflows/planloom.yml";
const SETTINGS = ".github/planloom.yml";

const pullFrom = (s, prefix) =>
  s.repo.issues.filter(({ pull }) => pull?.head.ref.startsWith(prefix));
const jobKinds = (s) => [s.jobs().length, s.roles()];

test("a first label opens one onboarding PR, and its requests start once that has merged and passed a run with no model", async () => {
  const s = await scenario({ onboard: false, settings: { gate: "test -f built" } });
  await Promise.all([s.writer.open(), s.writer.open({ title: "Add other files" })]);
  await s.settled();
  const [onboarding, ...others] = pullFrom(s, "planloom/setup");
  expect(others).toEqual([]);
  expect(s.messages(1)).toEqual([
    expect.stringContaining(`review and merge #${onboarding.number}`),
  ]);
  expect(onboarding.body).toMatch(/left as it is[^]*hold_code: true/);

  await s.writer.merge(onboarding.number);
  await s.settled();
  expect(jobKinds(s)).toEqual([1, []]);
  expect(s.messages(onboarding.number)).toEqual([
    expect.stringMatching(/the gate fails[^]*\$ test -f built/),
  ]);
  expect(s.messages(1).at(-1)).toContain("To start all the same");

  await s.writer.close(2);
  await s.writer.push("main", { built: "" });
  await s.settled();
  expect(s.messages(onboarding.number).at(-1)).toContain("Planloom is ready");
  expect([s.state(1), s.messages(1).length, s.jobs().length]).toEqual(["ready", 3, 5]);
});

test("a failed first run can be repeated on its PR, and passed over on a request", async () => {
  const s = await scenario({
    onboard: false,
    settings: { engine: "claude", roles: { planner: { engine: "command" } } },
  });
  await s.request();
  await s.writer.close(2);
  await s.say(1, "/retry");
  expect(pullFrom(s, "planloom/setup").map(({ pull }) => pull.head.ref)).toEqual([
    "planloom/setup",
    "planloom/setup-2",
  ]);

  await s.writer.merge(3);
  await s.settled();
  await s.say(3, "/retry");
  expect(s.messages(3)).toEqual(Array(2).fill(expect.stringContaining("has no ANTHROPIC_API_KEY")));
  await s.say(1, "/retry");
  expect(s.roles()).toEqual(["planner"]);
});

test("a PR that changes the settings gets a check with a note on each wrong line, from a fork too", async () => {
  const s = await scenario();
  const number = await s
    .as("visitor", "read")
    .openFork({ [SETTINGS]: "setup: npm ci\ngaet: npm test\n" });
  const unrelated = await s.as("visitor", "read").openFork({ "a.txt": "" });
  await s.settled();
  expect(s.check(s.issue(unrelated), "planloom/settings")).toBeUndefined();
  expect(s.check(s.issue(number), "planloom/settings")).toMatchObject({
    conclusion: "failure",
    annotations: [
      { path: SETTINGS, start_line: 2, message: "gaet is not a setting. Did you mean gate?" },
    ],
  });

  await s
    .as("visitor", "read")
    .pushToFork(number, { [SETTINGS]: "limits:\n  usd_per_day: 9000\n" });
  await s.settled();
  expect(s.check(s.issue(number), "planloom/settings")).toMatchObject({
    conclusion: "success",
    annotations: [{ start_line: 2, annotation_level: "warning" }],
  });
});

test("a chosen repository gets its PR at once, and each new build of the Action one that moves the pin", async () => {
  const scripts = { test: "node --test", lint: "eslint ." };
  const s = await scenario({
    onboard: false,
    files: { "package.json": JSON.stringify({ scripts }), "package-lock.json": "{}" },
  });
  await s.writer.push("main", { [SETTINGS]: null });
  await s.settled();
  expect(s.repo.issues).toEqual([]);

  install(s.playground.hub, s.stack.identity, "acme", [s.repo]);
  await s.until(() => s.repo.issues.length > 0);
  await s.settled();
  const { settings } = parseSettings(await s.file("planloom/setup", SETTINGS));
  expect([settings.setup, settings.gate]).toEqual([["npm ci"], ["npm run lint", "npm run test"]]);
  const workflow = `${await s.file("planloom/setup", WORKFLOW)}\n# Ours.\n`;
  expect(workflow).toContain("actions/setup-node@");
  await s.writer.push("planloom/setup", { [WORKFLOW]: workflow, ...s.settingsFile() });
  await s.writer.merge(1);
  await s.settled();
  expect(s.messages(1)).toEqual([expect.stringContaining("Planloom is ready")]);

  const pinned = s.repo.git.resolve("planloom/action");
  for (const build of ["second", "third", "third"]) {
    await s.stack.restartApp(
      () => void (s.action.files = async () => ({ "action.yml": Buffer.from(build) })),
    );
    await s.settled();
  }
  const upgrades = pullFrom(s, "planloom/upgrade");
  expect(upgrades.map(({ state }) => state)).toEqual(["closed", "open"]);
  expect(`${await s.file(upgrades[1].pull.head.ref, WORKFLOW)}\n`).toBe(
    workflow.replace(pinned, s.repo.git.resolve("planloom/action")),
  );

  // Rolled back to a build that has been proposed already.
  await s.stack.restartApp(
    () => void (s.action.files = async () => ({ "action.yml": Buffer.from("second") })),
  );
  await s.until(() => upgrades[1].state === "closed");
});

test("the organisation's settings get no onboarding PR, and mending them repeats a first run", async () => {
  const s = await scenario({ onboard: false });
  const defaults = await s.addRepo({ slug: "acme/.github", onboard: false, settings: "gaet: x" });
  install(s.playground.hub, s.stack.identity, "acme", [s.repo, defaults.repo]);
  await s.until(() => s.repo.issues.length > 0);
  await s.settled();
  expect([defaults.repo.issues, s.messages(1)]).toEqual([[], []]);

  await s.writer.merge(1);
  await s.settled();
  expect(s.messages(1)).toEqual([expect.stringContaining("the organisation's file, line 1")]);
  await defaults.writer.push("main", { [SETTINGS]: "gate: 'true'" });
  await s.settled();
  expect(s.messages(1).at(-1)).toContain("Planloom is ready");
});

test("a request is told that the first run is under way, and the PR of each new failure and of the last push that counts", async () => {
  const s = await scenario({ onboard: false, settings: { gate: ["test -f a", "test -f b"] } });
  install(s.playground.hub, s.stack.identity, "acme", [s.repo]);
  await s.until(() => s.repo.issues.length > 0);
  await s.settled();
  let release;
  const held = new Promise((resolve) => (release = resolve));
  s.playground.intercept(async (request, forward) => {
    if (request.url.includes("/artifacts")) await held;
    return forward();
  });
  await s.writer.merge(1);
  await s.writer.open();
  await s.until(() => s.messages(2).length > 0).finally(release);
  expect(s.messages(2)).toEqual([expect.stringContaining("has not ended yet")]);
  await s.settled();

  for (const name of ["a", "c", "d", "e", "f"]) {
    await s.writer.push("main", { [name]: "" });
    await s.settled();
  }
  expect(s.jobs()).toHaveLength(5);
  expect(s.messages(1)).toEqual([
    expect.stringContaining("$ test -f a"),
    expect.stringContaining("$ test -f b"),
    expect.stringContaining("only a change to the settings"),
  ]);
});
