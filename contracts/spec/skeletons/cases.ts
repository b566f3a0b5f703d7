import { namesIn, type Expression } from "../expression.ts";
import type { Value } from "../spec.ts";
import { clamp, stepOf, valueAt, type Axis } from "./axes.ts";
import {
  comparesNumbers,
  distance,
  excess,
  partsOf,
  remembered,
  type Binary,
  type Values,
} from "./evaluate.ts";

const MAX_CASES = 300;
const MAX_GOALS = 16;
const TRIES = 6;
const MAX_MOVES = 20;

/** One step on each axis. */
export type Case = number[];
export type Move = [at: number, step: number];

interface Comparison {
  comparison: Binary;
  names: string[];
  /** By axis, if no input moves them. Every test of a spec asks for those of all its comparisons. */
  edges: Map<string, number[]>;
}

const variablesIn = remembered(namesIn);

const comparisonsIn = remembered((condition): Comparison[] =>
  partsOf(condition)
    .filter(comparesNumbers)
    .map((comparison) => ({ comparison, names: namesIn(comparison), edges: new Map() })),
);

export const constantsIn = remembered((expression): number[] =>
  partsOf(expression).flatMap((part) =>
    part.kind === "literal" && (part.type === "int" || part.type === "real")
      ? [Number(part.value)]
      : [],
  ),
);

/**
 * Inputs for which `when` can hold, on and beside every boundary of the two conditions: random
 * draws would all but never hit those. The boundaries `elsewhere` follow, since code that meets
 * another requirement may break this one there. Nothing if the search finds no input at all.
 */
export function edgeCases(
  axes: readonly Axis[],
  when: Expression,
  must: Expression,
  elsewhere: readonly Expression[],
  examples: readonly Record<string, Value>[],
): Case[] | undefined {
  const whole = both(when, must);
  const space = new Space(axes, whole);
  const found = goalsIn(whole, axes).flatMap((goal) => space.reach(both(when, goal)));
  // Examples come last, so that a new one does not change a test that can do without.
  const bases =
    found.length > 0 ? found : examples.flatMap((one) => space.climb(space.near(one), when) ?? []);
  if (!bases[0]) return undefined;
  const narrow = new Space(axes, when);
  const applies = (one: Case): boolean => distance(when, true, narrow.valuesAt(one)) === 0;
  const own = [...bases, ...bases.flatMap((base) => space.around(base))].filter(applies);
  const wider = new Space(axes, whole, elsewhere);
  const rest = wider.around(bases[0]!);
  return wider.distinct([...space.distinct(own), ...rest.filter(applies)]).slice(0, MAX_CASES);
}

/**
 * With many inputs, whole rows would make a test tens of kilobytes long. So a case that differs from
 * the first in one input becomes a _move_: that input's place and its step.
 */
export function shorten([first = [], ...rest]: readonly Case[]): { cases: Case[]; moves: Move[] } {
  const [cases, moves]: [Case[], Move[]] = [[first], []];
  for (const one of rest) {
    const changes = [...one.entries()].filter(([at, step]) => step !== first[at]);
    if (changes.length === 1 && first.length > 2) moves.push(...changes);
    else cases.push(one);
  }
  return { cases, moves };
}

function both(left: Expression, right: Expression): Expression {
  return { kind: "binary", type: "bool", operator: "&&", left, right };
}

/** Each choice that the inputs make, both ways. Those that take several inputs at once go first. */
function goalsIn(whole: Expression, axes: readonly Axis[]): Expression[] {
  const isInput = (name: string): boolean => axes.some((axis) => axis.name === name);
  const choices = partsOf(whole)
    .filter((part) => part.type === "bool" && namesIn(part).every(isInput))
    .toSorted((a, b) => new Set(namesIn(b)).size - new Set(namesIn(a)).size);
  return [
    { kind: "literal", type: "bool", value: true } as const,
    ...choices.flatMap((operand) => [operand, { kind: "not", type: "bool", operand } as const]),
  ].slice(0, MAX_GOALS);
}

/** All cases, and the ways from one to another that matter to some conditions. */
class Space {
  readonly #axes: readonly Axis[];
  readonly #comparisons: Comparison[];
  /** The axes that the conditions name, each after its place. */
  readonly #named: [number, Axis][];
  readonly #own: ReadonlySet<Expression>;
  #seed = 1;

  constructor(axes: readonly Axis[], own: Expression, elsewhere: readonly Expression[] = []) {
    const conditions = [own, ...elsewhere];
    this.#own = new Set(comparisonsIn(own).map(({ comparison }) => comparison));
    this.#axes = axes;
    this.#comparisons = conditions.flatMap(comparisonsIn);
    const names = new Set(conditions.flatMap(variablesIn));
    this.#named = [...axes.entries()].filter(([, { name }]) => names.has(name));
  }

