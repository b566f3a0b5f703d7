import { decimal } from "../expression.ts";
import type { Value, Variable } from "../spec.ts";

/** How far an input with no bound is drawn, at the least. */
const OPEN_RANGE = 1_000_000;

/**
 * An input's values, counted in whole steps, so that every language can draw them as integers.
 * A bool is 0 or 1, a member is its index, and a real is its steps divided by `scale`.
 */
export interface Axis extends Pick<Variable, "type"> {
  name: string;
  members: string[];
  low: number;
  high: number;
  scale: number;
}

export function axisOf(name: string, variable: Variable, constants: readonly number[]): Axis {
  const { type, values: members = [] } = variable;
  if (type === "bool" || type === "enum")
    return { name, type, members, low: 0, high: (members.length || 2) - 1, scale: 1 };
  const named = [variable.min ?? 0, variable.max ?? 0, ...constants];
  const reach = Math.max(OPEN_RANGE, ...named.map((one) => Math.abs(one) * 10));
  const { min = -reach, max = reach } = variable;
  const scale = type === "real" ? scaleFor(Math.max(-min, max), named) : 1;
  const stepNear = (value: number): number =>
    clamp(Math.round(value * scale), Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
  const [low, high] = [stepNear(min), stepNear(max)];
  return {
    name,
    type,
    members,
    low: low / scale < min ? low + 1 : low,
    high: high / scale > max ? high - 1 : high,
    scale,
  };
}

/** Three decimals more than the spec writes, as far as a double can tell such steps apart. */
function scaleFor(largest: number, named: readonly number[]): number {
  const written = Math.max(
    ...named.map((one) => (Number.isInteger(one) ? 0 : (decimal(one).split(".")[1]?.length ?? 0))),
  );
  const digits = Math.ceil(Math.log10(Math.max(1, largest)));
  return 10 ** Math.min(Math.max(written, Math.min(written + 3, 11 - digits)), 15 - digits);
}

export function valueAt({ type, members, scale }: Axis, step: number): Value {
  if (type === "bool") return step === 1;
  return type === "enum" ? (members[step] ?? "") : step / scale;
}

/** The step that is nearest to a value. */
export function stepOf({ type, members, low, high, scale }: Axis, value: Value): number {
  const step = type === "enum" ? members.indexOf(String(value)) : Number(value) * scale;
  return clamp(Math.round(step), low, high);
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}
