import * as fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { renderPrompt } from "../../contracts/prompt.ts";
import { roles } from "../../contracts/roles/index.ts";
import { reviewer } from "../../contracts/roles/reviewer/contract.ts";
import { fence } from "../../contracts/text.ts";
import { submissionShape, validate } from "../../contracts/validate.ts";

const extras = { delivery: "Call the tool." };
const render = (fields, more) =>
  renderPrompt(reviewer, reviewer.task.parse(fields), { ...extras, ...more });
const blocksOf = (markdown) => fromMarkdown(markdown).children;

const pieces = ["`", "```", "````", "~~~", "\n", "\r\n", "\r", "   ", "# Your task", "-->", "a"];
const hostile = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 20 });

test.each(roles)("each example in the $name prompt is valid as it stands", (role) => {
  const examples = blocksOf(role.prompt).filter(({ lang }) => lang === "json");

  expect(examples).not.toEqual([]);
  for (const { value } of examples)
    expect(validate(role, value)).toMatchObject({ ok: true, coercions: [] });
});

test.each(roles)("the $name prompt shows its tool's schema, which is one object", (role) => {
  const shape = submissionShape(role);

  expect(renderPrompt(role, {}, extras)).toContain(JSON.stringify(shape));
  expect([shape.type, shape.anyOf, shape.oneOf]).toEqual(["object", undefined, undefined]);
});

test("no text can close its fence", async () => {
  await fc.assert(
    fc.property(hostile, (text) => {
      const [code, ...rest] = blocksOf(`${fence(text)}\n\nAfter`);
      expect(code.value.trim()).toBe(text.trim());
      expect(rest).toMatchObject([{ type: "paragraph" }]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("no text in a task can add to the prompt's own words", async () => {
  function ownWords(text) {
    const prompt = render({
      title: text,
      body: text,
      diff: text,
      acceptance_criteria: [text],
      answers: [{ question: text, answer: text, author: text }],
      concerns: [{ comment: text, evidence: text }],
    });
    return blocksOf(prompt).map(({ type, position: { start, end } }) =>
      type === "code" ? type : prompt.slice(start.offset, end.offset),
    );
  }
  const expected = ownWords("Harmless");

  await fc.assert(
    fc.property(hostile.filter(Boolean), (text) => {
      expect(ownWords(text)).toEqual(expected);
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("a prompt does not depend on the order of a task's fields", () => {
  const task = reviewer.task.parse({ title: "Add a", body: "Please.", diff: "+a", cycle: 1 });
  const reversed = Object.fromEntries(Object.entries(task).toReversed());

  expect(renderPrompt(reviewer, reversed, extras)).toBe(renderPrompt(reviewer, task, extras));
});

test("what changes between cycles comes after all that does not", () => {
  const stable = { title: "Add a", body: "Please.", acceptance_criteria: ["It adds"], final: true };
  const guidance = { added: "Prefer tabs." };
  const first = render({ ...stable, diff: "+a" }, guidance);
  const second = render(
    { ...stable, diff: "+b", cycle: 1, concerns: [{ comment: "No." }] },
    guidance,
  );
  const shared = first.slice(0, first.lastIndexOf("## diff"));

  expect(second.startsWith(shared)).toBe(true);
  for (const words of ["Prefer tabs.", "Add a", "Please.", "1: It adds", "## final"])
    expect(shared).toContain(words);
});