  valuesAt(one: Case): Values {
    const values = new Map<string, Value>();
    for (const [at, axis] of this.#named) values.set(axis.name, valueAt(axis, one[at] ?? 0));
    return values;
  }

  near(values: Record<string, Value>): Case {
    return this.#axes.map((axis) => stepOf(axis, values[axis.name] ?? 0));
  }

  /** Cases that differ only in what the conditions do not name count as one. */
  distinct(cases: readonly Case[]): Case[] {
    const keyOf = (one: Case): string => String(this.#named.map(([at]) => one[at]));
    return [...Map.groupBy(cases, keyOf).values()].map(([first]) => first!);
  }

  /** A case that meets the goal, if a few climbs from random ones find it. */
  reach(goal: Expression): Case[] {
    for (let tries = 0; tries < TRIES; tries++) {
      const start = this.#axes.map(({ low, high }) => low + this.#below(high - low + 1));
      const top = this.climb(start, goal);
      if (top) return top;
    }
    return [];
  }

  climb(start: Case, goal: Expression): [Case] | undefined {
    const rate = (one: Case): number => distance(goal, true, this.valuesAt(one));
    let best = { one: start, away: rate(start) };
    for (let moves = 0; best.away > 0; moves++) {
      const from = best;
      for (const one of this.around(from.one)) {
        const away = rate(one);
        if (away < best.away) best = { one, away };
      }
      if (best === from || moves === MAX_MOVES) return undefined;
    }
    return [best.one];
  }

  /** The cases that differ from this one in one input, which is then at an edge. */
  around(base: Case): Case[] {
    const values = this.valuesAt(base);
    return this.#named.flatMap(([at, axis]) =>
      [...new Set(this.#edges(values, axis, base[at] ?? 0))].map((step) => base.with(at, step)),
    );
  }

  #edges(values: Values, axis: Axis, here: number): number[] {
    const { name, type, low, high } = axis;
    if (type === "bool" || type === "enum") return [...Array(high + 1).keys()];
    const range = `${name} ${low} ${high} ${axis.scale}`;
    const edges = new Set<number>();
    for (const { comparison, names, edges: known } of this.#comparisons) {
      if (!names.includes(name)) continue;
      const isFixed = names.every((one) => one === name) || names.some((one) => !values.has(one));
      const isShared = isFixed && !this.#own.has(comparison);
      const found =
        (isShared && known.get(range)) ||
        edgesOf(comparison, axis, isShared ? 0 : here, isShared ? new Map() : new Map(values));
      if (isShared) known.set(range, found);
      for (const step of found) edges.add(step);
    }
    return [...edges, low, high, stepOf(axis, 0)];
  }

  #below(count: number): number {
    this.#seed = (this.#seed * 48_271) % 2_147_483_647;
    return Math.floor((this.#seed / 2_147_483_647) * count);
  }
}

/** The steps of one input at which a comparison turns, or may. */
function edgesOf(
  comparison: Binary,
  axis: Axis,
  here: number,
  values: Map<string, Value>,
): number[] {
  const { name, low, high } = axis;
  const signAt = (step: number): number =>
    Math.sign(excess(comparison, values.set(name, valueAt(axis, step))));
  // With an output in it, nobody knows yet where it turns.
  const isOpen = Number.isNaN(signAt(low));
  if (!isOpen && !bends(comparison)) return turns(signAt, low, high);
  const marks = marksOf(comparison, axis, here);
  if (isOpen) return marks;
  return marks.slice(1).flatMap((mark, next) => turns(signAt, marks[next] ?? low, mark));
}

/** Without a choice or a division, a comparison turns once at most. */
const bends = remembered((comparison) =>
  partsOf(comparison).some(
    (part) => part.kind === "if" || (part.kind === "binary" && ["/", "%"].includes(part.operator)),
  ),
);

/** In order: the ends, each constant, and its multiples near `here`, at which `/` and `%` turn. */
function marksOf(comparison: Expression, axis: Axis, here: number): number[] {
  const steps = [0, ...constantsIn(comparison)].flatMap((constant) => {
    const step = Math.round(constant * axis.scale);
    const multiple = step === 0 ? 0 : here - (here % step);
    return [step, -step, multiple, multiple + step];
  });
  const marks = [axis.low, axis.high, ...steps.flatMap((step) => [step - 1, step, step + 1])];
  return [...new Set(marks.map((mark) => clamp(mark, axis.low, axis.high)))].sort((a, b) => a - b);
}

/** The neighbouring steps between which a sign changes, found by halving. */
function turns(signAt: (step: number) => number, low: number, high: number): number[] {
  const found: number[] = [];
  function search(from: number, first: number, to: number, last: number): void {
    if (Object.is(first, last)) return;
    if (to - from <= 1) return void found.push(from, to);
    const middle = from + Math.floor((to - from) / 2);
    const sign = signAt(middle);
    search(from, first, middle, sign);
    search(middle, sign, to, last);
  }
  search(low, signAt(low), high, signAt(high));
  return found;
}
