import { expect, test } from "vitest";
import { analyse } from "../../../app/solver/analyse.ts";
import { arrange } from "../../../app/solver/findings.ts";
import { startZ3 } from "../../../app/solver/z3.ts";
import { checkSpec } from "../../../contracts/spec/checks.ts";
import { seeded } from "../../support/seeded.js";
import { pointsOf, randomSpec } from "./random-specs.js";

const SPECS = 1000;
const FIRST_SEED = Number(process.env.SPEC_SEED ?? 1);

test("the solver agrees with enumeration on 1,000 seeded specs", async () => {
  const z3 = await startZ3(512);
  const seen = {};
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SPECS; seed++) {
    const { spec, rules } = randomSpec(seeded(seed));
    try {
      expect(checkSpec(spec)).toEqual([]);
      const findings = arrange([...analyse(z3, spec)], spec);
      expectTrue(findings, spec, rules);
      for (const kind of new Set(findings.flatMap(kindsOf))) seen[kind] = (seen[kind] ?? 0) + 1;
      if (findings.length === 0) seen.clean = (seen.clean ?? 0) + 1;
    } catch (error) {
      throw new Error(`Seed ${seed}: ${JSON.stringify(spec)}`, { cause: error });
    }
  }
  const kinds = ["conflict", "vacuous", "redundant", "gap", "witness", "clean", "three at odds"];
  expect(Object.keys(seen).toSorted()).toEqual(kinds.toSorted());
  expect(kinds.filter((kind) => seen[kind] < 10)).toEqual([]);
});

function kindsOf({ kind, requirements }) {
  return kind === "conflict" && requirements.length > 2 ? [kind, "three at odds"] : [kind];
}

function expectTrue(findings, spec, rules) {
  const ids = rules.map(({ id }) => id);
  const idsOf = (holds) => rules.filter(holds).map(({ id }) => id);
  const outputs = pointsOf(spec.outputs);
  const inputs = pointsOf(spec.inputs).map((values) => ({
    values,
    outcomes: outputs.map((output) => {
      const point = { ...values, ...output };
      const applies = idsOf(({ when }) => when?.at(point) ?? true);
      const broken = idsOf(({ id, demand }) => applies.includes(id) && !demand.at(point));
      return { values: point, applies, broken };
    }),
  }));
  const outcomes = inputs.flatMap((input) => input.outcomes);
  const ofKind = (kind) => findings.filter((finding) => finding.kind === kind);
  const meets = (set) => (outcome) => !outcome.broken.some((id) => set.includes(id));
  const matching = (rows, example) =>
    rows.filter(({ values }) => Object.keys(example).every((key) => values[key] === example[key]));
  /** What an example leaves out must not matter. */
  const expectShown = (example, holds) =>
    expect([...new Set(matching(inputs, example).map(holds))]).toEqual([true]);

  const isStuck = (set) => (input) => !input.outcomes.some(meets(set));
  const clashes = (set) => inputs.some(isStuck(set));
  const conflicts = subsetsOf(ids).filter(
    (set) => clashes(set) && !set.some((id) => clashes(without(set, id))),
  );
  const reported = ofKind("conflict").map(({ requirements }) => requirements);
  expect(reported.toSorted()).toEqual(conflicts.toSorted());
  for (const { requirements, example } of ofKind("conflict"))
    expectShown(example, isStuck(requirements));

  const vacuous = ids.filter((id) => !outcomes.some(({ applies }) => applies.includes(id)));
  expect(ofKind("vacuous").flatMap(({ requirements }) => requirements)).toEqual(vacuous);

  const isGap = (input) => input.outcomes.every(({ applies }) => applies.length === 0);
  expect(ofKind("gap")).toHaveLength(inputs.some(isGap) ? 1 : 0);
  for (const { example } of ofKind("gap")) expectShown(example, isGap);

  const allows = (set, values) => matching(outcomes, values).some(meets(set));
  const wrong = spec.witnesses.filter(
    (one) => allows(ids, one.values) !== (one.expect === "allowed"),
  );
  expect(ofKind("witness").map(({ witness }) => witness)).toEqual(wrong.map(({ id }) => id));
  ofKind("witness").forEach(({ requirements, example }, at) => {
    expect(example).toMatchObject(wrong[at].values);
    const isForbidden = wrong[at].expect === "forbidden";
    expect(allows(isForbidden ? ids : requirements, example)).toBe(isForbidden);
    expect(requirements.every((id) => allows(without(requirements, id), example))).toBe(true);
  });

  const follows = (id, set) => outcomes.filter(meets(set)).every(meets([id]));
  const redundant = ofKind("redundant").flatMap(({ requirements }) => requirements);
  let kept = ids.filter((id) => !vacuous.includes(id));
  for (const id of kept.toReversed()) {
    const others = without(kept, id);
    const innocent = others.filter((other) => !conflicts.flat().includes(other));
    // With no conflict, these two bounds meet, and leave the solver no freedom.
    if (follows(id, innocent)) expect(redundant).toContain(id);
    if (!redundant.includes(id)) continue;
    expect(subsetsOf(others).some((set) => !clashes(set) && follows(id, set))).toBe(true);
    kept = others;
  }
  expect(redundant.filter((id) => vacuous.includes(id))).toEqual([]);
}

function subsetsOf(items) {
  return items.reduce((sets, item) => [...sets, ...sets.map((set) => [...set, item])], [[]]);
}

function without(items, item) {
  return items.filter((other) => other !== item);
}
