import { Coverage, only } from "./coverage.ts";
import { unknownsOf, type Rule } from "./encoding.ts";
import { Undecided, type Assignment, type Logic, type Solver } from "./z3.ts";

const MAX_ROUNDS = 500;

/** Rules that no output meets for this input, none of which can be spared. */
export interface Impasse<Member> {
  rules: Member[];
  input: Assignment;
}

/**
 * Finds every set of rules that leaves some input with no output. One solver proposes an input and
 * rules that are not yet known to have an output; `answerer`, which knows each rule behind its flag,
 * finds one, or else the rules to blame. Neither needs quantifiers, on which Z3 gives up easily.
 */
export function* impasses<Member extends Rule>(
  logic: Logic,
  answerer: Solver,
  rules: Member[],
): Generator<Impasse<Member>> {
  const unknowns = unknownsOf(rules);
  const constants = unknowns.map(({ term }) => term);
  const inputs = unknowns.filter(({ isOutput }) => !isOutput).map(({ term }) => term);
  const flags = rules.map(({ flag }) => flag);
  const proposer = logic.solver(unknowns.map(({ domain }) => domain));
  const coverage = new Coverage(logic, rules);
  const known: Member[][] = [];

  for (let round = 0; proposer.allows(); round++) {
    if (round === MAX_ROUNDS) throw new Undecided();
    const proposal = proposer.values([...inputs, ...flags]);
    const input = only(inputs, proposal);
    const given = logic.equations(input);

    // A solution to more rules than were proposed covers more.
    let inForce = flags;
    while (!answerer.allows([...given, ...inForce])) {
      const blamed = answerer.culprits(inForce, given);
      const culprits = rules.filter(({ flag }) => blamed.includes(flag));
      if (!known.some((set) => set.every((rule) => culprits.includes(rule)))) {
        known.push(culprits);
        proposer.add(logic.not(logic.all(blamed)));
        yield { rules: culprits, input };
      }
      const spared = blamed.find((flag) => proposal.get(flag) === logic.truth(false)) ?? blamed[0];
      inForce = inForce.filter((flag) => flag !== spared);
    }
    proposer.add(logic.not(coverage.around(answerer.values([...constants, ...flags]))));
  }
}
