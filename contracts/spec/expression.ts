import { Environment, ParseError, type ASTNode } from "@marcbachmann/cel-js";
import { nearest } from "../spelling.ts";
import type { Variable } from "./spec.ts";

type Type = Variable["type"];
type Logic = "&&" | "||";
type Comparison = "==" | "!=" | "<" | "<=" | ">" | ">=";
/** On integers, `/` rounds toward zero and `%` has the sign of its left side, as in CEL. */
type Arithmetic = "+" | "-" | "*" | "/" | "%";

/** A checked expression. Both sides of an operator have one type, and `in` has become `==` and `||`. */
export type Expression = { type: Type } & (
  | { kind: "variable"; name: string }
  /** A number is kept in decimal digits, so that it stays exact. */
  | { kind: "literal"; value: boolean | string }
  | { kind: "not" | "negate" | "to-real"; operand: Expression }
  | {
      kind: "binary";
      operator: Logic | Comparison | Arithmetic;
      left: Expression;
      right: Expression;
    }
  | { kind: "if"; test: Expression; ifTrue: Expression; ifFalse: Expression }
);

type Scope = ReadonlyMap<string, Variable>;

export class ExpressionError extends Error {
  /** Counted in characters, from 1. */
  readonly position: number;

  constructor(message: string, offset: number) {
    super(message);
    this.position = offset + 1;
  }
}

const MAX_CHARACTERS = 2000;
/** `in` repeats its left side for each item, so a short text can stand for a vast expression. */
const MAX_PARTS = 5000;
const cel = new Environment({ limits: { maxDepth: 50 } });

const NOUNS = {
  bool: "true or false",
  int: "an integer",
  real: "a real number",
  enum: "an enum's member",
};

/** Reads a condition in the subset of CEL that specs use. Throws `ExpressionError`. */
export function readCondition(source: string, scope: Scope): Expression {
  if (source.length > MAX_CHARACTERS)
    throw new ExpressionError(
      `A condition has at most ${MAX_CHARACTERS} characters`,
      MAX_CHARACTERS,
    );
  try {
    return asBool(cel.parse(source).ast, scope);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw new ExpressionError(error.summary, error.range?.start ?? 0);
  }
}

export function namesIn(expression: Expression): string[] {
  return partsOf(expression).flatMap((part) => (part.kind === "variable" ? part.name : []));
}

/** Itself and all that is in it, from left to right. */
function partsOf(expression: Expression, parts: Expression[] = []): Expression[] {
  parts.push(expression);
  for (const field of Object.values(expression))
    if (typeof field === "object") partsOf(field, parts);
  return parts;
}

function read(node: ASTNode, scope: Scope): Expression {
  switch (node.op) {
    case "value":
      return literal(node);
    case "id":
      return variable(node, node.args, scope);
    case "!_":
      return { kind: "not", type: "bool", operand: asBool(node.args, scope) };
    case "-_": {
      const operand = asNumber(node.args, scope);
      return { kind: "negate", type: operand.type, operand };
    }
    case "&&":
    case "||":
      return binary(node.op, "bool", [asBool(node.args[0], scope), asBool(node.args[1], scope)]);
    case "==":
    case "!=":
      return equality(node.op, read(node.args[0], scope), node.args, scope);
    case "<":
    case "<=":
    case ">":
    case ">=":
      return binary(node.op, "bool", numbers(node, node.args, scope));
    case "+":
    case "-":
    case "*":
    case "/":
    case "%":
      return arithmetic(node, node.op, numbers(node, node.args, scope));
    case "in":
      return membership(...node.args, scope);
    case "?:": {
      const [test, first, second] = node.args;
      const [ifTrue, ifFalse] = alike(second, read(first, scope), read(second, scope));
      return { kind: "if", type: ifTrue.type, test: asBool(test, scope), ifTrue, ifFalse };
    }
    default:
      return refuse(
        node,
        "Only logic, comparisons, linear arithmetic, `? :` and `in [...]` can be used",
      );
  }
}

function literal(node: Extract<ASTNode, { op: "value" }>): Expression {
  const { args: value } = node;
  if (typeof value === "boolean") return { kind: "literal", type: "bool", value };
  if (typeof value === "string") return { kind: "literal", type: "enum", value };
  if (typeof value === "bigint") return { kind: "literal", type: "int", value: String(value) };
  if (typeof value === "number")
    return { kind: "literal", type: "real", value: digits(node, value) };
  return refuse(node, "Only true, false, numbers and strings can be used");
}

/** As typed where possible, since the parser rounds to 17 digits. */
function digits(node: ASTNode, value: number): string {
  const typed = node.input.slice(node.start, node.end);
  if (!Number.isFinite(value)) refuse(node, "This number is too large");
  return /^\d+\.\d+$/.test(typed) && typed.length > 15 ? typed : decimal(value);
}

const PLAIN = new Intl.NumberFormat("en", { useGrouping: false, maximumSignificantDigits: 21 });

