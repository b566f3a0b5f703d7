import type { Said } from "../conversation/commands.ts";
import { workAt } from "../lookup.ts";
import type { Plan } from "../plan.ts";

/** What keeps the stewardship roles in their place in one plan. */
export interface Oversight {
  /** How many commands people have given: by the id of the work, or as `plan`. */
  commands: Record<string, number>;
  /** Who last decided each matter. It is `null` if an agent did. */
  deciders: Record<string, string | null>;
  /** Digests of the acts that were carried out. */
  done: string[];
  /** How many of those no person chose. */
  unasked: number;
  /** The signature of the last failure of each item that has yet to recover, by id. */
  troubled?: Record<string, string>;
}

/** Something about a piece of work, or the plan, that one command settles and another can undo. */
type Matter = "priority" | "task" | `link ${number}`;

export function oversightOf(plan: Plan): Oversight {
  return (plan.oversight ??= { commands: {}, deciders: {}, done: [], unasked: 0 });
}

/** Makes stale whatever an agent had concluded before a person's command. */
export function noteCommand(plan: Plan, { at }: Said): void {
  const { commands } = oversightOf(plan);
  const work = workAt(plan, at);
  const id = work?.kind === "child" ? work.id : "plan";
  commands[id] = (commands[id] ?? 0) + 1;
}

export function noteDecided(plan: Plan, of: { id: string }, matter: Matter, said: Said): void {
  oversightOf(plan).deciders[`${of.id} ${matter}`] = isUnasked(said) ? null : said.by;
}

/** Whether an agent gave a command that no writer chose. */
export function isUnasked({ act }: Said): boolean {
  return act !== undefined && !act.approvedBy;
}

/**
 * Whether a person had the last word on a matter. `isSet` answers for what was decided before
 * deciders were recorded, when only people could.
 */
export function personDecided(
  { oversight }: Plan,
  of: { id: string },
  matter: Matter,
  isSet = false,
): boolean {
  const decider = oversight?.deciders[`${of.id} ${matter}`];
  return decider === undefined ? isSet : decider !== null;
}
