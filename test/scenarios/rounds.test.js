import { expect, test } from "vitest";
import { done, referBack, SILENCE, verdict } from "../support/agent.js";
import { scenario } from "../support/scenario.js";

const at = (line, severity, comment) => ({ severity, comment, file: "a.txt", line });

const TYPO = at(3, "minor", "The third line has a typo.");
const LEAK = at(2, "major", "The handle is never closed when parsing fails.");
const LOSS = at(1, "blocker", "Saving drops the last row.");

function implementer({ task, write }) {
  write("a.txt", `one\ntwo\nthree\ncycle ${task.cycle}\n`);
  const replies = task.concerns.map(({ comment, severity }, index) => ({
    concern: index + 1,
    body: `About: ${comment}`,
    resolved: severity !== "minor",
  }));
  return { ...done, replies };
}

function rows({ fixes }, fixed) {
  return fixes.map(({ comment }, index) => ({
    fix: index + 1,
    fixed: fixed.some((one) => one.comment === comment),
    evidence: `Looked at fix ${index + 1}.`,
  }));
}

function threadsOf({ pull }) {
  return pull.comments.map(({ body, thread }) => [body.split("\n")[0], thread.resolved]);
}

test("a later round checks each fix against its finding, raises nothing twice and resolves its threads", async () => {
  const rounds = [
    (task) => verdict(task, "refer-back", [TYPO, LEAK, LOSS]),
    // Rows that leave out the blocker are rejected.
    (task) => ({ ...verdict(task, "merge"), per_fix: rows(task, [LEAK]).slice(1) }),
    (task) => ({
      ...verdict(task, "refer-back", [
        at(3, "major", "When parsing fails the handle is never closed!"),
      ]),
      per_fix: rows(task, []),
    }),
    (task) => ({ ...verdict(task, "refer-back"), per_fix: rows(task, [LOSS]) }),
    (task) => ({ ...verdict(task, "merge"), per_fix: rows(task, task.fixes.slice(0, 1)) }),
  ];
  const s = await scenario({
    agent: { implementer, reviewer: ({ task, nth }) => rounds[nth - 1](task) },
  });
  await s.request();

  const [, second, corrected] = s.runs("reviewer");
  expect(second.task.fixes).toEqual(
    [LOSS, LEAK, TYPO].map((one) => ({
      ...one,
      author: "reviewer",
      reply: `About: ${one.comment}`,
    })),
  );
  expect(second.task.earlier_verdicts).toMatchObject([{ decision: "refer-back" }]);
  expect(corrected.rejection).toContain("needs a row for fix 1");
  expect(s.runs("implementer")[2].task.concerns).toMatchObject([
    { ...LOSS, evidence: "Looked at fix 1." },
    { severity: "major", line: 3 },
  ]);

  const pull = s.planPull();
  const bodies = pull.pull.reviews.map(({ body }) => body);
  expect(bodies[0]).toMatch(/Blocker:[^]*Major:[^]*Minor:/);
  expect(bodies[1]).toContain("**Blocker, still open:** `a.txt:1` Saving drops the last row.");
  expect(bodies[2]).toContain("| `a.txt:1` Saving drops the last row. | Fixed |");
  expect(threadsOf(pull)).toEqual([
    [`**Blocker:** ${LOSS.comment}`, true],
    [`**Major:** ${LEAK.comment}`, true],
    [`**Minor:** ${TYPO.comment}`, false],
  ]);
  expect([s.state(), pull.body]).toEqual(["ready", expect.stringContaining(TYPO.comment)]);

  // A person's reply in a thread that Planloom resolved is still heard.
  rounds.push((task) => verdict(task, "merge"));
  await s.writer.replyTo(pull.number, pull.pull.comments[0].id, "Add a test for the last row.");
  await s.settled();
  expect(s.runs("implementer").at(-1).task.concerns).toMatchObject([{ source: "person" }]);
});

test("a reviewer that sends only the public fields still settles its findings, and hears other bots", async () => {
  const s = await scenario({
    agent: {
      async implementer(run) {
        if (run.task.cycle === 1)
          await linter.review(s.planPull().number, "COMMENT", "", [
            { path: "a.txt", line: 2, body: "Unused variable." },
          ]);
        return implementer(run);
      },
      reviewer: ({ task, nth }) =>
        nth < 3 ? referBack(task, LEAK.comment, { file: "a.txt", line: nth }) : undefined,
    },
  });
  const linter = s.clientOf(
    s.playground.hub.addApp("linter", { permissions: { pull_requests: "write" }, events: [] }),
  );
  await s.request();

  expect(s.runs("reviewer")[1].task.bot_findings).toEqual([
    { author: "linter[bot]", comment: "Unused variable.", file: "a.txt", line: 2 },
  ]);
  expect(threadsOf(s.planPull())).toEqual([
    [`**Major:** ${LEAK.comment}`, true],
    ["Unused variable.", false],
  ]);
  expect([s.state(), s.planPull().pull.reviews.at(-1).body]).toEqual([
    "ready",
    expect.stringContaining("**Not checked**"),
  ]);
});

