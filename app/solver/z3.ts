import {
  init,
  Z3_error_code,
  Z3_lbool,
  type Z3_ast,
  type Z3_context,
  type Z3_solver,
  type Z3Core,
} from "z3-solver";

export type Term = Z3_ast;
/** Values, by the constants that take them. */
export type Assignment = Map<Term, Term>;

/** Z3 counts steps, so a question is given up at the same point on any machine. */
const STEPS_PER_QUESTION = 20_000_000;

/** Z3 could answer neither yes nor no. */
export class Undecided extends Error {}

/** The library's own `simplify` and `check` start a thread and a timer, which cost more than the work. */
export interface Z3 {
  api: Z3Core;
  simplify(context: Z3_context, term: Term): Term;
  check(context: Z3_context, solver: Z3_solver, assumptions: Term[]): Z3_lbool;
}

export async function startZ3(megabytes: number, beforeCheck?: () => void): Promise<Z3> {
  const { Z3: api, em } = await init();
  api.global_param_set("memory_max_size", String(megabytes));
  api.global_param_set("rlimit", String(STEPS_PER_QUESTION));
  return {
    api,
    simplify: (context, term) =>
      em.ccall("Z3_simplify", "number", ["number", "number"], [context, term]),
    check(context, solver, assumptions) {
      beforeCheck?.();
      const list = new Uint8Array(Uint32Array.from(assumptions, Number).buffer);
      return em.ccall(
        "Z3_solver_check_assumptions",
        "number",
        ["number", "number", "number", "array"],
        [context, solver, assumptions.length, list],
      );
    },
  };
}

/** A context of Z3's, which owns every term and solver that is made in it. */
export class Logic {
  readonly api: Z3Core;
  readonly context: Z3_context;
  readonly #z3: Z3;
  readonly #solvers: Z3_solver[] = [];

  constructor(z3: Z3) {
    this.#z3 = z3;
    this.api = z3.api;
    const config = this.api.mk_config();
    this.context = this.api.mk_context(config);
    this.api.del_config(config);
  }

  close(): void {
    for (const solver of this.#solvers) this.api.solver_dec_ref(this.context, solver);
    this.api.del_context(this.context);
  }

  truth(value: boolean): Term {
    return value ? this.api.mk_true(this.context) : this.api.mk_false(this.context);
  }

  all(terms: Term[]): Term {
    return this.#checked(this.api.mk_and(this.context, [this.truth(true), ...terms]));
  }

  any(terms: Term[]): Term {
    return this.#checked(this.api.mk_or(this.context, [this.truth(false), ...terms]));
  }

  not(term: Term): Term {
    return this.#checked(this.api.mk_not(this.context, term));
  }

  implies(premise: Term, conclusion: Term): Term {
    return this.any([this.not(premise), conclusion]);
  }

  choose(test: Term, ifTrue: Term, ifFalse: Term): Term {
    return this.#checked(this.api.mk_ite(this.context, test, ifTrue, ifFalse));
  }

  round(real: Term, direction: "up" | "down"): Term {
    const { api, context } = this;
    if (direction === "down") return api.mk_real2int(context, real);
    return api.mk_unary_minus(context, this.round(api.mk_unary_minus(context, real), "down"));
  }

  /** An equation for each constant. */
  equations(values: Assignment): Term[] {
    return [...values].map(([constant, value]) => this.api.mk_eq(this.context, constant, value));
  }

  flag(): Term {
    return this.api.mk_fresh_const(this.context, "flag", this.api.mk_bool_sort(this.context));
  }

  simplify(term: Term): Term {
    return this.#checked(this.#z3.simplify(this.context, term));
  }

  substitute(term: Term, values: Assignment): Term {
    return this.#checked(
      this.api.substitute(this.context, term, [...values.keys()], [...values.values()]),
    );
  }

  /** A condition without `hidden` that `values` meet, and under which `hidden` can meet `term`. */
  project(term: Term, hidden: Term[], values: Assignment): Term {
    const { api, context } = this;
    const model = api.mk_model(context);
    api.model_inc_ref(context, model);
    for (const [constant, value] of values)
      api.add_const_interp(
        context,
        model,
        api.get_app_decl(context, api.to_app(context, constant)),
        value,
      );
    const constants = hidden.map((constant) => api.to_app(context, constant));
    const region = this.#checked(api.qe_model_project(context, model, constants, term));
    api.model_dec_ref(context, model);
    return region;
  }

  solver(facts: Term[]): Solver {
    const { api, context } = this;
    const solver = api.mk_simple_solver(context);
    api.solver_inc_ref(context, solver);
    this.#solvers.push(solver);
    const add = (fact: Term): void => this.#checked(api.solver_assert(context, solver, fact));
    facts.forEach(add);

    const allows = (assumptions: Term[] = []): boolean => {
      const answer = this.#checked(this.#z3.check(context, solver, assumptions));
      if (answer !== Z3_lbool.Z3_L_UNDEF) return answer === Z3_lbool.Z3_L_TRUE;
      const reason = api.solver_get_reason_unknown(context, solver);
      throw /mem/.test(reason) ? new Error("Z3 is out of memory") : new Undecided(reason);
    };
    const blamed = (): Set<Term> => {
      const core = api.solver_get_unsat_core(context, solver);
      api.ast_vector_inc_ref(context, core);
      const length = api.ast_vector_size(context, core);
      const terms = Array.from({ length }, (_, at) => api.ast_vector_get(context, core, at));
      api.ast_vector_dec_ref(context, core);
      return new Set(terms);
    };
    return {
      add,
      allows,
      values: (constants) => {
        const model = this.#checked(api.solver_get_model(context, solver));
        api.model_inc_ref(context, model);
        const values = constants.map((constant): [Term, Term] => [
          constant,
          this.#checked(api.model_eval(context, model, constant, true))!,
        ]);
        api.model_dec_ref(context, model);
        return new Map(values);
      },
      culprits(suspects, given) {
        const core = blamed();
        let needed = suspects.filter((suspect) => core.has(suspect));
        for (const suspect of needed.toReversed()) {
          const others = needed.filter((other) => other !== suspect);
          if (!allows([...given, ...others])) needed = others;
        }
        return needed;
      },
    };
  }

  /** Z3 reports an error only to those who ask, and would otherwise go on with a null term. */
  #checked<Result>(result: Result): Result {
    const code = this.api.get_error_code(this.context);
    if (code !== Z3_error_code.Z3_OK) throw new Error(this.api.get_error_msg(this.context, code));
    return result;
  }
}

export interface Solver {
  add(fact: Term): void;
  /** Whether the facts and these can all hold. Throws `Undecided`. */
  allows(assumptions?: Term[]): boolean;
  /** After a yes: how they can. */
  values(constants: Term[]): Assignment;
  /** After a no to both lists: suspects that cause it, none of which can be spared. */
  culprits(suspects: Term[], given: Term[]): Term[];
}
