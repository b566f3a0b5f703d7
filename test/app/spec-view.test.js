import * as fc from "fast-check";
import { visit } from "unist-util-visit";
import { expect, test } from "vitest";
import { parseMarkdown } from "../../app/views/markdown.ts";
import { specChanges, specFindings, specTables } from "../../app/views/spec.ts";
import { specDrafter } from "../../contracts/roles/spec_drafter/contract.ts";
import { shownSize, SPEC_SIZE_LIMIT } from "../../contracts/spec/size.ts";
import { validate } from "../../contracts/validate.ts";
import { refunds, requirement } from "../support/agent.js";

const HEADINGS = 400;

function nodesOf(tree, type) {
  const found = [];
  visit(tree, type, (node) => void found.push(node));
  return found;
}

test("any text stays whole in its cell, within the size that the drafter is held to", async () => {
  const pieces = ["||", "|", "`", "``", "\\", "<b>", "*", "@ann", "fix #1", "![a](b)", " ", "&lt;"];
  const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 300, size: "max" });
  await fc.assert(
    fc.property(text, (middle) => {
      const written = `a${middle}z`;
      const spec = { ...refunds, requirements: [requirement("R1", written, undefined, written)] };
      const markdown = specTables(spec);
      const cells = nodesOf(parseMarkdown(markdown), "tableRow")[1].children;

      expect(cells).toHaveLength(4);
      expect(nodesOf(cells[1], ["html", "image", "emphasis", "strong"])).toEqual([]);
      expect(cells[2].children[1].value.replaceAll("\u2060", "")).toBe(written);
      expect(markdown.length).toBeLessThan(shownSize(spec) + HEADINGS);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("the largest spec fits a comment beside any number of findings and changes", () => {
  const [first] = refunds.requirements;
  const sized = (length) => ({
    ...refunds,
    requirements: Array.from({ length }, (_, at) => ({ ...first, id: `R${at + 1}` })),
  });
  let most = 100;
  while (shownSize(sized(most + 1)) <= SPEC_SIZE_LIMIT) most += 1;
  const spec = sized(most);
  const finding = { kind: "gap", requirements: [], explanation: "*".repeat(900), reason: "So." };
  const findings = Array.from({ length: 50 }, () => finding);
  const changes = specChanges({ ...spec, glossary: {} }, spec, 1);
  const page = [specTables(spec), specFindings(findings, findings, spec), changes].join("\n\n");

  expect([spec, sized(most + 1)].map((one) => validate(specDrafter, { spec: one }).ok)).toEqual([
    true,
    false,
  ]);
  expect(most).toBeGreaterThan(200);
  expect(page).toContain(`| R${most} | ${first.statement} | when \``);
  expect(page).toContain("And 48 more");
  expect(specFindings(findings.slice(0, 12), [], refunds)).not.toContain("no room");
  expect(page.length).toBeLessThan(62_000);
});

test("a change shows what was there before", () => {
  const [first, second] = refunds.requirements;
  const after = {
    ...refunds,
    requirements: [
      { ...first, when: "true" },
      { ...second, id: "R3" },
    ],
  };
  const shown = specChanges(refunds, after, 2);

  for (const line of ["since version 2", "added: R3", "removed: R2", "changed: R1"])
    expect(shown).toContain(line);
  expect(nodesOf(parseMarkdown(shown), "inlineCode").map(({ value }) => value)).toEqual([
    first.when,
    first.then,
    second.when,
    second.then,
  ]);
});
