import type { Notes } from "../../../contracts/artifact.ts";
import type { RecognizerAction } from "../../../contracts/roles/recognizer/contract.ts";
import type { StewardAction } from "../../../contracts/roles/steward/contract.ts";
import type { Event, StewardshipRole } from "../../../contracts/stewardship.ts";
import type { Sight } from "../../../contracts/watching.ts";
import { OUTDATED_TITLE } from "../../views/remedy.ts";
import { required } from "../lookup.ts";
import type { Turn } from "../turn.ts";
import type { Upkeep } from "../upkeep/upkeep.ts";
import type { Operation } from "./act.ts";
import { defer } from "./deferrals.ts";
import type { Bound, Keeper } from "./desk.ts";
import { fileOnce, type Remedy, twinOf } from "./filing.ts";
import { pauseRole } from "./pausing.ts";
import { direct } from "./perform.ts";
import { record } from "./record.ts";

type Action = RecognizerAction | StewardAction;
type Args = RecognizerAction["args"] & Omit<StewardAction["args"], "role">;

/**
 * Applies a finished job's actions. A row counts as accepted once it is on its way: the plan or the
 * repository that it goes to may still refuse it, and then says so itself.
 */
export function carryOut(
  turn: Turn,
  upkeep: Upkeep,
  role: Keeper,
  task: Sight,
  { result, notes }: { result?: object; notes?: Notes },
): { accepted: number; dropped: number } {
  const actions = result && "actions" in result ? (result.actions as Action[]) : [];
  const dropped = recordDroppedRows(turn, role, notes).length;
  for (const action of actions) {
    const grounds = { role, rationale: action.rationale, evidence: evidenceOf(action, task) };
    const remedy = remedyOf(action, notes);
    if (remedy) fileOnce(turn, { ...grounds, ...remedy });
    else if (action.kind === "defer") defer(turn, upkeep, action.args, grounds, task.events);
    else applyBound(turn, upkeep, bind(role, action, task), grounds.evidence);
  }
  return { accepted: actions.length, dropped };
}

/** Puts the rows that a job or the App took out of a result in the audit trail, and returns why. */
export function recordDroppedRows(turn: Turn, role: StewardshipRole, notes?: Notes): string[] {
  const rows = notes?.dropped_rows ?? [];
  for (const { row, because } of rows)
    record(turn, { role, text: "sent an invalid action", words: row, dropped: because });
  return rows.map(({ because }) => because);
}

/** Ties an action on an item, or a pause, to what its task showed, so that it can be applied later. */
export function bind(role: Keeper, action: Action, task: Sight): Bound {
  const { rationale } = action;
  if (action.kind === "pause_role")
    return { pause: required(action.args.role, "the role to pause"), why: rationale };
  const { issue, request, version } = required(
    task.items.find((item) => item.issue === action.args.issue),
    "the item to act on",
  );
  const operation = required(operationOf(action), `an operation for ${action.kind}`);
  const evidence = evidenceOf(action, task);
  return { request, act: { role, operation, issue, version, rationale, evidence } };
}

function applyBound(turn: Turn, upkeep: Upkeep, bound: Bound, evidence: Event[]): void {
  if ("act" in bound) return direct(turn, bound.request, bound.act);
  const { pause, why } = bound;
  pauseRole(upkeep, pause, why);
  record(turn, { role: "steward", text: `paused the ${pause}`, rationale: why, evidence });
}

function evidenceOf({ evidence }: Action, { events }: Sight): Event[] {
  return events.filter(({ id }) => evidence.includes(id));
}

// The contracts see to it that each kind has its `args`, so the defaults below only satisfy the types.

function operationOf({ kind, args }: Action): Operation | undefined {
  const { text = "", after = [], level = 0, other = 0 }: Args = args;
  const operations: Partial<Record<Action["kind"], Operation>> = {
    cancel: { verb: "cancel" },
    amend: { verb: "amend", text },
    move: { verb: "move", after },
    reject_plan: { verb: "replan", text },
    reprioritise: { verb: "priority", level },
    link: { verb: "link", other },
    rearm: { verb: "retry" },
  };
  return operations[kind];
}

function remedyOf({ kind, args, rationale }: Action, notes?: Notes): Remedy | undefined {
  const { title = "", text = "", setting = "", value = "", role = "" }: Args = args;
  const issue = { title, body: rationale };
  const remedies: Partial<Record<Action["kind"], Remedy>> = {
    file_issue: { issue: { title, body: text }, twin: twinOf(notes, title) },
    propose_settings: { issue, change: { setting, value } },
    propose_prompt: { issue, change: { role, text } },
    flag_outdated: { issue: { ...issue, title: OUTDATED_TITLE }, outdated: true },
  };
  return remedies[kind];
}
