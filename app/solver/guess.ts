import type { Rule, Suggestion, Unknown } from "./encoding.ts";
import type { Assignment, Logic, Term } from "./z3.ts";

/**
 * A value for each numeric output, as a term of the inputs: what the rules in force equate it with,
 * or else its tightest bound, or else its value in `solution`. For a table of cases that is right at
 * once, where learning the cases takes a round each. A wrong guess covers less, and does no harm.
 */
export function guess(
  logic: Logic,
  rules: Rule[],
  outputs: Unknown[],
  solution: Assignment,
): Assignment {
  const suggestions = rules.flatMap((rule) =>
    rule.suggestions.map((one) => ({ ...one, when: logic.all([rule.flag, one.when]) })),
  );
  const guesses: Assignment = new Map();

  function guessAt(output: Unknown): Term {
    const known = guesses.get(output.term);
    if (known) return known;
    const fallback = solution.get(output.term)!;
    // Outputs that are defined by each other meet this value, which ends the circle.
    guesses.set(output.term, fallback);
    const own = suggestions.filter((one) => one.output === output);
    const used = outputs.filter((other) => own.some(({ unknowns }) => unknowns.includes(other)));
    const cases = ["==", ">=", "<="]
      .map((wanted) => own.filter(({ relation }) => relation === wanted))
      .reduceRight((otherwise, alike) => tightest(logic, alike, otherwise), fallback);
    const term = logic.substitute(cases, new Map(used.map((one) => [one.term, guessAt(one)])));
    guesses.set(output.term, term);
    return term;
  }

  outputs.forEach(guessAt);
  return guesses;
}

/** Among many bounds, comparing each with the others costs more than the rounds that it saves. */
const MAX_COMPARED = 8;

function tightest(logic: Logic, alike: Suggestion[], otherwise: Term): Term {
  const first = alike.reduceRight(
    (rest, { when, value }) => logic.choose(when, value, rest),
    otherwise,
  );
  if (alike.length > MAX_COMPARED || alike[0]?.relation === "==") return first;
  return alike.slice(1).reduce((best, { when, relation, value }) => {
    const isTighter = relation === ">=" ? logic.api.mk_gt : logic.api.mk_lt;
    return logic.choose(logic.all([when, isTighter(logic.context, value, best)]), value, best);
  }, first);
}
