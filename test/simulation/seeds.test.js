import { execa } from "execa";
import { expect, test } from "vitest";

const simulate = (...args) =>
  execa("npm", ["run", "--silent", "simulate", "--", ...args], { reject: false });

test.concurrent.each(["1-100", "101-200"])(
  "seeds %s lose and repeat nothing, land nothing unreviewed, and end",
  async (seeds) => {
    const { stdout, stderr } = await simulate(seeds, "--json");
    expect(stderr).toBe("");
    const { failures, injected, checked } = JSON.parse(stdout);
    expect(failures).toEqual([]);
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
    expect(faults.filter((fault) => (injected[fault] ?? 0) < 3)).toEqual([]);
    const subjects = [
      "commands",
      "issues",
      "pull requests",
      "reviews",
      "paid jobs",
      "merges",
      "plans",
    ];
    expect(subjects.filter((subject) => (checked[subject] ?? 0) < 50)).toEqual([]);
    expect(checked.specs).toBeGreaterThan(10);
    expect(checked.lessons).toBeGreaterThan(0);
  },
  600_000,
);

test("a seed's run is the same, whatever ran before it", async () => {
  const [alone, second] = await Promise.all(
    ["6", "5-6"].map((seeds) => simulate(seeds, "--trace")),
  );
  const trace = alone.stdout.slice(0, alone.stdout.indexOf("\ninjected:"));
  expect(trace).toContain("/dispatches: 200");
  expect(second.stdout).toContain(trace);
});
