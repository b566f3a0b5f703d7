import { expect, test } from "vitest";
import { readSettings } from "../../app/effects/read-settings.ts";
import { scenario } from "../support/scenario.js";

const PATH = ".github/planloom.yml";

test("a push to the organisation's file reaches a plan, and a public one shows none of its text", async () => {
  const s = await scenario({ private: false });
  const organisation = await s.addRepo({
    slug: "acme/.github",
    settings: "hush: 1",
    onboard: false,
  });
  await s.request();

  expect(s.messages()).toEqual([expect.stringContaining("the organisation's file, line 1")]);

  await organisation.writer.push("main", { [PATH]: "plan_approval: manual\nsetup: hush" });
  await s.settled();

  expect(s.messages().at(-1)).toContain("/approve");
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
