import { expect, test } from "vitest";
import { planloom } from "../../support/cli.js";
import { folderWith } from "../../support/folders.js";

const REFUNDS = `title: Refunds
inputs:
  amount: { type: int, min: 0, max: 6000 }
  tier: { type: enum, values: [free, pro] }
  weekday: { type: bool }
outputs:
  approved: { type: bool }
requirements:
  - { id: R1, statement: Refuse., when: tier == "free" && amount > 5000, then: "!approved" }
`;

const check = (text, ...options) =>
  planloom(["spec", "spec.yml", ...options], { cwd: folderWith({ "spec.yml": text }) });

test("each finding is a sentence with an example", async () => {
  const { stdout, exitCode } = await check(`${REFUNDS}
  - { id: R2, statement: Approve., when: amount == 6000, then: approved }
  - { id: R3, statement: Never., when: amount < 0, then: approved }
  - { id: R4, statement: Again., when: tier == "free" && amount == 5500, then: "!approved" }
  - { id: R5, statement: Small., when: amount < 6000 && (amount != 7 || tier == "free"), then: true }
witnesses:
  - { id: W1, expect: allowed, values: { tier: pro, amount: 6000, approved: false } }
  - { id: W2, expect: forbidden, values: { tier: pro, amount: 6000 } }
  - { id: W3, expect: forbidden, values: { amount: 6000, approved: false } }
`);
  expect(stdout.split("\n")).toEqual([
    "conflict: R1 and R2 disagree when tier is free and amount is 6000.",
    "vacuous: R3 never applies: no values within the bounds meet its condition.",
    "redundant: R4 adds nothing: it follows from R1.",
    "redundant: R5 adds nothing: it holds for all values.",
    "gap: No requirement applies when tier is pro and amount is 7.",
    "witness: W1 should be allowed, but R2 cannot be met when tier is pro, amount is 6000 and approved is false.",
    "witness: W2 should be forbidden, but every requirement is met when tier is pro, amount is 6000 and approved is true.",
    "spec.yml: 5 requirements, 7 findings.",
  ]);
  expect(exitCode).toBe(1);
});

test("reals are exact, and have values between any two", async () => {
  const { stdout } = await check(
    `title: Shares
inputs: { x: { type: real, min: 0, max: 1 }, n: { type: int } }
outputs: { y: { type: real }, z: { type: real }, whole: { type: int }, cents: { type: int } }
requirements:
  - { id: R1, statement: Between., when: x * 3 != 1 && x < 0.1 + 0.2 + 0.7, then: y > x && y < 1 }
  - { id: R2, statement: Half., when: x == 1, then: whole * 2 <= n && n < whole * 2 + 2 }
  - { id: R3, statement: Above., when: x > 0.4, then: z > x }
  - { id: R4, statement: Below., when: x > 0.4 && x <= 0.55, then: z < 0.55 }
  - { id: R5, statement: Tiny., when: x > 0.1 && x < 0.100000000000000000001, then: z == 0 }
  - { id: R6, statement: Round., when: x > 0.5, then: cents >= x * 100000 && cents < x * 100000 + 1 }
`,
    "--json",
  );
  expect(JSON.parse(stdout).findings).toMatchObject([
    { kind: "conflict", requirements: ["R3", "R4"], example: { x: 0.55 } },
    { kind: "gap", requirements: [], example: { x: "1/3" } },
  ]);
});

test("rounding is decided over any range, however its bounds are written", async () => {
  const { stdout } = await check(
    `title: Rounding
inputs: { x: { type: real, min: 0 } }
outputs: { cents: { type: int }, near: { type: int }, boxes: { type: int } }
requirements:
  - { id: R1, statement: Cents., then: cents - x * 100 <= 0.5 && x * 100 - cents < 0.5 }
  - { id: R2, statement: Near., then: near > x - 1 && near < x + 1 }
  - { id: R3, statement: Boxes., then: boxes * 2.5 >= x && (boxes - 1) * 2.5 < x }
`,
    "--json",
  );
  expect(JSON.parse(stdout)).toEqual({ findings: [] });
});

test("a sound spec exits with 0, and a malformed one with 1 and its place", async () => {
  const rest =
    '  - { id: R2, statement: Approve., when: tier == "pro" || amount <= 5000, then: approved }\n';
  const sound = await check(`\uFEFF${REFUNDS}${rest}`.replaceAll("\n", "\r\n"), "--json");
  expect([sound.exitCode, JSON.parse(sound.stdout)]).toEqual([0, { findings: [] }]);

  const malformed = await check(REFUNDS.replace("amount >", "amuont >"), "--json");
  const message =
    "requirements[0].when of R1, at position 19: amuont is neither an input nor an output. Did you mean amount?";
  expect(malformed.exitCode).toBe(1);
  expect(JSON.parse(malformed.stdout)).toEqual({ errors: [{ line: 9, message }] });
});
