import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { planloom } from "../../support/cli.js";
import { scenario } from "../../support/scenario.js";

const WORKFLOW = ".github/workflows/planloom.yml";
const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
const PRIVATE_KEY = keys.privateKey.export({ type: "pkcs8", format: "pem" });

/** A repository that is set up, and the built command with the App's credentials. */
async function patient(options) {
  const s = await scenario({ bundled: true, settings: { gate: "test -f README.md" }, ...options });
  const { identity, credentials } = s.stack;
  const env = {
    APP_ID: String(identity.id),
    PRIVATE_KEY: credentials.privateKey,
    GITHUB_API_URL: s.playground.hub.url,
  };
  const doctor = (...args) => planloom(["doctor", ...args], { env });
  async function problems(...args) {
    const { stdout, exitCode } = await doctor(...args, "--json");
    const { ok, findings } = JSON.parse(stdout);
    expect(exitCode).toBe(ok ? 0 : 1);
    return findings
      .filter(({ status, check }) => status !== "ok" && check !== "defaults")
      .map(
        ({ status, check, message, fix, detail = "" }) =>
          `${status} ${check}: ${message} ${fix} ${detail}`,
      );
  }
  return { ...s, env, doctor, problems };
}

const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test("a sound repository passes, and only a named one runs a job", async () => {
  const s = await patient();
  await s.addRepo({ slug: "acme/bare", onboard: false, settings: { gate: "true" } });
  const all = await s.doctor();

  expect(all).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/acme\/shop[^]*No faults\.$/),
  });
  expect(all.stdout).toContain("The organisation's defaults cannot be read");
  expect(all.stdout).not.toContain("acme/bare");
  expect(s.jobs()).toEqual([]);

  expect(await s.doctor("acme/shop")).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("Set-up and the gate pass"),
  });
  expect(s.roles()).toEqual([]);
  expect(await s.problems("acme/absent")).toEqual(matching(/^fault installation: .*not installed/));
  expect(await s.problems("acme/bare")).toEqual(
    matching(/^fault workflow: .*not on the default/, /^warning job/),
  );
  expect(await planloom(["doctor"], { env: { ...s.env, PRIVATE_KEY } })).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("Signing in as the App failed"),
  });
});

test.each([
  [{ gate: "echo broken; false" }, /gate fails[^]*broken/],
  [{ setup: "false", gate: "true" }, /`setup` command failed.*run `planloom doctor` again/],
  [{ engine: "codex", gate: "true" }, /model key[^]*OPENAI_API_KEY/],
])("the job finds what is wrong with %j", async (settings, pattern) => {
  const s = await patient({ settings });

  expect(await s.problems("acme/shop")).toEqual(matching(pattern));
});

test("every fault is found in one run, each with its fix", async () => {
  const s = await patient();
  const { identity } = s.stack;
  const workflow = await s.file("main", WORKFLOW);
  identity.webhook.url += "-mistyped";
  await s.writer.push("main", {
    [WORKFLOW]: workflow
      .replace(/run-name.*/, "")
      .replace("actions: read", "issues: write")
      .replace(/ref: "\w+"/, `ref: "${s.repo.git.branch("main")}"`),
    ".github/planloom.yml": "gates: npm test",
  });
  await s.settled();
  identity.events = identity.events.filter((name) => name !== "push");
  delete identity.permissions.workflows;
  s.repo.rules.push(
    { branch: "planloom/plan-*", requiredChecks: ["test"] },
    { branch: "planloom/child-*", classic: true, approvals: 1 },
  );

  expect(await s.problems()).toEqual(
    matching(
      /^fault permissions: .*workflows \(write\)/,
      /^fault permissions: .*events: push/,
      /^fault webhooks: .*404.*webhook URL/,
      /^fault workflow: .*not on the branch planloom\/action/,
      /^fault workflow: .*run-name/,
      /^fault workflow: .*actions: read/,
      /^warning workflow: .*token can write/,
      /^fault settings: .*Did you mean gate\?.*line 1/,
      /^warning rules: .*commit to planloom\/plan-\*.*requires checks/,
      /^fault rules: .*commit to planloom\/child-\*.*requires a pull request/,
      /^warning rules: .*delete planloom\/child-\*/,
    ),
  );
});

test("an old pin, a request not accepted, and rules on names and creation are found", async () => {
  const s = await patient();
  s.env.PLANLOOM_ACTION = "acme/planloom/action@v2";
  const named = { operator: "regex", pattern: "(?i)^PLANLOOM/(plan|child|action|upgrade)" };
  s.playground.intercept(async (request, forward) => {
    const path = decodeURIComponent(new URL(request.url).pathname);
    if (path.endsWith("/rulesets/1")) return Response.json({ name: "Names" });
    if (path.endsWith("/rulesets/2")) return Response.json({ current_user_can_bypass: "always" });
    if (path.includes("/rules/branches/")) {
      return Response.json([
        { type: "branch_name_pattern", ruleset_id: 1, parameters: named },
        { type: "update", ruleset_id: 2 },
        ...(path.endsWith("/action") ? [{ type: "creation", ruleset_id: 1 }] : []),
      ]);
    }
    if (path !== "/app/installations") return forward();
    const all = await (await forward()).json();
    return Response.json(
      all.map((one) => ({ ...one, permissions: { ...one.permissions, checks: "read" } })),
    );
  });

  expect(await s.problems()).toEqual(
    matching(
      /^fault installation: .*not accepted permissions: checks \(write\)/,
      /^warning workflow: .*another build/,
      /^fault rules: .*create planloom\/action: the ruleset “Names” restricts creations/,
      /^fault rules: .*create planloom\/setup: .*requires a name/,
    ),
  );
});

test.each([
  [[], "APP_ID"],
  [["shop"], "OWNER/REPO"],
])("%j with no credentials is wrong usage", async (args, words) => {
  expect(await planloom(["doctor", ...args, "--json"])).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining(words),
  });
});
