import {
  decimal,
  namesIn,
  readCondition,
  type Expression,
} from "../../contracts/spec/expression.ts";
import { variablesOf, type Spec, type Value, type Variable } from "../../contracts/spec/spec.ts";
import { isolate } from "./isolate.ts";
import type { Assignment, Logic, Term } from "./z3.ts";

export type Example = Record<string, Value>;

export interface Unknown {
  name: string;
  type: Variable["type"];
  term: Term;
  isOutput: boolean;
  /** That it is within its bounds, or one of its members. */
  domain: Term;
  /** Every value, unless it is a number. */
  choices?: Term[];
}

export interface Formula {
  term: Term;
  /** In the order in which it names them. */
  unknowns: Unknown[];
}

/** A formula that a question puts in force by assuming its flag. */
export interface Rule extends Formula {
  flag: Term;
  suggestions: Suggestion[];
}

/** From `output == value`, or from a bound such as `output <= value`, however it is arranged. */
export interface Suggestion {
  output: Unknown;
  when: Term;
  relation: "==" | ">=" | "<=";
  value: Term;
  /** Those in `when` and `value`. */
  unknowns: Unknown[];
}

export interface EncodedRequirement extends Rule {
  id: string;
  when: Formula;
}

export function unknownsOf(formulas: Formula[]): Unknown[] {
  return [...new Set(formulas.flatMap(({ unknowns }) => unknowns))];
}

/** A spec in Z3's terms. */
export class Encoding {
  readonly unknowns: Unknown[];
  readonly requirements: EncodedRequirement[];
  readonly #logic: Logic;
  /** A member is its place in this list, so that two enums can be compared. */
  readonly #members: string[] = [];
  /** Each name, as often as some `then` has it. */
  readonly #demanded: string[];

  constructor(logic: Logic, spec: Spec) {
    this.#logic = logic;
    const scope = variablesOf(spec);
    this.unknowns = [...scope].map(([name, variable]) =>
      this.#declare(name, variable, Object.hasOwn(spec.outputs, name)),
    );
    const demands = spec.requirements.map(({ then }) => readCondition(then, scope));
    this.#demanded = demands.flatMap(namesIn);
    this.requirements = spec.requirements.map((requirement, at) => {
      const when = this.#formula(readCondition(requirement.when ?? "true", scope));
      const demanded = demands[at]!;
      const demand = this.#formula(demanded);
      return {
        id: requirement.id,
        when,
        flag: logic.flag(),
        term: logic.implies(when.term, demand.term),
        unknowns: unknownsOf([when, demand]),
        suggestions: this.#suggestions(when, demanded),
      };
    });
  }