/** With no exponent, which not every reader of it takes. */
export function decimal(value: number): string {
  return PLAIN.format(value);
}

function variable(node: ASTNode, name: string, scope: Scope): Expression {
  const type = scope.get(name)?.type;
  if (type) return { kind: "variable", type, name };
  const isMember = scope.values().some(({ values }) => values?.includes(name));
  const meant = isMember ? JSON.stringify(name) : nearest(name, [...scope.keys()]);
  return refuse(
    node,
    `${name} is neither an input nor an output${meant ? `. Did you mean ${meant}?` : ""}`,
  );
}

function asBool(node: ASTNode, scope: Scope): Expression {
  const found = read(node, scope);
  return found.type === "bool"
    ? found
    : refuse(node, `Expected true or false, but this is ${NOUNS[found.type]}`);
}

function asNumber(node: ASTNode, scope: Scope): Expression {
  const found = read(node, scope);
  return isNumber(found)
    ? found
    : refuse(node, `Expected a number, but this is ${NOUNS[found.type]}`);
}

function isNumber({ type }: Expression): boolean {
  return type === "int" || type === "real";
}

type Pair = [Expression, Expression];

function numbers(node: ASTNode, [left, right]: [ASTNode, ASTNode], scope: Scope): Pair {
  return alike(node, asNumber(left, scope), asNumber(right, scope));
}

/** CEL would refuse `price * 2` for a real price, but nobody who writes it means anything else. */
function alike(node: ASTNode, left: Expression, right: Expression): Pair {
  if (left.type === right.type) return [left, right];
  if (isNumber(left) && isNumber(right)) return [toReal(left), toReal(right)];
  return refuse(node, `Expected ${NOUNS[left.type]}, but this is ${NOUNS[right.type]}`);
}

export function toReal(operand: Expression): Expression {
  if (operand.type === "real") return operand;
  return operand.kind === "literal"
    ? { ...operand, type: "real" }
    : { kind: "to-real", type: "real", operand };
}

function binary(
  operator: Logic | Comparison | Arithmetic,
  type: Type,
  [left, right]: Pair,
): Expression {
  return { kind: "binary", type, operator, left, right };
}

function arithmetic(node: ASTNode, operator: Arithmetic, sides: Pair): Expression {
  const [left, right] = sides;
  if (operator === "*" && sides.every((side) => namesIn(side).length > 0))
    refuse(node, "One side of * must be a constant");
  if (operator === "%" && left.type === "real") refuse(node, "% needs integers");
  if ((operator === "/" || operator === "%") && !isDivisor(right))
    refuse(node, `The right side of ${operator} must be a plain number other than 0`);
  return binary(operator, left.type, sides);
}

function isDivisor(expression: Expression): boolean {
  if (expression.kind === "negate" || expression.kind === "to-real")
    return isDivisor(expression.operand);
  return expression.kind === "literal" && Number(expression.value) !== 0;
}

/** Compares `left`, which was read from `first`, with `second`. */
function equality(
  operator: "==" | "!=",
  left: Expression,
  [first, second]: [ASTNode, ASTNode],
  scope: Scope,
): Expression {
  const right = read(second, scope);
  const sides = alike(second, asMemberOf(right, left), asMemberOf(left, right));
  requireMembers(second, sides[1], sides[0], scope);
  requireMembers(first, sides[0], sides[1], scope);
  return binary(operator, "bool", sides);
}

/** Whoever wrote `values: [200, 404]` goes on to write `status == 404`. */
function asMemberOf(other: Expression, written: Expression): Expression {
  return other.type === "enum" && other.kind === "variable" && written.kind === "literal"
    ? { kind: "literal", type: "enum", value: String(written.value) }
    : written;
}

/** A misspelt member would only make its comparison false for ever. */
function requireMembers(node: ASTNode, written: Expression, other: Expression, scope: Scope): void {
  const members = other.kind === "variable" ? scope.get(other.name)?.values : undefined;
  if (written.kind === "if")
    for (const branch of [written.ifTrue, written.ifFalse])
      requireMembers(node, branch, other, scope);
  if (written.kind === "literal" && members?.includes(String(written.value)) === false)
    refuse(node, `${JSON.stringify(written.value)} is not one of: ${members.join(", ")}`);
}

function membership(subject: ASTNode, list: ASTNode, scope: Scope): Expression {
  if (list.op !== "list" || list.args.length === 0)
    return refuse(list, "Expected a list with at least one item, such as [1, 2]");
  const sought = read(subject, scope);
  if (partsOf(sought).length * list.args.length > MAX_PARTS)
    refuse(subject, "The left side of `in` is too large for so long a list");
  return list.args
    .map((item) => equality("==", sought, [subject, item], scope))
    .reduce((left, right) => binary("||", "bool", [left, right]));
}

function refuse({ start }: ASTNode, message: string): never {
  throw new ExpressionError(message, start);
}
