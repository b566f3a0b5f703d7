import { afterAll, beforeAll, expect, test } from "vitest";
import { child, plan } from "../support/agent.js";
import { launchChromium, signedIn } from "../support/browser.js";
import { scenario } from "../support/scenario.js";

const MARKUP = `<img src=x onerror="document.title='ran'"><b>&"`;

let browser;
beforeAll(async () => void (browser = await launchChromium()));
afterAll(() => browser.close());

async function textAt(page, url) {
  await page.goto(url);
  return page.locator("body").innerText();
}

test("a plan's page says what it needs, keeps text as text, and follows the plan without losing the reader's place", async () => {
  const s = await scenario({
    agent: {
      planner({ spend }) {
        spend(1.25);
        return plan(child("a", { title: `A ${MARKUP}` }), child("b", { depends_on: ["a"] }));
      },
      implementer({ task, nth, spend }) {
        spend(0.5);
        if (task.title === "b" && nth === 1)
          return {
            question: { text: `Which? ${MARKUP} [here](javascript:alert(1))`, options: ["Red"] },
          };
        return undefined;
      },
    },
  });
  await s.request({ title: `Paint ${MARKUP}` });
  await s.say(1, `/replan ${MARKUP}`, s.as("reader", "read"));
  const home = s.stack.dashboardUrl();
  const url = `${home}/plans/${s.repo.id}/1`;
  const page = await signedIn(browser, url, "reader", { viewport: { width: 375, height: 600 } });
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  expect(page.url()).toBe(url);

  for (const address of [home, `${home}/plans`, `${home}/spend`, `${home}/audit?show=all`, url]) {
    expect(await textAt(page, address)).toContain(`Paint ${MARKUP}`);
    expect(await page.locator("main :is(img, b, [href^=javascript])").count()).toBe(0);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(375);
  }
  expect(await page.locator("#needs").innerText()).toMatch(/Which\?[^]*Red[^]*\/answer 1/);
  expect(await page.locator("#needs a").getAttribute("href")).toBe(
    `${s.playground.hub.url}/acme/shop/issues/1`,
  );
  expect(await page.locator("#roles").innerText()).toMatch(
    /Planner\s+\$1.25\s+Implementer\s+\$1.00/,
  );
  const ignored = page.getByRole("listitem").filter({
    hasText: "reader commented /replan, which was ignored: they have no write access",
  });
  await ignored.locator("summary").click();
  const node = page.getByRole("link", { name: /^b: / });
  await node.focus();
  await page.locator(".graph").evaluate((graph) => graph.scrollTo(40, 0));
  const place = await page.locator(".graph").boundingBox();

  await s.writer.comment(1, "/pause");
  await page.getByText("No job starts and nothing lands").waitFor();
  expect((await page.locator(".graph").boundingBox()).y).toBeCloseTo(place.y, -1);
  expect(await ignored.locator("pre").innerText()).toBe(MARKUP);
  expect(await ignored.locator("pre").isVisible()).toBe(true);

  await s.say(1, "/resume");
  await s.say(1, "/answer 1 A");
  await page.getByRole("link", { name: "b: Landed" }).waitFor();
  expect(await page.locator("#work").innerText()).toMatch(/Issue #2\s+PR #\d/);
  await page.locator("#needs", { hasText: "is reviewed and green" }).waitFor();
  expect(await node.evaluate((link) => link.matches(":focus"))).toBe(true);
  expect(await page.locator(".graph").evaluate((graph) => graph.scrollLeft)).toBe(40);

  const trail = await textAt(page, `${home}/audit`);
  for (const line of [
    "writer labelled the request",
    "finished the plan job: $1.25",
    "writer commented /answer",
  ])
    expect(trail).toContain(line);
  expect(await textAt(page, `${home}/audit?show=writes`)).toContain(
    "merged a pull request into planloom/plan-1",
  );
  expect(complaints).toEqual([]);
});

test("a plan over two repositories shows only to those who can read both, until they sign out", async () => {
  const s = await scenario({
    settings: { repos: ["vault"] },
    agent: {
      planner({ spend }) {
        spend(2);
        return { question: { text: "Which vault?", options: [] } };
      },
    },
  });
  const vault = await s.addRepo({ slug: "acme/vault", settings: { repos: ["shop"] } });
  await s.request({ title: "Open the vault" });
  const reader = s.as("reader", "read");
  await s.say(await reader.open({ title: "An idea", labels: [] }), "/plan", reader);
  const home = s.stack.dashboardUrl();
  const url = `${home}/plans/${s.repo.id}/1`;

  const page = await signedIn(browser, home, "reader");
  for (const path of ["/", "/plans", `/plans?repo=${vault.repo.id}`, "/spend", "/audit?show=all"])
    expect(await textAt(page, home + path)).not.toMatch(/vault|\$2\.00|shop#1/);
  expect(await page.locator("main").innerText()).toContain(
    "reader commented /plan, which was ignored",
  );
  const [hidden, ...others] = await Promise.all(
    ["1", "2", "99", "x"].map(async (number) => {
      const response = await page.request.get(url.replace(/1$/, number));
      return [response.status(), await response.text()];
    }),
  );
  expect(hidden[0]).toBe(404);
  expect(others).toEqual([hidden, hidden, hidden]);

  const writers = await signedIn(browser, home, "writer");
  expect(await textAt(writers, home)).toMatch(/Spent today\s+\$2\.00[^]*Open the vault/);
  expect(await textAt(writers, `${home}/spend`)).toMatch(/Today in acme\s+\$2\.00\s+of \$/);
  const cookies = await writers.context().cookies();
  const cookie = cookies.map(({ name, value }) => `${name}=${value}`).join("; ");
  expect((await fetch(url, { headers: { cookie } })).status).toBe(200);
  await writers.getByRole("button", { name: "Sign out" }).click();
  await writers.getByRole("link", { name: "Sign in with GitHub" }).waitFor();
  expect((await fetch(url, { headers: { cookie } })).status).toBe(401);
});

test("the trail has a label once though the sweep finds it too, a failed first run with its PR, and the settings check", async () => {
  const s = await scenario({
    onboard: false,
    settings: { gate: "false" },
    intervals: { sweepMs: 200, idleSweepMs: 200 },
  });
  await s.request();
  await s.until(() => s.issue(2));
  await s.writer.merge(2);
  await s.until(() => s.messages(2).length > 0);
  const fork = await s.as("visitor", "read").openFork({ ".github/planloom.yml": "gate: make" });
  await s.until(() => s.check(s.issue(fork), "planloom/settings"));
  await s.until(() => s.plans.get("acme/shop#1").hearing.labels.length === 0);
  await s.settled();

  const url = `${s.stack.dashboardUrl()}/audit?show=all`;
  const trail = await textAt(await signedIn(browser, url, "writer"), url);
  expect(trail.match(/labelled the request/g)).toHaveLength(1);
  expect(trail).toMatch(/stopped at upkeep[^#]*#2 on GitHub/);
  expect(trail).toContain("checked the settings at");
});
