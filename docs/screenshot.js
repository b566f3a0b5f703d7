// Runs a plan on the playground with a scripted agent, and photographs its page.
// With a folder as its argument, it also leaves every page there in light, dark and narrow layouts.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { stringify } from "yaml";
import { startLocalStack } from "../app/cli/local-stack.ts";
import { createRepo, seedFiles } from "../app/playground/world/repos.ts";
import { child, plan, startAgent } from "../test/support/agent.js";
import { launchChromium, signedIn } from "../test/support/browser.js";
import { clientFor } from "../test/support/person.js";

const CHILDREN = {
  table: ["Store discount codes"],
  money: ["Round prices in one place"],
  admin: ["Let staff create and retire codes", "table"],
  totals: ["Apply a code to the cart's total", "table", "money"],
  refunds: ["Refund discounted orders", "money"],
  field: ["Add the code field to checkout", "totals"],
  receipt: ["Show the discount on receipts", "totals"],
  guide: ["Describe discounts in the staff guide", "admin", "field"],
};
const titleOf = (id) => CHILDREN[id][0];
const forEver = () => new Promise(() => {});

const agent = await startAgent({
  planner({ spend }) {
    spend(0.84);
    const children = Object.entries(CHILDREN).map(([id, [title, ...depends_on]]) =>
      child(id, { title, depends_on }),
    );
    return {
      ...plan(...children),
      rationale: "Storage and rounding come first; checkout, receipts and the guide build on them.",
    };
  },
  implementer({ task, spend }) {
    spend(0.6 + task.title.length / 40);
    if ([titleOf("field"), titleOf("receipt")].includes(task.title)) return forEver();
    if (task.title !== titleOf("refunds")) return undefined;
    return {
      question: {
        text: "Should a refund make a single-use code valid again?",
        options: ["Yes, for a full refund", "No"],
      },
    };
  },
  reviewer({ task, spend }) {
    spend(0.31);
    return task.title === titleOf("totals") ? forEver() : undefined;
  },
});
const home = mkdtempSync(join(tmpdir(), "planloom-home-"));
const stack = await startLocalStack({
  machine: {
    env: { PATH: process.env.PATH, HOME: home, PLANLOOM_NO_SANDBOX: "1" },
    toolCache: join(home, "tools"),
    startUpMs: 0,
  },
  log: pino({ level: "error" }),
});
const browser = await launchChromium();
try {
  const { hub } = stack.playground;
  const repo = await createRepo(hub, { slug: "acme/shop", defaultBranch: "main" });
  const account = hub.account("you");
  repo.roles.set("you", "admin");
  await seedFiles(repo, account, { "README.md": "# Shop\n" }, "Start the shop");
  const phases = { dedupe: false, plan_review: false, discovery: false };
  await stack.onboard(repo, {
    ".github/planloom.yml": stringify({ engine: "command", agent_command: agent.command, phases }),
  });
  const number = await clientFor(hub, repo, { account }).open({
    title: "Accept discount codes at checkout",
  });

  const path = `/plans/${repo.id}/${number}`;
  const wide = { width: 1120, height: 800 };
  const page = await signedIn(browser, stack.dashboardUrl(), "you", { viewport: wide });
  await page.getByRole("link", { name: "Accept discount codes" }).click();
  for (const name of [
    `${titleOf("admin")}: Landed`,
    `${titleOf("refunds")}: Needs you`,
    `${titleOf("field")}: Building`,
  ])
    await page.getByRole("link", { name }).waitFor({ timeout: 180_000 });
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(import.meta.dirname, "dashboard.png") });

  const [folder] = process.argv.slice(2);
  for (const layout of folder ? ["light", "dark", "narrow"] : []) {
    await page.emulateMedia({ colorScheme: layout === "dark" ? "dark" : "light" });
    await page.setViewportSize(layout === "narrow" ? { width: 375, height: 800 } : wide);
    for (const [name, at] of Object.entries({
      plan: path,
      overview: "/",
      spend: "/spend",
      audit: "/audit",
    })) {
      await page.goto(stack.dashboardUrl() + at);
      await page.screenshot({ path: join(folder, `${name}-${layout}.png`), fullPage: true });
    }
  }
} finally {
  await browser.close();
  await stack.stop();
  agent.stop();
  rmSync(home, { recursive: true, force: true });
}
