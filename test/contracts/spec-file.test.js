import { expect, test } from "vitest";
import { specFile } from "../../contracts/spec/file.ts";
import { readSpecFile } from "../../contracts/spec/read-file.ts";

const START = `title: 2027
inputs:
  n: { type: int, min: 0, max: 9 }
  status: { type: enum, values: [200, 404, true] }
outputs:
  ok: { type: bool }
requirements:
  - id: R1
    statement: It works.
`;
const demanding = (text) => `${START}    then: ${text}\n`;
const problems = (text) =>
  readSpecFile(text).errors?.map(({ line, message }) => `${line}: ${message}`);

test("text stays as typed, and JSON and a committed spec read back the same", () => {
  const { spec } = readSpecFile(`${demanding("true")}    when: status in [404, "200"]
witnesses:
  - { id: W1, expect: allowed, values: { status: 404, n: 3, ok: true } }`);
  expect(spec).toMatchObject({
    title: "2027",
    inputs: { n: { min: 0, max: 9 }, status: { values: ["200", "404", "true"] } },
    witnesses: [{ values: { status: 404, n: 3, ok: true } }],
  });
  expect(spec.requirements[0].then).toBe("true");
  for (const text of [JSON.stringify(spec, null, "\t"), specFile(spec)])
    expect(readSpecFile(text)).toEqual({ spec });
});

test.each([
  "!ok",
  "! ok",
  "!!ok",
  "!ok && n > 1",
  "!(ok)",
  "ok ? n > 1 : n < 1",
  '"200" == status',
])("YAML cannot misread the unquoted %s", (text) => {
  expect(problems(demanding(text))).toEqual([
    expect.stringMatching(/^10: then: Put all of its text in single quotes/),
  ]);
  expect(problems(demanding(`'${text}'`))).toBeUndefined();
});

test.each([
  ["n + 1", "1: Expected true or false, but this is an integer"],
  ["ok && n = 1", "9: "],
  ["ok and n > 1", "4: "],
  ["ok == n", "7: Expected true or false, but this is an integer"],
  ["status == 500", '11: "500" is not one of: 200, 404, true'],
  ["n * n > 1", "1: One side of * must be a constant"],
  ["n / 0 > 1", "1: The right side of / must be a plain number other than 0"],
  ["n % 1.5 > 1", "1: % needs integers"],
  ["n > 1e999", "5: "],
  ["n in []", "6: Expected a list with at least one item"],
  ["size(n) > 1", "1: Only logic, comparisons"],
  ["constructor", "1: constructor is neither an input nor an output"],
])("%s is rejected with its position", (text, problem) => {
  expect(problems(demanding(`'${text}'`))).toEqual([
    expect.stringContaining(`10: requirements[0].then of R1, at position ${problem}`),
  ]);
});

test.each([
  ["", "1: title: is missing."],
  [START, "8: requirements[0].then: is missing."],
  [
    `${demanding("ok")}    wehn: ok`,
    "11: requirements[0].wehn is not part of a spec. Did you mean when?",
  ],
  [demanding("ok").replace("max", "mx"), "3: inputs.n.mx is not part of a spec. Did you mean"],
  [demanding("ok").replace("min: 0", "min: 10"), "3: inputs.n has a `min` above its `max`."],
  [demanding("ok").replace("ok: {", "n: {"), "6: outputs.n is an input too."],
  [
    `${demanding("ok")}  - { id: R1, statement: Again., then: ok }`,
    "11: requirements[1].id repeats R1.",
  ],
  [
    `${demanding("ok")}witnesses:\n  - { id: W1, expect: allowed, values: { n: 1.5 } }`,
    "12: witnesses[0].values.n is not of type int.",
  ],
])("malformed spec %# names its line", (text, problem) => {
  expect(problems(text)[0]).toContain(problem);
});

test.each([
  ["file", "#".repeat(100_001), "at most 100000 characters"],
  ["condition", demanding(`ok${" && ok".repeat(400)}`), "at most 2000 characters"],
  ["nesting", demanding(`${"(".repeat(60)}ok${")".repeat(60)}`), "maxDepth"],
  ["expansion", demanding(`ok${" in [true, false]".repeat(100)}`), "too large"],
  ["list", demanding("ok") + "  - { id: R, statement: S, then: ok }\n".repeat(500), "at most 500"],
  ["document", `title: ${"[".repeat(20_000)}`, "nested too deeply"],
])("an oversized %s is refused", (_name, text, problem) => {
  expect(problems(text)[0]).toContain(problem);
});
