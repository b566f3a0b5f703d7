import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { implementer } from "../../contracts/roles/implementer/contract.ts";
import { roles } from "../../contracts/roles/index.ts";
import { planner } from "../../contracts/roles/planner/contract.ts";
import { approves } from "../../contracts/roles/reviewer/checks.ts";
import { reviewer } from "../../contracts/roles/reviewer/contract.ts";
import { rejectionMessage, submissionShape, validate } from "../../contracts/validate.ts";
import { child, done } from "../support/agent.js";

const a = child("a", { satisfies: [1] });
const { id: _id, ...unnamed } = a;
const planOf = (children) => ({ rationale: "One file.", children });
const planWith = (fields) => planOf([{ ...a, ...fields }]);

const row = { criterion: "It adds", status: "verified", evidence: "add.test.js" };
const merge = { decision: "merge", rationale: "Fine.", per_criterion: [row] };
const referBack = { ...merge, decision: "refer-back" };
const concern = (severity, fields) => ({ severity, comment: "Fix it.", ...fields });
const reply = { body: "Fixed.", resolved: true };

const rejection = (...args) => rejectionMessage(validate(...args).findings ?? []);

describe("a near miss gives the canonical result, and its coercion is recorded", () => {
  const criteria = "children[0].acceptance_criteria";
  const [criterion] = a.acceptance_criteria;

  test.each([
    ["json-string", "children", planOf(JSON.stringify([a]))],
    ["json-string", "children[0].footprint", planWith({ footprint: JSON.stringify(a.footprint) })],
    ["json-string", "", JSON.stringify(JSON.stringify(planOf([a])))],
    ["keyed-object", "children", planOf({ a: unnamed })],
    ["keyed-object", "children", planOf({ a })],
    ["single-item", "children", planOf(a)],
    ["single-item", criteria, planWith({ acceptance_criteria: criterion })],
    ["wrapped-string", `${criteria}[0]`, planWith({ acceptance_criteria: [{ text: criterion }] })],
    ["null-field", "children[0].depends_on", planWith({ depends_on: null })],
    ["null-field", "question", { ...planOf([a]), question: null }],
    ["number-string", "children[0].points", planWith({ points: " 10 " })],
    ["number-string", "children[0].satisfies[0]", planWith({ satisfies: ["1"] })],
  ])("%s at %j", (rule, field, sent) => {
    const canonical = validate(planner, planOf([a]));

    expect(canonical).toMatchObject({ ok: true, coercions: [] });
    expect(validate(planner, sent)).toEqual({ ...canonical, coercions: [{ field, rule }] });
  });

  test.each(["Refer-Back", "refer_back", "REFER BACK"])("enum-spelling of %s", (decision) => {
    expect(validate(reviewer, { ...merge, decision, concerns: [concern("major")] })).toMatchObject({
      result: { decision: "refer-back" },
      coercions: [{ field: "decision", rule: "enum-spelling" }],
    });
  });

  test("several at once, with a number for the natural key", () => {
    const { result, coercions } = validate(implementer, {
      ...done,
      replies: JSON.stringify({ 2: reply }),
    });

    expect(result.replies).toEqual([{ concern: 2, ...reply }]);
    expect(coercions.map(({ rule }) => rule)).toEqual([
      "json-string",
      "keyed-object",
      "number-string",
    ]);
  });

  test("an object keyed by ids, one of which is spelled like the key itself", () => {
    expect(validate(planner, planOf({ id: unnamed })).result?.children).toMatchObject([
      { id: "id" },
    ]);
  });

  test("text that only looks like a list or a number stays text", () => {
    const fields = { title: "404", body: '["a"]', acceptance_criteria: "[x] It is there" };

    expect(validate(planner, planWith(fields)).result.children).toMatchObject([
      { ...fields, acceptance_criteria: ["[x] It is there"] },
    ]);
  });
});

