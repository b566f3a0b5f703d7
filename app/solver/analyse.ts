import type { SpecFinding } from "../../contracts/spec/finding.ts";
import type { Spec } from "../../contracts/spec/spec.ts";
import { linked } from "./coverage.ts";
import {
  Encoding,
  unknownsOf,
  type EncodedRequirement,
  type Example,
  type Formula,
} from "./encoding.ts";
import * as say from "./findings.ts";
import { impasses } from "./impasses.ts";
import { Logic, Undecided, type Assignment, type Solver, type Term, type Z3 } from "./z3.ts";

/** Among requirements that share outputs. One wrong requirement can disagree with all the others. */
const MAX_CONFLICTS = 20;

type Findings = Generator<SpecFinding, void>;

/** The faults of a well-formed spec, each as soon as it is known. `arrange` makes a report of them. */
export function* analyse(z3: Z3, spec: Spec): Findings {
  const logic = new Logic(z3);
  yield* new Analysis(logic, spec).findings();
  logic.close();
}

class Analysis {
  readonly #logic: Logic;
  readonly #spec: Spec;
  readonly #encoding: Encoding;
  /** Knows the bounds, and each requirement behind its flag. */
  readonly #solver: Solver;
  /** Those that were found to add nothing. No other is redundant on their account. */
  readonly #idle = new Set<EncodedRequirement>();

  constructor(logic: Logic, spec: Spec) {
    this.#logic = logic;
    this.#spec = spec;
    this.#encoding = new Encoding(logic, spec);
    this.#solver = logic.solver([
      ...this.#encoding.unknowns.map(({ domain }) => domain),
      ...this.#encoding.requirements.map(({ flag, term }) => logic.implies(flag, term)),
    ]);
  }

  /** The quick questions come first, in case time runs out. */
  *findings(): Findings {
    const { requirements } = this.#encoding;
    for (const one of requirements)
      yield* orUnknown(this.#vacuous(one), `${one.id} ever applies`, [one]);
    for (const witness of this.#spec.witnesses)
      yield* orUnknown(this.#witness(witness), `${witness.id} is ${witness.expect}`, []);
    yield* orUnknown(this.#gap(), "every input has a requirement", []);

    const live = requirements.filter((one) => !this.#idle.has(one));
    for (const group of linked(live, ({ isOutput }) => isOutput))
      yield* orUnknown(this.#group(group), `${say.listed(idsOf(group))} can always be met`, group);
  }

  *#vacuous(requirement: EncodedRequirement): Findings {
    if (this.#solver.allows([requirement.when.term])) return;
    this.#idle.add(requirement);
    yield say.vacuous(requirement.id);
  }

  /** Values that are left out may be anything: one way to fill them in makes a witness allowed. */
  *#witness({ id, expect, values }: Spec["witnesses"][number]): Findings {
    const { requirements, unknowns } = this.#encoding;
    const given = this.#logic.equations(this.#encoding.assignment(values));
    const isAllowed = this.#solver.allows([...given, ...flagsOf(requirements)]);
    if (isAllowed && expect === "forbidden") {
      const named = unknownsOf(requirements);
      const open = named.filter(({ name }) => !Object.hasOwn(values, name));
      const rest = this.#encoding.example(
        open,
        this.#solver.values(unknowns.map(({ term }) => term)),
      );
      yield say.wronglyAllowed(id, { ...values, ...rest });
    } else if (!isAllowed && expect === "allowed") {
      yield say.wronglyForbidden(id, idsOf(culprits(this.#solver, requirements, given)), values);
    }
  }

  /** A `when` that names outputs speaks to an input if some output makes it hold. */
  *#gap(): Findings {
    const whens = this.#encoding.requirements.map(({ when }) => when);
    const someApplies = {
      term: this.#logic.any(whens.map(({ term }) => term)),
      unknowns: unknownsOf(whens),
      flag: this.#logic.flag(),
      suggestions: [],
    };
    this.#solver.add(this.#logic.implies(someApplies.flag, someApplies.term));
    for (const { input } of impasses(this.#logic, this.#solver, [someApplies]))
      yield say.gap(this.#example(whens, input));
  }

  /** Requirements that share no output can neither disagree nor follow from each other. */
  *#group(group: EncodedRequirement[]): Findings {
    const conflicts: EncodedRequirement[][] = [];
    for (const { rules, input } of impasses(this.#logic, this.#solver, group)) {
      yield say.conflict(idsOf(rules), this.#example(rules, input));
      if (conflicts.push(rules) === MAX_CONFLICTS) return;
    }
    // From the end, so that of two alike the first one stays.
    for (const one of group.toReversed()) {
      const others = group.filter((other) => other !== one && !this.#idle.has(other));
      const premises = agreeingWith(one, others, conflicts);
      yield* orUnknown(this.#redundant(one, premises), `${one.id} is redundant`, [one]);
    }
  }

  *#redundant(one: EncodedRequirement, premises: EncodedRequirement[]): Findings {
    const broken = [this.#logic.not(one.term)];
    if (this.#solver.allows([...broken, ...flagsOf(premises)])) return;
    const reasons = culprits(this.#solver, premises, broken);
    this.#idle.add(one);
    yield say.redundant(one.id, idsOf(reasons));
  }

  #example(formulas: Formula[], input: Assignment): Example {
    const inputs = unknownsOf(formulas).filter(({ isOutput }) => !isOutput);
    return this.#encoding.example(inputs, input);
  }
}

/** Anything follows from a contradiction, so each conflict loses its last member other than `one`. */
function agreeingWith(
  one: EncodedRequirement,
  others: EncodedRequirement[],
  conflicts: EncodedRequirement[][],
): EncodedRequirement[] {
  return conflicts
    .toSorted((a, b) => a.length - b.length)
    .reduce((kept, conflict) => {
      const rest = conflict.filter((member) => member !== one);
      const isWhole = rest.every((member) => kept.includes(member));
      return isWhole ? kept.filter((member) => member !== rest.at(-1)) : kept;
    }, others);
}

function* orUnknown(findings: Findings, question: string, about: EncodedRequirement[]): Findings {
  try {
    yield* findings;
  } catch (error) {
    if (!(error instanceof Undecided)) throw error;
    yield say.undecided(question, idsOf(about));
  }
}

function culprits(
  solver: Solver,
  suspects: EncodedRequirement[],
  given: Term[],
): EncodedRequirement[] {
  const blamed = solver.culprits(flagsOf(suspects), given);
  return suspects.filter(({ flag }) => blamed.includes(flag));
}

function flagsOf(requirements: EncodedRequirement[]): Term[] {
  return requirements.map(({ flag }) => flag);
}

function idsOf(requirements: EncodedRequirement[]): string[] {
  return requirements.map(({ id }) => id);
}
