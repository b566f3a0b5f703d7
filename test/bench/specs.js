import { seeded } from "../support/seeded.js";
import { range } from "./inputs.js";

const BOOL = { type: "bool" };
const int = (min, max) => ({ type: "int", min, max });
const real = (min, max) => ({ type: "real", min, max });
const named = (prefix, length, variable) =>
  Object.fromEntries(range(length, (at) => [`${prefix}${at}`, variable]));

/** Each takes a number of requirements, and gives them as `[when, then]`. */
const shapes = {
  "Price table": (size) => ({
    inputs: { region: { type: "enum", values: range(5, (at) => `r${at}`) }, grams: int(0) },
    outputs: { cents: int(0) },
    rules: range(size, (at) => {
      const from = Math.floor(at / 5) * 500;
      const upTo = at < size - 5 ? ` && grams < ${from + 500}` : "";
      return [
        `region == "r${at % 5}" && grams >= ${from}${upTo}`,
        `cents == ${300 + at} + grams / ${7 + (at % 5)}`,
      ];
    }),
  }),

  "Tax bands, in reals": (size) => ({
    inputs: { income: real(0), credit: real(0, 100) },
    outputs: { tax: real(), net: real() },
    rules: [
      [undefined, "net == income - tax"],
      ...range(size - 1, (at) => [
        `income >= ${at * 1000} && income < ${at * 1000 + 1000}`,
        `tax == income * 0.${101 + at} - credit / 3`,
      ]),
    ],
  }),

  "Chained switches": (size) => ({
    inputs: named("load", size / 2, int(0, 100)),
    outputs: named("on", size / 2 + 1, BOOL),
    rules: range(size / 2, (at) => [
      [`load${at} > 80`, `on${at}`],
      [`load${at} < 20 && load${(at + 1) % (size / 2)} <= 80`, `on${at} != on${at + 1}`],
    ]).flat(),
  }),

  "Many quotas": (size) => ({
    inputs: { ...named("asked", size / 5, int(0, 10_000)), ...named("paid", size / 5, BOOL) },
    outputs: { open: BOOL, ...named("given", size / 5, int(0, 10_000)) },
    rules: range(size / 5, (at) => [
      [undefined, `given${at} <= asked${at}`],
      [`open && paid${at}`, `given${at} == asked${at}`],
      [`open && !paid${at}`, `given${at} == (asked${at} > 100 ? 100 : asked${at})`],
      ["!open", `given${at} == 0`],
      [`paid${at} && asked${at} > 0`, "open"],
    ]).flat(),
  }),

  "Random policy, with many faults": (size) => {
    const random = seeded(size);
    const below = (limit) => Math.floor(random() * limit);
    const test = () =>
      random() < 0.5
        ? `${below(2) ? "!" : ""}is${below(8)}`
        : `n${below(6)} ${"<>"[below(2)]} ${below(1000)}`;
    const demand = () =>
      random() < 0.5
        ? `${below(2) ? "!" : ""}may${below(8)} || may${below(8)}`
        : `limit${below(4)} ${"<>"[below(2)]}= n${below(6)} + ${below(200)}`;
    return {
      inputs: { ...named("is", 8, BOOL), ...named("n", 6, int(0, 1000)) },
      outputs: { ...named("may", 8, BOOL), ...named("limit", 4, int(0, 2000)) },
      rules: range(size, () => [range(3, test).join(" && "), demand()]),
    };
  },

  "Price table, with three faults": (size) => {
    const { rules, ...table } = shapes["Price table"](size);
    const faults = [
      ['region == "r1" && grams == 250', "cents < 300"],
      ["grams < 0", "cents == 0"],
      rules[3],
    ];
    return { ...table, rules: [...rules.slice(0, -3), ...faults] };
  },

  Timetable: (size) => ({
    inputs: { opens: int(0, 600), ...named("length", size / 4, int(5, 30)) },
    outputs: named("start", size / 4 + 1, int(0, 1440)),
    rules: range(size / 4, (at) => [
      [undefined, `start${at} >= opens`],
      [undefined, `start${at + 1} >= start${at} + length${at}`],
      [`length${at} > 20`, `start${at + 1} - start${at} <= length${at} + 5`],
      [`length${at} <= 20`, `start${at + 1} - start${at} < 45`],
    ]).flat(),
  }),

  "State machine": (size) => {
    const state = { type: "enum", values: range(size / 5, (at) => `s${at}`) };
    return {
      inputs: { state, event: { type: "enum", values: range(5, (at) => `e${at}`) }, tries: int(0) },
      outputs: { next: state, alarm: BOOL, wait: real(0, 60) },
      rules: range(size, (at) => [
        `state == "s${Math.floor(at / 5)}" && event == "e${at % 5}"`,
        `next == "s${(at * 7) % (size / 5)}" && (tries > ${at % 9} ? alarm : wait > tries * 1.5)`,
      ]),
    };
  },

  "Invoice, with linked sums": (size) => ({
    inputs: named("units", 3, int(0, 1000)),
    outputs: { ...named("line", 3, int(0)), total: int(0) },
    rules: [
      [undefined, "total == line0 + line1 + line2"],
      ...range(size - 1, (at) => {
        const [item, from] = [at % 3, Math.floor(at / 3) * 10];
        return [
          `units${item} >= ${from} && units${item} < ${from + 10}`,
          `line${item} == units${item} * ${200 - at}`,
        ];
      }),
    ],
  }),
};

export function specsOf(size) {
  return Object.entries(shapes).map(([title, shape]) => {
    const { rules, ...variables } = shape(size);
    const requirements = rules.map(([when, demand], at) => ({
      id: `R${at + 1}`,
      statement: "The system shall do as its condition says.",
      when,
      // oxlint-disable-next-line unicorn/no-thenable -- the format's own name
      then: demand,
    }));
    return { title, ...variables, requirements };
  });
}
