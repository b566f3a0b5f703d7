// A stand-in for a coding agent, plugged in through the `command` engine. It follows a script.
import { readFileSync, writeFileSync } from "node:fs";

const task = JSON.parse(readFileSync(process.env.PLANLOOM_TASK, "utf8"));
const CAP = "Math.min(percent, 100)";

const work = {
  formatMoney: {
    title: "Format cents as dollars",
    criterion: "1999 cents is shown as $19.99",
    code: "export function formatMoney(cents) {\n  return `$${(cents / 100).toFixed(2)}`;\n}",
    checks: ['formatMoney(1999), "$19.99"'],
  },
  discount: {
    title: "Add percentage discounts",
    criterion: "A discount is never more than the amount",
    // The first version has a bug that its own test misses, for the reviewer to find.
    code: `export function discount(cents, percent) {\n  return Math.round((cents * ${task.cycle > 0 ? CAP : "percent"}) / 100);\n}`,
    checks: ["discount(1000, 10), 100", ...(task.cycle > 0 ? ["discount(1000, 150), 1000"] : [])],
  },
  tax: {
    title: "Add sales tax",
    criterion: "Tax is rounded to the nearest cent",
    code: "export function tax(cents, percent) {\n  return Math.round((cents * percent) / 100);\n}",
    checks: ["tax(999, 8), 80"],
  },
  receipt: {
    title: "Print the receipt",
    criterion: "The receipt has a line for each item, the discount, the tax and the total",
    dependsOn: ["formatMoney", "discount", "tax"],
    code: `import { subtotal } from "./cart.js";
import { discount } from "./discount.js";
import { formatMoney } from "./formatMoney.js";
import { tax } from "./tax.js";

export function receipt(items, discountPercent, taxPercent) {
  const off = discount(subtotal(items), discountPercent);
  const due = tax(subtotal(items) - off, taxPercent);
  return [
    ...items.map((item) => \`\${item.name} \${formatMoney(subtotal([item]))}\`),
    \`Discount \${formatMoney(off)}\`,
    \`Tax \${formatMoney(due)}\`,
    \`Total \${formatMoney(subtotal(items) - off + due)}\`,
  ];
}`,
    checks: [
      'receipt([{ name: "Tea", cents: 500, quantity: 2 }], 10, 8), ["Tea $10.00", "Discount $1.00", "Tax $0.72", "Total $9.72"]',
    ],
  },
};

const roles = {
  planner: () => ({
    rationale:
      "Money, discounts and tax are independent, so they are built side by side. The receipt uses all three.",
    children: Object.entries(work).map(([id, { title, criterion, dependsOn }], at) => ({
      id,
      title,
      body: `Add \`${id}\` in src/${id}.js, with a test.`,
      acceptance_criteria: [criterion],
      depends_on: dependsOn,
      footprint: { creates: [`src/${id}.js`, `test/${id}.test.js`] },
      points: 5,
      satisfies: [at + 1],
    })),
  }),

  plan_reviewer: () => ({ decision: "approve", summary: "Each child can be tested alone." }),

  implementer_discovery: () => ({
    scope: task.title,
    files: "src/cart.js shows the style.",
    dependencies: "Nothing calls the new code yet.",
    tests: "Run node --test.",
    approach: "One function, in a file of its own.",
    risks: "Amounts are in cents.",
  }),

  implementer() {
    const [id, { code, checks, criterion }] = Object.entries(work).find(
      ([, { title }]) => title === task.title,
    );
    const imports = `import assert from "node:assert/strict";\nimport { test } from "node:test";\nimport { ${id} } from "../src/${id}.js";`;
    const assertions = checks.map((check) => `  assert.deepEqual(${check});\n`).join("");
    writeFileSync(`src/${id}.js`, `${code}\n`);
    writeFileSync(
      `test/${id}.test.js`,
      `${imports}\n\ntest(${JSON.stringify(criterion)}, () => {\n${assertions}});\n`,
    );
    return {
      outcome: "done",
      summary:
        task.cycle > 0 ? "Caps the discount at 100%, with a test." : `Adds \`${id}\`, with a test.`,
    };
  },

  reviewer_discovery: () => ({
    diff_summary: task.title,
    criteria_map: "Each function has a test file of the same name.",
    first_thoughts: "It follows src/cart.js.",
    concerns: "Percentages outside 0 to 100.",
    lean: "Merge, if the bounds hold.",
  }),

  lens: () => ({
    findings:
      task.lens === "correctness"
        ? [
            {
              severity: "major",
              file: "src/receipt.js",
              line: 8,
              comment: "Tax may be charged on a negative amount.",
            },
          ]
        : [],
  }),

  skeptic: () => ({
    real: false,
    confidence: "high",
    evidence: "src/discount.js:2 caps the discount at the subtotal.",
  }),

  reviewer() {
    const sound = !task.diff.includes("+export function discount") || task.diff.includes(CAP);
    const concern = {
      severity: "major",
      file: "src/discount.js",
      line: 2,
      comment: "A discount over 100% makes the total negative.",
    };
    return {
      decision: sound ? "merge" : "refer-back",
      rationale: sound ? "Each criterion has a test." : "The discount has no upper bound.",
      per_criterion: task.acceptance_criteria.map((criterion, at) => ({
        criterion,
        status: sound ? "verified" : "not_verified",
        evidence: !sound
          ? "No test goes past 100%."
          : task.final
            ? `test/${Object.keys(work)[at]}.test.js`
            : "The new test.",
      })),
      concerns: sound ? [] : [concern],
    };
  },
};

writeFileSync(process.env.PLANLOOM_RESULT, JSON.stringify(roles[process.env.PLANLOOM_ROLE]()));
