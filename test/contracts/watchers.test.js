import { expect, test } from "vitest";
import { changeSettings } from "../../app/flow/stewardship/changes.ts";
import { recognizer } from "../../contracts/roles/recognizer/contract.ts";
import { steward } from "../../contracts/roles/steward/contract.ts";
import { salvage } from "../../contracts/rows.ts";
import { rejectionMessage, validate } from "../../contracts/validate.ts";

const time = "2026-01-01T00:00:00Z";
const seen = {
  events: ["e1", "e2"].map((id) => ({ id, time, kind: "failure", text: "No.", signature: "s" })),
  items: [1, 2].map((issue) => ({
    issue,
    request: 1,
    version: "v",
    title: "T",
    state: "building",
    priority: 2,
  })),
};
const row = (kind, args, evidence = ["e1", "e2"]) => ({
  kind,
  rationale: "Twice.",
  evidence,
  args,
});

test("the recognizer is told of each bad row, and in the end loses only those", () => {
  const task = recognizer.task.parse(seen);
  const bad = [
    [row("cancel", { issue: 1 }, ["e1", "e9"]), "evidence cites e9"],
    [row("cancel", { issue: 1 }, ["e1", "e1"]), "needs 2 different"],
    [row("move", { issue: 2, after: [7] }), "args.after names 7"],
    [row("amend", { issue: 2 }), "args.text is missing"],
    [row("reject_plan", { issue: 2, text: "No." }), "is a child"],
    [row("defer", { signature: "other" }), "not the signature"],
    [row("merge", { issue: 1 }), "kind Invalid option"],
    [row("cancel", { issue: 1, branch: "main" }), "Planloom sets this"],
    ["cancel it", "expected object"],
  ];
  const good = row("Reject-Plan", { issue: "#1", text: "Wrong.", version: "mine" });
  const sent = {
    actions: [...bad.map(([one]) => one), good],
    findings: ["Fine.", { priority: 1, what: "Odd." }],
  };
  expect(rejectionMessage(validate(recognizer, { actions: [bad[0][0]] }, task).findings)).toContain(
    "actions[0].evidence: cites e9",
  );

  const { result, dropped } = salvage(recognizer, JSON.stringify(sent), task);
  expect(result.actions).toEqual([row("reject_plan", { issue: 1, text: "Wrong." })]);
  expect(result.findings).toEqual(["Fine.", '{"priority":1,"what":"Odd."}']);
  expect(dropped).toHaveLength(bad.length);
  for (const [one, why] of bad)
    expect(dropped).toContainEqual({
      row: typeof one === "string" ? one : JSON.stringify(one),
      because: expect.stringContaining(why),
    });

  const flood = salvage(recognizer, { actions: Array.from({ length: 99 }, () => good) }, task);
  expect([flood.result.actions.length, flood.dropped.length]).toEqual([10, 20]);
  expect(salvage(recognizer, { findings: '["cut sho' }, task).result.findings).toEqual([
    '["cut sho',
  ]);
});

test("the steward asks beside its actions, and a bad option costs only the question", () => {
  const task = steward.task.parse(seen);
  const asking = (issue) => ({
    summary: "Looked.",
    actions: [row("rearm", { issue: 1 })],
    question: {
      text: "Cancel?",
      options: [{ text: "Yes", action: row("cancel", { issue }) }, { text: "No" }],
    },
  });
  expect(validate(steward, asking(2), task).result).toMatchObject(asking(2));
  const { result, dropped } = salvage(steward, asking(9), task);
  expect([result.question, result.actions.length, dropped.length]).toEqual([undefined, 1, 1]);
  expect(salvage(steward, { actions: [] }, task)).toBeUndefined();
});

const FILE = `# Ours.
gate:   [ "npm test" ]  # quick

limits:
    usd_per_job: 5   # plenty
    # More to come.

protected_paths:
- db/**  # careful
sensitive_paths: auth/
phases: { docs: false }
`;

test.each([
  [FILE, "limits.usd_per_job", 4, FILE.replace("5  ", "4  ")],
  [FILE, "limits.children", 9, FILE.replace("plenty\n", "plenty\n    children: 9\n")],
  [FILE, "protected_paths", ["db/**", "*.sql"], FILE.replace("careful\n", 'careful\n- "*.sql"\n')],
  [FILE, "sensitive_paths", "pay/", FILE.replace("auth/", "[auth/, pay/]")],
  [FILE, "phases.docs", true, FILE.replace("false", "true")],
  [FILE, "roles.planner.effort", "high", `${FILE}roles:\n  planner:\n    effort: high\n`],
  ["limits: { children: 9 }", "limits.refer_backs", 2, "limits: { children: 9, refer_backs: 2 }"],
  ["# None yet.", "hold_code", true, "# None yet.\nhold_code: true\n"],
  ["limits: # none\n", "limits.children", 9, "limits: {children: 9} # none\n"],
  ["merge: auto\r\n", "hold_code", true, "merge: auto\r\nhold_code: true\r\n"],
])("proposal %# changes one setting, and nothing of the layout", (text, setting, value, wanted) => {
  expect(changeSettings(text, undefined, { setting, value })).toEqual({ text: wanted });
});

test.each([
  ["limits.usd_per_job", 6, "Only a person"],
  ["limits.refer_backs", 9, "Only a person"],
  ["merge", "auto", "Only a person"],
  ["phases.panel", false, "Only a person"],
  ["gate", "true", "Only a person"],
  ["sandbox.hosts", ["example.com"], "Only a person"],
  ["ignored_checks", ["*"], "Only a person"],
  ["sensitive_paths", ["!auth/"], "Only a person"],
  ["roles.reviewer.effort", "low", "Only a person"],
  ["limits.usd_per_job", "lots", "invalid"],
  ["limitz", 1, "invalid"],
  ["limits", 1, "invalid"],
  ["limits.usd_per_job", 5, "nothing"],
])("a proposal to set %s to %j is refused", (setting, value, why) => {
  expect(changeSettings(FILE, undefined, { setting, value })).toEqual({
    refused: expect.stringContaining(why),
  });
});
