import type { Expression } from "../expression.ts";
import type { Value } from "../spec.ts";

/** A generated test takes two reals for equal if they differ by this share, or near 0 by this much. */
export const TOLERANCE = 1e-12;

export type Binary = Extract<Expression, { kind: "binary" }>;
export type Values = ReadonlyMap<string, Value>;

const ORDERS: Partial<Record<Binary["operator"], readonly number[]>> = {
  "==": [0],
  "!=": [-1, 1],
  "<": [-1],
  "<=": [-1, 0],
  ">": [1],
  ">=": [0, 1],
};

export function comparesNumbers(one: Expression): one is Binary & { type: "bool" } {
  return (
    one.kind === "binary" &&
    one.type === "bool" &&
    (one.left.type === "int" || one.left.type === "real")
  );
}

/** An expression and all that is in it. */
export function partsOf(one: Expression): Expression[] {
  if (one.kind === "variable" || one.kind === "literal") return [one];
  if (one.kind === "binary") return [one, ...partsOf(one.left), ...partsOf(one.right)];
  if (one.kind === "if") return [one, ...[one.test, one.ifTrue, one.ifFalse].flatMap(partsOf)];
  return [one, ...partsOf(one.operand)];
}

/** For what is worked out from an expression alone, and asked for at every step of a search. */
export function remembered<Result>(work: (one: Expression) => Result): (one: Expression) => Result {
  const known = new WeakMap<Expression, Result>();
  return (one) => {
    if (!known.has(one)) known.set(one, work(one));
    return known.get(one)!;
  };
}

/** What the sides of a comparison add up. A sum is only as exact as its largest term. */
export const termsIn = remembered((comparison): Expression[] =>
  comparesNumbers(comparison) && comparison.left.type === "real"
    ? [comparison.left, comparison.right]
        .map(termsOf)
        .filter((terms) => terms.length > 1)
        .flat()
    : [],
);

function termsOf(one: Expression): Expression[] {
  if (one.kind === "negate") return termsOf(one.operand);
  // To repeat a choice would double the text at each level of nesting.
  if (one.kind !== "binary") return partsOf(one).some(({ kind }) => kind === "if") ? [] : [one];
  const [left, right] = [termsOf(one.left), termsOf(one.right)];
  if (one.operator === "+" || one.operator === "-") return [...left, ...right];
  if (right.length === 1) return left.map((term) => ({ ...one, left: term, right: right[0]! }));
  return left.length === 1 ? right.map((term) => ({ ...one, left: left[0]!, right: term })) : [];
}

/** By how much the left side of a comparison exceeds the right. `NaN` if an output decides that. */
export function excess(comparison: Binary, values: Values): number {
  const { left, right } = comparison;
  const [a, b] = [numberOf(left, values), numberOf(right, values)];
  if (left.type !== "real") return a - b;
  let size = Math.max(1, Math.abs(a), Math.abs(b));
  for (const term of termsIn(comparison)) size = Math.max(size, Math.abs(numberOf(term, values)));
  return Math.abs(a - b) <= TOLERANCE * size ? 0 : a - b;
}

/** How far a condition is from coming out as wanted: 0 if it does, or if some output may make it. */
export function distance(one: Expression, wanted: boolean, values: Values): number {
  if (one.kind === "not") return distance(one.operand, !wanted, values);
  if (one.kind === "binary" && (one.operator === "&&" || one.operator === "||")) {
    const [a, b] = [distance(one.left, wanted, values), distance(one.right, wanted, values)];
    return (one.operator === "&&") === wanted ? a + b : Math.min(a, b);
  }
  if (valueOf(one, values) !== !wanted) return 0;
  return 1 + (comparesNumbers(one) ? Math.log1p(Math.abs(excess(one, values))) / 100 : 0);
}

function numberOf(one: Expression, values: Values): number {
  return Number(valueOf(one, values));
}

function valueOf(one: Expression, values: Values): Value | undefined {
  switch (one.kind) {
    case "variable":
      return values.get(one.name);
    case "literal":
      return one.value;
    case "negate":
      return -numberOf(one.operand, values);
    case "to-real":
      return valueOf(one.operand, values);
    case "not": {
      const operand = valueOf(one.operand, values);
      return operand === undefined ? undefined : !operand;
    }
    case "if": {
      const test = valueOf(one.test, values);
      return test === undefined ? undefined : valueOf(test ? one.ifTrue : one.ifFalse, values);
    }
    case "binary":
      return one.type === "bool" ? truthOf(one, values) : calculate(one, values);
  }
}

function truthOf(one: Binary, values: Values): boolean | undefined {
  if (comparesNumbers(one)) {
    const order = Math.sign(excess(one, values));
    return Number.isNaN(order) ? undefined : ORDERS[one.operator]?.includes(order);
  }
  const [a, b] = [valueOf(one.left, values), valueOf(one.right, values)];
  if (a === undefined || b === undefined) return undefined;
  if (one.operator === "&&") return a === true && b === true;
  if (one.operator === "||") return a === true || b === true;
  return (a === b) === (one.operator === "==");
}

function calculate({ operator, type, left, right }: Binary, values: Values): number {
  const [a, b] = [numberOf(left, values), numberOf(right, values)];
  if (operator === "+") return a + b;
  if (operator === "-") return a - b;
  if (operator === "*") return a * b;
  if (operator === "%") return a % b;
  return type === "int" ? Math.trunc(a / b) : a / b;
}
