import { expect, test } from "vitest";
import { readSettings } from "../../app/effects/read-settings.ts";
import { child, plan } from "../support/agent.js";
import { scenario } from "../support/scenario.js";

const PATH = ".github/planloom.yml";

test("a push to the organisation's file reaches a running plan, which shows none of its text", async () => {
  const s = await scenario({
    private: false,
    settings: { limits: { usd_per_day: 1000 } },
    agent: { planner: ({ spend }) => (spend(5), plan(child("a", { points: 1 }))) },
  });
  const organisation = await s.addRepo({
    slug: "acme/.github",
    settings: "hush: 1",
    onboard: false,
  });
  await s.request();
  expect(s.messages()).toEqual([expect.stringContaining("the organisation's file, line 1")]);

  const allow = (usd) =>
    organisation.writer.push("main", { [PATH]: `setup: hush\nlimits: {usd_per_day: ${usd}}` });
  await allow(5);
  await s.say(1, "/retry");
  expect(s.messages().at(-1)).toContain("reached `limits.usd_per_day`");

  await allow(50);
  await s.settled();
  expect(s.state()).toBe("ready");
  expect(JSON.stringify([s.messages(), s.status()])).not.toContain("hush");
});

test("a local run keeps the caps that its one file raises", async () => {
  const s = await scenario({ onboard: false });
  await s.stack.onboard(s.repo, { [PATH]: "limits: {parallel_jobs: 50, usd_per_day: 1}" });
  const github = { repo: async (_, slug) => clientOn(slug) };
  const clientOn = (slug) => {
    const [owner, repo] = slug.split("/");
    return { octokit: s.clientOf(s.stack.identity), at: { owner, repo } };
  };

  expect(await readSettings(github, 0, clientOn("acme/shop"))).toMatchObject({
    settings: { limits: { parallel_jobs: 50, usd_per_day: 1 } },
    warnings: [],
  });
});