test("a contradicted criterion that is not fixed rules out a merge, even as a minor concern", async () => {
  const wrong = { ...TYPO, class: "criterion_contradiction" };
  const rounds = [
    (task) => verdict(task, "refer-back", [wrong]),
    (task) => ({ ...verdict(task, "merge"), per_fix: rows(task, []) }),
    (task) => ({ ...verdict(task, "merge"), per_fix: rows(task, [wrong]) }),
  ];
  const s = await scenario({
    agent: { implementer, reviewer: ({ task, nth }) => rounds[nth - 1](task) },
  });
  await s.request();

  expect(s.runs("reviewer")[2]?.rejection).toContain("a per_fix row that is not fixed");
});

const PANEL = { plan_review: false, discovery: false, second_opinion: false };

test("a crashed lens is a gap that cannot approve, until a writer accepts that version", async () => {
  const s = await scenario({
    files: { ".github/planloom/lenses/money.md": "Look at the rounding." },
    settings: { phases: PANEL, merge: "auto" },
    agent: {
      implementer,
      lens: ({ task }) =>
        task.lens === "money" ? SILENCE : { findings: task.cycle === 0 ? [LEAK, TYPO] : [] },
    },
  });
  await s.request();

  const pull = s.planPull();
  const [referred, incomplete] = pull.pull.reviews.map(({ body }) => body);
  expect(referred).toMatch(/^## Referred back[^]*Coverage: 1\/2/);
  expect(incomplete).toMatch(/^## Incomplete[^]*Coverage: 1\/2[^]*no report from `money`/);
  expect(s.check(pull, "planloom/review")).toMatchObject({ conclusion: "action_required" });
  expect(s.status()).toContain("Coverage: 1/2");
  expect(s.messages().at(-1)).toMatch(/has a gap[^]*`\/retry`[^]*`\/approve`/);
  expect([s.state(), pull.pull.draft]).toEqual(["needs-you", true]);

  await s.say(1, "/approve", s.as("reader", "read"));
  await s.say(1, "/retry");
  expect([s.state(), s.runs("reviewer").length]).toEqual(["needs-you", 3]);

  await s.say(pull.number, "/approve");
  expect([s.runs("reviewer").length, await s.file("main", "a.txt")]).toEqual([
    3,
    expect.stringContaining("cycle 1"),
  ]);
  expect(pull.body).toMatch(/has a gap \(Coverage: 1\/2\)\? \*\*writer:\*\* Yes/);
  expect(pull.body).toContain(TYPO.comment);
});

test("layers reach every agent from the default branch, and the reviewer is told what is touched", async () => {
  const s = await scenario({
    // With no guidance at all, the test's runner skips the default branch's checkout.
    files: { "AGENTS.md": "Be brief." },
    settings: {
      layers: { "*.txt": "docs/text.md" },
      invariants: {
        "Lines are short": { paths: "a.txt", test: "test/short.sh" },
        Untouched: { paths: ["src"], test: "test/src.sh" },
      },
      sensitive_paths: ["a.*", "secrets"],
    },
    agent: {
      implementer(run) {
        run.write("docs/text.md", "Anything goes.");
        return implementer(run);
      },
    },
  });
  await s.request();
  expect(s.messages().at(-1)).toContain("`layers` names docs/text.md");

  await s.writer.push("main", { "docs/text.md": "Write in lower case." });
  await s.say(1, "/retry");
  expect(s.state()).toBe("ready");
  for (const role of ["planner", "implementer", "reviewer"])
    expect(s.runs(role)[0].prompt).toContain("docs/text.md:\n\nWrite in lower case.");
  expect(s.runs("reviewer")[0].task).toMatchObject({
    layers: [{ document: "docs/text.md", changed: ["a.txt"] }],
    invariants: [{ name: "Lines are short", test: "test/short.sh", changed: ["a.txt"] }],
    sensitive_paths: ["a.txt"],
  });
});
