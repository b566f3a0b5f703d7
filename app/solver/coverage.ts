import { unknownsOf, type Formula, type Rule, type Unknown } from "./encoding.ts";
import { guess } from "./guess.ts";
import type { Assignment, Logic, Term } from "./z3.ts";

/** Outputs that depend on each other are tried in every combination, up to this many. */
const MAX_COMBINATIONS = 1024;

/** Rules that share numeric outputs, and the conditions known so far under which those have values. */
interface Piece extends Formula {
  rules: Rule[];
  numbers: Unknown[];
  regions: Set<Term>;
}

/**
 * The inputs and flags for which some output is known to meet the rules. It grows from single
 * solutions. Each piece grows by itself, so independent outputs add to the work and do not multiply it.
 */
export class Coverage {
  readonly #logic: Logic;
  readonly #pieces: Piece[];

  constructor(logic: Logic, rules: Rule[]) {
    this.#logic = logic;
    const isNumber = ({ isOutput, choices }: Unknown): boolean => isOutput && !choices;
    this.#pieces = linked(rules, isNumber).map((members) => {
      const unknowns = unknownsOf(members);
      const numbers = unknowns.filter(isNumber);
      return {
        term: logic.all([
          ...numbers.map(({ domain }) => domain),
          ...members.map(({ flag, term }) => logic.implies(flag, term)),
        ]),
        unknowns: unknowns.filter(({ isOutput, choices }) => isOutput && choices),
        rules: members,
        numbers,
        regions: new Set(),
      };
    });
  }

  /** A condition on inputs and flags that `solution` meets, and under which there is an output. */
  around(solution: Assignment): Term {
    const formulas = this.#pieces.map((piece) => ({
      term: piece.numbers.length > 0 ? this.#withoutNumbers(piece, solution) : piece.term,
      unknowns: piece.unknowns,
    }));
    return this.#withoutChoices(formulas, solution);
  }

  #withoutNumbers({ term, rules, numbers, regions }: Piece, solution: Assignment): Term {
    const logic = this.#logic;
    const hidden = numbers.map((number) => number.term);
    const isCovered = (): boolean =>
      logic.simplify(logic.substitute(logic.any([...regions]), solution)) === logic.truth(true);
    const tryGuess = (from: Rule[]): unknown =>
      regions.add(logic.substitute(term, guess(logic, from, numbers, solution)));
    // What meets all the rules meets any of them. Only where they disagree do the flags matter.
    if (regions.size === 0) tryGuess(rules.map((rule) => ({ ...rule, flag: logic.truth(true) })));
    if (regions.size === 1 && !isCovered()) tryGuess(rules);
    if (!isCovered()) {
      // Where the same numbers do, and where others do for the same reason. Either may be wider.
      regions.add(logic.substitute(term, only(hidden, solution)));
      regions.add(logic.project(term, hidden, solution));
    }
    return logic.any([...regions]);
  }

  /** Tries each value of each output, beginning with the output that touches the fewest others. */
  #withoutChoices(formulas: Formula[], solution: Assignment): Term {
    const logic = this.#logic;
    const [next] = unknownsOf(formulas)
      .map((output) => {
        const naming = formulas.filter(({ unknowns }) => unknowns.includes(output));
        const touched = unknownsOf(naming);
        const combinations = touched.reduce((total, { choices }) => total * choices!.length, 1);
        return { output, naming, touched, combinations };
      })
      .toSorted((a, b) => a.combinations - b.combinations);
    if (!next) return logic.all(formulas.map(({ term }) => term));

    const { output, naming, touched, combinations } = next;
    const joined = logic.all(naming.map(({ term }) => term));
    const values = combinations > MAX_COMBINATIONS ? [solution.get(output.term)!] : output.choices!;
    const tried = {
      term: logic.any(
        values.map((value) => logic.substitute(joined, new Map([[output.term, value]]))),
      ),
      unknowns: touched.filter((other) => other !== output),
    };
    const others = formulas.filter((formula) => !naming.includes(formula));
    return this.#withoutChoices([...others, tried], solution);
  }
}

export function only(constants: Term[], values: Assignment): Assignment {
  return new Map(constants.map((constant) => [constant, values.get(constant)!]));
}

/** Splits formulas into the smallest groups that share no linking unknown. Each keeps its order. */
export function linked<Member extends Formula>(
  formulas: Member[],
  links: (unknown: Unknown) => boolean,
): Member[][] {
  let groups: Member[][] = [];
  for (const formula of formulas) {
    const own = formula.unknowns.filter(links);
    const met = groups.filter((group) => unknownsOf(group).some((one) => own.includes(one)));
    const members = new Set([...met.flat(), formula]);
    groups = [
      ...groups.filter((group) => !met.includes(group)),
      formulas.filter((one) => members.has(one)),
    ];
  }
  return groups;
}
