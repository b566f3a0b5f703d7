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
    for (const fault of [
      "dropWebhook",
      "repeatWebhook",
      "delayWebhook",
      "failBefore",
      "failAfter",
      "loseRun",
      "crashInStore",
      "crashInRequest",
    ])
      expect(injected[fault], fault).toBeGreaterThan(10);
    for (const subject of [
      "commands",
      "issues",
      "pull requests",
      "reviews",
      "paid jobs",
      "merges",
      "plans",
    ])
      expect(checked[subject], subject).toBeGreaterThan(50);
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