describe("nothing is guessed", () => {
  test.each([
    ['children.b.id: is "a" but is listed under "b"', planOf({ b: a })],
    ["children[0].depends_on[0]:", planWith({ depends_on: [{ one: "b", other: "c" }] })],
    ["children[0].points:", planWith({ points: "5 or 10" })],
    ["children[0].points:", planWith({ points: "" })],
    ["children[0].title: is missing. Send it as a string", planWith({ title: null })],
    ["result: is not valid JSON", JSON.stringify(planOf([a])).slice(0, -5)],
    ["result:", [planOf([a])]],
  ])("%s", (words, sent) => {
    expect(rejection(planner, sent)).toContain(`- ${words}`);
  });

  test("a list in a string that is cut off is not taken for one item", () => {
    expect(
      rejection(planner, planWith({ acceptance_criteria: '["It adds", "It subtr' })),
    ).toContain("children[0].acceptance_criteria: is not valid JSON");
  });

  test("an unknown word is answered with the known ones", () => {
    expect(rejection(reviewer, { ...merge, decision: "lgtm" })).toMatch(/decision: .*"refer-back"/);
  });

  test("no value makes the validator throw, or passes as a verdict", async () => {
    const field = fc.constantFrom("children", "concerns", "question", "replies", "constructor");
    const payload = fc.oneof(fc.jsonValue(), fc.dictionary(field, fc.jsonValue()));
    await fc.assert(
      fc.property(fc.constantFrom(...roles), payload, (role, sent) => {
        expect(validate(role, sent).ok && role === reviewer).toBe(false);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe("what the App owns", () => {
  test.each(["branch", "pr_urls", "commit_sha", "priority", "spec_id"])("%s is refused", (name) => {
    expect(rejection(implementer, { ...done, [name]: "x" })).toContain(`${name}: Planloom sets`);
  });

  test("is found at any depth, and reported beside other faults", () => {
    const { findings } = validate(planner, planWith({ branch: "mine", title: " " }));

    expect(findings.map(({ field }) => field)).toEqual(["children[0].branch", "children[0].title"]);
  });

  test("may be null, or be a child's id", () => {
    expect(validate(planner, { ...planOf({ branch: unnamed }), pr_urls: null }).ok).toBe(true);
  });
});

describe("questions", () => {
  const question = { text: "Which currency?", options: ["EUR", "USD"] };

  // The steward's question is a field of its result.
  const others = roles.filter(({ name }) => name !== "steward");

  test.each(others)("$name takes one, and offers it, only if it may ask", (role) => {
    expect(validate(role, { question }).result).toEqual(role.mayAsk ? { question } : undefined);
    expect("question" in submissionShape(role).properties).toBe(role.mayAsk);
  });

  test("one must have text", () => {
    expect(rejection(planner, { question: { text: " " } })).toContain("question.text: must not");
  });

  test("one beside a whole result is a contradiction", () => {
    expect(rejection(implementer, { ...done, question })).toContain("not both");
  });
});

describe("the reviewer's rules", () => {
  const task = reviewer.task.parse({ acceptance_criteria: ["It adds"] });
  const unverified = { per_criterion: [{ ...row, status: "not_verified" }] };
  const contradiction = concern("minor", { class: "criterion_contradiction" });

  test.each([
    ["merge beside a blocker", { concerns: [concern("blocker")] }, "decision"],
    ["merge beside a major concern", { concerns: [concern("major")] }, "decision"],
    ["merge beside a minor contradiction", { concerns: [contradiction] }, "decision"],
    ["merge beside an unverified criterion", unverified, "decision"],
    ["a refer-back with nothing to fix", { decision: "refer-back" }, "concerns"],
    ["a criterion left out", { per_criterion: [] }, "per_criterion"],
    ["a criterion judged twice", { per_criterion: [row, row] }, "per_criterion[1].criterion"],
    [
      "an invented criterion",
      { per_criterion: [row, { ...row, criterion: "It flies" }] },
      "per_criterion[1].criterion",
    ],
  ])("%s is rejected", (_, fields, field) => {
    expect(validate(reviewer, { ...merge, ...fields }, task).findings).toMatchObject([{ field }]);
  });

  test.each([
    ["merge beside a minor concern", { ...merge, concerns: [concern("minor")] }, true],
    [
      "a rewrapped criterion",
      { ...merge, per_criterion: { ...row, criterion: "It\n adds" } },
      true,
    ],
    ["a refer-back with only minor concerns", { ...referBack, concerns: [concern("minor")] }, true],
    ["a refer-back for a contradiction", { ...referBack, concerns: [contradiction] }, false],
    ["a refer-back for an unverified criterion", { ...referBack, ...unverified }, false],
    ["an escalation", { ...merge, decision: "escalate" }, false],
  ])("%s is valid", (_, sent, lands) => {
    expect(approves(validate(reviewer, sent, task).result)).toBe(lands);
  });
});

describe("the reviewer's check of fixes", () => {
  const fixes = ["Rename it.", "Test it."].map((comment) => ({ comment, author: "writer" }));
  const task = reviewer.task.parse({ acceptance_criteria: ["It adds"], fixes });
  const fixed = (fix, is = true) => ({ fix, fixed: is, evidence: "Read it." });

  test.each([
    [[fixed(1)], "per_fix"],
    [[fixed(1), fixed(2), fixed(2)], "per_fix[2].fix"],
    [[fixed(1), fixed(2), fixed(3)], "per_fix[2].fix"],
    [[fixed(1), fixed(2, false)], "decision"],
  ])("a merge with %j is rejected for %s", (per_fix, field) => {
    expect(validate(reviewer, { ...merge, per_fix }, task).findings).toMatchObject([{ field }]);
  });

  test.each([
    ["merge", [], true],
    ["merge", [fixed(2), fixed(1)], true],
    ["refer-back", [fixed(1), fixed(2, false)], false],
  ])("%s with %j is valid", (decision, per_fix, lands) => {
    expect(approves(validate(reviewer, { ...merge, decision, per_fix }, task).result)).toBe(lands);
  });
});

describe("the implementer's rules", () => {
  const task = implementer.task.parse({ concerns: [{ comment: "Fix it." }] });
  const untouched = { paths: new Set(), change: [] };

  test("a reply must be to a concern of the task", () => {
    expect(rejection(implementer, { ...done, replies: { 2: reply } }, task)).toContain(
      "replies[0].concern: is 2",
    );
  });

  test("an empty change is rejected only when it is the first", () => {
    expect(rejection(implementer, done, task, untouched)).toContain("no file has changed");
    expect(validate(implementer, done, { ...task, resumed: true }, untouched).ok).toBe(true);
  });
});

test("a bad alternative of a union is answered with its own field", () => {
  const acceptance_criteria = [{ text: "It is live", probe: "deploy.yml" }];
  expect(rejection(planner, planWith({ acceptance_criteria }))).toContain(
    "acceptance_criteria[0].probe:",
  );
});

test("an issue may be given as #12", () => {
  const sent = { ...done, outcome: "prerequisite", existing_issue: "#12" };
  expect(validate(implementer, sent).result.existing_issue).toBe(12);
});
