import { execa } from "execa";
import { expect, test } from "vitest";
import { recognizer } from "../../contracts/roles/recognizer/contract.ts";
import { steward } from "../../contracts/roles/steward/contract.ts";
import { triager } from "../../contracts/roles/triager/contract.ts";
import { actionKindsOf } from "./action-kinds.js";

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
    fewerThan(2, "checked", [
      "lessons",
      "proposals",
      "pauses",
      "paused roles",
      "links",
      "refer-backs",
      "closed pull requests",
      "caps, raised by people",
    ]),
  ).toEqual([]);
});

test("in those seeds each stewardship role ran, and its acts were both carried out and dropped", () => {
  const roles = named("ran:", "triager investigator recognizer steward");
  expect(fewerThan(3, "stewardship", roles)).toEqual([]);
  const actions = [
    ...[triager, steward, recognizer].flatMap((role) =>
      actionKindsOf(role).map((kind) => `tried: ${role.name} ${kind}`),
    ),
    // A child is closed only if a person picks that, which is too rare to count on.
    ...named(
      "done:",
      "retry cancel amend replan link unlink move priority pass propose defer pause",
    ),
    ...named("dropped:", "retry cancel amend replan link move priority propose"),
  ];
  expect(fewerThan(1, "stewardship", actions)).toEqual([]);
});

test("a seed's run is the same, whatever ran before it", async () => {
  const [alone, second] = await Promise.all(
    ["6", "5-6"].map((seeds) => simulate(seeds, "--trace")),
  );
  const trace = alone.stdout.slice(0, alone.stdout.indexOf("\ninjected:"));
  expect(trace).toContain("/dispatches: 200");
  expect(second.stdout).toContain(trace);
});