  assignment(example: Example): Assignment {
    return new Map(
      this.unknowns
        .filter(({ name }) => Object.hasOwn(example, name))
        .map(({ name, type, term }) => [term, this.#literal(type, example[name]!)]),
    );
  }

  example(unknowns: Unknown[], values: Assignment): Example {
    return Object.fromEntries(
      unknowns.map(({ name, type, term }) => [name, this.#value(type, values.get(term)!)]),
    );
  }

  #formula(expression: Expression): Formula {
    return {
      term: this.#logic.simplify(this.#term(expression)),
      unknowns: [...new Set(namesIn(expression))].map((name) => this.#named(name)),
    };
  }

  #suggestions(when: Formula, demand: Expression): Suggestion[] {
    if (demand.kind !== "binary") return [];
    const { operator, left, right } = demand;
    if (operator === "&&") return [left, right].flatMap((part) => this.#suggestions(when, part));
    // An output that many requirements speak of has its value from those.
    const [found] = this.#formula(demand)
      .unknowns.filter(({ isOutput, choices }) => isOutput && !choices)
      .flatMap((output) => {
        const bound = isolate(output.name, demand);
        const isAlone = bound?.value === left || bound?.value === right;
        return bound ? { output, ...bound, rank: isAlone ? 0 : this.#mentions(output) } : [];
      })
      .toSorted((a, b) => a.rank - b.rank);
    if (!found) return [];
    const { output, relation } = found;
    const isStrict = relation === "<" || relation === ">";
    if (isStrict && output.type === "real") return [];

    const { api, context } = this.#logic;
    const value = this.#formula(found.value);
    const rounded =
      found.value.type === output.type
        ? value.term
        : this.#logic.round(value.term, relation === ">=" || relation === "<" ? "up" : "down");
    const step = this.#literal("int", relation === ">" ? 1 : -1);
    return [
      {
        output,
        when: when.term,
        value: isStrict ? api.mk_add(context, [rounded, step]) : rounded,
        relation: isStrict ? `${relation}=` : relation,
        unknowns: unknownsOf([when, value]),
      },
    ];
  }

  #mentions({ name }: Unknown): number {
    return this.#demanded.filter((one) => one === name).length;
  }

  #named(name: string): Unknown {
    return this.unknowns.find((unknown) => unknown.name === name)!;
  }

  #declare(name: string, { type, min, max, values }: Variable, isOutput: boolean): Unknown {
    const { api, context } = this.#logic;
    const sort = { bool: api.mk_bool_sort, real: api.mk_real_sort, int: api.mk_int_sort }[
      type === "enum" ? "int" : type
    ](context);
    const term = api.mk_const(context, api.mk_string_symbol(context, name), sort);
    const choices = (type === "bool" ? [false, true] : values)?.map((value) =>
      this.#literal(type, value),
    );
    const domain = choices
      ? this.#logic.any(choices.map((choice) => api.mk_eq(context, term, choice)))
      : this.#logic.all([
          ...(min === undefined ? [] : [api.mk_ge(context, term, this.#literal(type, min))]),
          ...(max === undefined ? [] : [api.mk_le(context, term, this.#literal(type, max))]),
        ]);
    return { name, type, term, isOutput, domain, choices };
  }

  #literal(type: Variable["type"], value: Value): Term {
    const { api, context } = this.#logic;
    if (type === "bool") return this.#logic.truth(value === true);
    if (type === "enum") {
      if (!this.#members.includes(String(value))) this.#members.push(String(value));
      return this.#literal("int", this.#members.indexOf(String(value)));
    }
    const sort = type === "int" ? api.mk_int_sort(context) : api.mk_real_sort(context);
    return api.mk_numeral(context, typeof value === "number" ? decimal(value) : `${value}`, sort);
  }

  /** A number that JSON cannot hold exactly is given as text, such as `1/3`. */
  #value(type: Variable["type"], term: Term): Value {
    if (type === "bool") return term === this.#logic.truth(true);
    const exact = this.#logic.api.get_numeral_string(this.#logic.context, term);
    const [numerator = 0, denominator = 1] = exact.split("/").map(Number);
    if (type === "enum") return this.#members[numerator]!;
    const rounded = numerator / denominator;
    return Number.isFinite(rounded) && this.#literal(type, rounded) === term ? rounded : exact;
  }

  #term(expression: Expression): Term {
    const { api, context } = this.#logic;
    switch (expression.kind) {
      case "variable":
        return this.#named(expression.name).term;
      case "literal":
        return this.#literal(expression.type, expression.value);
      case "not":
        return this.#logic.not(this.#term(expression.operand));
      case "negate":
        return api.mk_unary_minus(context, this.#term(expression.operand));
      case "to-real":
        return api.mk_int2real(context, this.#term(expression.operand));
      case "if": {
        const { test, ifTrue, ifFalse } = expression;
        return this.#logic.choose(this.#term(test), this.#term(ifTrue), this.#term(ifFalse));
      }
      case "binary":
        return this.#operation(expression);
    }
  }

  #operation({ operator, type, ...sides }: Extract<Expression, { kind: "binary" }>): Term {
    const { api, context } = this.#logic;
    const [left, right] = [this.#term(sides.left), this.#term(sides.right)];
    const minus = (term: Term): Term => api.mk_unary_minus(context, term);
    // Z3 rounds down where CEL rounds toward zero, so they agree only from zero up.
    const truncated = (divide: typeof api.mk_div): Term =>
      this.#logic.choose(
        api.mk_ge(context, left, this.#literal("int", 0)),
        divide(context, left, right),
        minus(divide(context, minus(left), right)),
      );
    return {
      "&&": () => this.#logic.all([left, right]),
      "||": () => this.#logic.any([left, right]),
      "==": () => api.mk_eq(context, left, right),
      "!=": () => this.#logic.not(api.mk_eq(context, left, right)),
      "<": () => api.mk_lt(context, left, right),
      "<=": () => api.mk_le(context, left, right),
      ">": () => api.mk_gt(context, left, right),
      ">=": () => api.mk_ge(context, left, right),
      "+": () => api.mk_add(context, [left, right]),
      "-": () => api.mk_sub(context, [left, right]),
      "*": () => api.mk_mul(context, [left, right]),
      "/": () => (type === "int" ? truncated(api.mk_div) : api.mk_div(context, left, right)),
      "%": () => truncated(api.mk_mod),
    }[operator]();
  }
}
