import { posix } from "node:path";
import { decimal, namesIn, readCondition, type Expression } from "../expression.ts";
import { variablesOf, type Requirement, type Spec, type Variable } from "../spec.ts";
import { axisOf } from "./axes.ts";
import { constantsIn, edgeCases, shorten } from "./cases.ts";
import { go } from "./go.ts";
import { javascript } from "./javascript.ts";
import { quote, translate, type Language } from "./language.ts";
import { helperPath, testPath, type Runner, type TestLayout } from "./layout.ts";
import type { TestOrder, WrittenTest } from "./order.ts";
import { python } from "./python.ts";
import { rust } from "./rust.ts";

const LANGUAGES: Record<Runner, Language | undefined> = {
  vitest: javascript,
  jest: javascript,
  mocha: javascript,
  node: javascript,
  python,
  go,
  cargo: rust,
  none: undefined,
};

/** Each test reads every condition of its spec. */
const parsed = new WeakMap<Spec, Map<string, Expression>>();

const ALWAYS: Expression = { kind: "literal", type: "bool", value: true };

/** Each test of the order that can be written, in the spec's order. */
export function* fillOrder({ spec, bound, layout, names }: TestOrder): Generator<WrittenTest> {
  const named = new Map(Object.entries(names));
  for (const requirement of spec.requirements) {
    const name = named.get(requirement.id);
    if (!name) continue;
    // The spec as it was when these conditions first bound, so that amending others leaves this test alone.
    const first = bound.find(({ requirements }) =>
      requirements.some(({ when, then }) => when === requirement.when && then === requirement.then),
    );
    const text = writeSkeleton(spec, requirement, layout, name, first);
    if (text) yield { requirement: requirement.id, path: testPath(layout, name), text };
  }
}

/**
 * Writes a requirement's property test, always the same for the same arguments. There is none if no
 * language fits, or if no input is found to which it applies, since that test could never pass.
 * It also visits the boundaries of the requirements in `neighbours`.
 */
export function writeSkeleton(
  spec: Spec,
  requirement: Requirement,
  layout: TestLayout,
  name: string,
  neighbours: Spec = spec,
): string | undefined {
  const language = LANGUAGES[layout.runner];
  if (!language) return undefined;
  const [when, must] = conditionsOf(spec, requirement);
  const elsewhere = neighbours.requirements.flatMap((one) => conditionsOf(neighbours, one));
  const constants = [...new Set([when, must, ...elsewhere].flatMap(constantsIn))];
  const axes = byName(spec.inputs).map(([key, input]) => axisOf(key, input, constants));
  const examples = spec.witnesses.map(({ values }) => values);
  const cases = edgeCases(axes, when, must, elsewhere, examples);
  if (!cases) return undefined;

  const isOutput = (key: string): boolean => Object.hasOwn(spec.outputs, key);
  const say = (condition: Expression): string => translate(condition, language, isOutput);
  const named = [when, must].flatMap(namesIn);
  const [before, after] = namesIn(when).some(isOutput) ? [ALWAYS, when] : [when, ALWAYS];
  return language.write({
    layout,
    name,
    helper: posix.relative(`/${layout.folder}`, `/${helperPath(layout, name)}`),
    title: quote(`${requirement.id}: ${requirement.statement}`, language),
    axes,
    ...shorten(cases),
    outputs: byName(spec.outputs)
      .filter(([key]) => named.includes(key))
      .map(([key, output]) => ({
        name: key,
        type: output.type,
        valid: say(declared(key, output)),
      })),
    when: { before: say(before), after: say(after) },
    must: say(must),
  });
}

function conditionsOf(spec: Spec, { when = "true", then }: Requirement): [Expression, Expression] {
  const known = parsed.get(spec) ?? new Map<string, Expression>();
  parsed.set(spec, known);
  const read = (source: string): Expression => {
    const condition = known.get(source) ?? readCondition(source, variablesOf(spec));
    known.set(source, condition);
    return condition;
  };
  return [read(when), read(then)];
}

/** An amendment that only reorders them changes no test. */
function byName(variables: Record<string, Variable>): [string, Variable][] {
  return Object.entries(variables).toSorted(([a], [b]) => (a < b ? -1 : 1));
}

/** That a variable is one of its members, or within its bounds. */
function declared(name: string, { type, min, max, values = [] }: Variable): Expression {
  const is = (operator: "==" | ">=" | "<=", value: string): Expression => {
    const left = { kind: "variable", type, name } as const;
    return {
      kind: "binary",
      type: "bool",
      operator,
      left,
      right: { kind: "literal", type, value },
    };
  };
  const [first = ALWAYS, ...rest] = [
    ...values.map((member) => is("==", member)),
    ...(min === undefined ? [] : [is(">=", decimal(min))]),
    ...(max === undefined ? [] : [is("<=", decimal(max))]),
  ];
  const operator = type === "enum" ? "||" : "&&";
  return rest.reduce(
    (left, right) => ({ kind: "binary", type: "bool", operator, left, right }),
    first,
  );
}
