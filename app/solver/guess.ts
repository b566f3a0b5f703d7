import type { Rule, Unknown } from "./encoding.ts";
import type { Assignment, Logic, Term } from "./z3.ts";

/**
 * A value for each numeric output, as a term of the inputs: what the first rule in force suggests,
 * or else its value in `solution`. For a table of cases that is right at once, where learning the
 * cases one by one takes a round each. A wrong guess covers less, and does no harm.
 */
export function guess(
  logic: Logic,
  rules: Rule[],
  outputs: Unknown[],
  solution: Assignment,
): Assignment {
  const suggestions = rules
    .flatMap((rule) => rule.suggestions.map((one) => ({ ...one, flag: rule.flag })))
    .toSorted((a, b) => Number(b.isExact) - Number(a.isExact));
  const guesses: Assignment = new Map();

  function guessAt(output: Unknown): Term {
    const known = guesses.get(output.term);
    if (known) return known;
    const fallback = solution.get(output.term)!;
    // Outputs that are defined by each other meet this value, which ends the circle.
    guesses.set(output.term, fallback);
    const own = suggestions.filter((one) => one.output === output);
    const used = outputs.filter((other) => own.some(({ unknowns }) => unknowns.includes(other)));
    const cases = own.reduceRight(
      (otherwise, { flag, when, value }) => logic.choose(logic.all([flag, when]), value, otherwise),
      fallback,
    );
    const term = logic.substitute(cases, new Map(used.map((one) => [one.term, guessAt(one)])));
    guesses.set(output.term, term);
    return term;
  }

  outputs.forEach(guessAt);
  return guesses;
}
