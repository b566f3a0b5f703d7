import { execa } from "execa";
import { expect, test } from "vitest";

const simulate = (...args) =>
  execa("npm", ["run", "--silent", "simulate", "--", ...args], { reject: false });

const runs = [];
const total = (kind, name) => runs.reduce((sum, run) => sum + (run[kind][name] ?? 0), 0);
const fewerThan = (least, kind, names) => names.filter((name) => total(kind, name) < least);
const named = (prefix, names) => names.split(" ").map((name) => `${prefix} ${name}`);

test.each([
  ["1-25", "26-50"],
  ["51-75", "76-100"],
  ["101-125", "126-150"],
  ["151-175", "176-200"],
])(
  "seeds %s and %s lose and repeat nothing, land nothing unreviewed, and end",
  async (...ranges) => {
    const ended = await Promise.all(ranges.map((seeds) => simulate(seeds, "--json")));
    expect(ended.map(({ stderr }) => stderr)).toEqual(["", ""]);
    const totals = ended.map(({ stdout }) => JSON.parse(stdout));
    runs.push(...totals);
    expect(totals.flatMap(({ failures }) => failures)).toEqual([]);
  },
  600_000,
);

test("those seeds met each fault, and gave each check something to look at", () => {
  const faults = [
    "dropWebhook",
    "repeatWebhook",
    "delayWebhook",
    "failBefore",
    "failAfter",
    "loseRun",
    "crashInStore",
    "crashInRequest",
  ];
  expect(fewerThan(6, "injected", faults)).toEqual([]);
  const subjects = [
    "commands",
    "issues",
    "pull requests",
    "reviews",
    "paid jobs",
    "merges",
    "plans",
  ];
  expect(fewerThan(100, "checked", subjects)).toEqual([]);
  expect(fewerThan(20, "checked", ["specs"])).toEqual([]);
  expect(
    fewerThan(2, "checked", ["lessons", "proposals", "pauses", "links", "refer-backs"]),
  ).toEqual([]);
});

test("in those seeds each stewardship role ran, and its acts were both carried out and dropped", () => {
  const roles = named("ran:", "triager investigator recognizer steward");
  expect(fewerThan(3, "stewardship", roles)).toEqual([]);
  const actions = [
    ...named(
      "tried: triager",
      "requeue drop_dependency abandon_orphan close_finished propose_amendment",
    ),
    ...named(
      "tried: triager",
      "escalate_plan_defect pass_to_recognizer file_issue ask_person nothing",
    ),
    ...named("tried: steward", "amend move reprioritise link cancel rearm pause_role"),
    ...named("done:", "retry cancel amend replan link priority pass propose pause"),
    ...named("dropped:", "retry cancel amend link move priority propose"),
  ];
  expect(fewerThan(1, "stewardship", actions)).toEqual([]);
  // The recognizer wakes seldom, so any change to the App may cost it a kind or two.
  const rare = named(
    "tried: recognizer",
    "cancel move amend reject_plan file_issue defer propose_settings propose_prompt flag_outdated",
  );
  expect(fewerThan(1, "stewardship", rare).length).toBeLessThanOrEqual(3);
});

test("a seed's run is the same, whatever ran before it", async () => {
  const [alone, second] = await Promise.all(
    ["6", "5-6"].map((seeds) => simulate(seeds, "--trace")),
  );
  const trace = alone.stdout.slice(0, alone.stdout.indexOf("\ninjected:"));
  expect(trace).toContain("/dispatches: 200");
  expect(second.stdout).toContain(trace);
});
