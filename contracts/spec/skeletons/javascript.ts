import type { Axis } from "./axes.ts";
import { TOLERANCE } from "./evaluate.ts";
import { bracedEscape, DRAWS, lines, NOTICE, quote, rangesOf, table } from "./language.ts";
import type { Language, Outline } from "./language.ts";

const TIMEOUT_MS = 120_000;

const TYPE_CHECKS = {
  bool: (value: string) => `typeof ${value} === "boolean"`,
  int: (value: string) => `(Number.isInteger(${value}) || typeof ${value} === "bigint")`,
  real: (value: string) => `Number.isFinite(${value})`,
  enum: (value: string) => `typeof ${value} === "string"`,
};

/** TypeScript too. Integers are BigInts, whose `/` and `%` are CEL's. */
export const javascript: Language = {
  words: { "==": "===", "!=": "!==" },
  escape: bracedEscape,
  variable: (side, name, type) => (type === "int" ? `BigInt(${side}.${name})` : `${side}.${name}`),
  number: (digits, type) => (type === "int" ? `BigInt("${digits}")` : digits),
  toReal: (operand) => `Number(${operand})`,
  choose: (test, ifTrue, ifFalse) => `(${test} ? ${ifTrue} : ${ifFalse})`,
  order: (left, right, type, terms) =>
    type === "real" ? `compare(${[left, right, ...terms].join(", ")})` : undefined,
  write,
};

function decode({ type, members, scale }: Axis, step: string): string {
  if (type === "enum")
    return `[${members.map((one) => quote(one, javascript)).join(", ")}][${step}]`;
  return { bool: `${step} === 1`, int: step, real: `${step} / ${scale}` }[type];
}

function imports({ layout: { runner, commonJs }, helper }: Outline): string[] {
  const load = (name: string, from: string): string =>
    commonJs ? `const { ${name} } = require("${from}");` : `import { ${name} } from "${from}";`;
  // Jest and Vitest find the file themselves, whereas Node needs its whole name.
  const isResolved = helper.endsWith(".ts") && (runner !== "node" || commonJs);
  return [
    ...(runner === "vitest" ? [load("it", "vitest")] : []),
    ...(runner === "node" ? [load("it", "node:test")] : []),
    load("run", `./${isResolved ? helper.slice(0, -".ts".length) : helper}`),
  ];
}

function write(outline: Outline): string {
  const { layout, helper, title, axes, cases, moves, outputs, when, must } = outline;
  const typed = (fields: readonly Pick<Axis, "name" | "type">[]): string =>
    `{ ${fields.map(({ name, type }) => `${name}: ${type}`).join(", ")} }`;
  const fields = axes.map((axis, at) => `${axis.name}: ${decode(axis, `row[${at}]`)},`);
  const checks = outputs.map(
    ({ name, type, valid }) =>
      `if (!(${TYPE_CHECKS[type](`output.${name}`)} && ${valid})) fail("${name} is not as the spec declares it");`,
  );
  const end =
    { mocha: `).timeout(${TIMEOUT_MS})`, node: ")" }[layout.runner as string] ?? `, ${TIMEOUT_MS})`;
  return `/* eslint-disable */
// ${NOTICE}
// ${helper} exports run(input), which calls the real code and may be async.
// It takes ${typed(axes)} and returns ${typed(outputs)}. An enum's member is a string.
// biome-ignore-all lint: generated
// biome-ignore-all format: generated
// biome-ignore-all assist: generated
// @ts-nocheck
${imports(outline)
  .map((line) => `// prettier-ignore\n${line}\n`)
  .join("")}
// prettier-ignore
it(${title}, async () => {
  const ranges = [${table(rangesOf(axes), "[]", "    ")}
  ];
  const edges = [${table(cases, "[]", "    ")}
  ];
  const moves = [${table(moves, "[]", "    ")}
  ];
  for (const [at, step] of moves) edges.push(edges[0].map((kept, place) => (place === at ? step : kept)));
  let seed = 20240229;
  const below = (count) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * count);
  const vary = (kept, at) => {
    const [low, high] = ranges[at];
    const any = low + below(high - low + 1);
    return [kept, kept, kept, edges[below(edges.length)][at], low, high, any, any][below(8)];
  };
  const compare = (a, b, ...terms) =>
    Math.abs(a - b) <= ${TOLERANCE} * Math.max(1, ...[a, b, ...terms].map(Math.abs)) ? 0 : Math.sign(a - b);
  const show = (values) =>
    JSON.stringify(values, (_, value) => (typeof value === "bigint" ? String(value) : value));

  let applied = 0;
  for (let turn = 0; turn < edges.length + ${DRAWS}; turn++) {
    const row = edges[turn] ?? edges[turn % edges.length].map(vary);
    const input = {${lines(fields, "      ")}
    };
    if (!${when.before}) continue;
    let output;
    const fail = (why, cause) => {
      throw new Error(why + ": input " + show(input) + ", output " + show(output), { cause });
    };
    try {
      output = (await run({ ...input })) ?? {};
    } catch (error) {
      fail("The helper threw " + error, error);
    }${lines(checks, "    ")}
    if (!${when.after}) continue;
    applied++;
    if (!${must}) fail("The requirement is broken");
  }
  if (applied === 0) throw new Error("The requirement's condition never held");
}${end};
`;
}
