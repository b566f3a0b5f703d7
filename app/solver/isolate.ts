import { namesIn, toReal, type Expression } from "../../contracts/spec/expression.ts";

const MIRRORED = { "==": "==", ">=": "<=", "<=": ">=", ">": "<", "<": ">" } as const;
type Relation = keyof typeof MIRRORED;

/** How a variable relates to a value. */
interface Bound {
  relation: Relation;
  value: Expression;
}

/** Solves a comparison for a variable that it names once: `n * 2 + 1 > x` gives `> (x - 1) / 2`. */
export function isolate(name: string, comparison: Expression): Bound | undefined {
  if (comparison.kind !== "binary" || !isRelation(comparison.operator)) return undefined;
  if (namesIn(comparison).filter((one) => one === name).length !== 1) return undefined;
  const { operator, left, right } = comparison;
  return namesIn(left).includes(name)
    ? undo(name, left, operator, right)
    : undo(name, right, MIRRORED[operator], left);
}

function isRelation(operator: string): operator is Relation {
  return operator in MIRRORED;
}

/** Moves all that surrounds the variable in `side` over to `value`. */
function undo(
  name: string,
  side: Expression,
  relation: Relation,
  value: Expression,
): Bound | undefined {
  if (side.kind === "variable") return { relation, value };
  if (side.kind === "to-real") return undo(name, side.operand, relation, value);
  if (side.kind === "negate")
    return undo(name, side.operand, MIRRORED[relation], {
      ...side,
      type: value.type,
      operand: value,
    });
  if (side.kind !== "binary") return undefined;

  const { operator, type, left, right } = side;
  const [inner, other] = namesIn(left).includes(name) ? [left, right] : [right, left];
  if (operator === "+") return undo(name, inner, relation, calculation(value, "-", other));
  if (operator === "-")
    return inner === left
      ? undo(name, inner, relation, calculation(value, "+", other))
      : undo(name, inner, MIRRORED[relation], calculation(other, "-", value));
  if (other.kind !== "literal" || Number(other.value) <= 0) return undefined;
  if (operator === "*") return undo(name, inner, relation, calculation(toReal(value), "/", other));
  if (operator === "/" && type === "real")
    return undo(name, inner, relation, calculation(value, "*", other));
  return undefined;
}

function calculation(a: Expression, operator: "+" | "-" | "*" | "/", b: Expression): Expression {
  const [left, right] = a.type === b.type ? [a, b] : [toReal(a), toReal(b)];
  return { kind: "binary", type: left.type, operator, left, right };
}
