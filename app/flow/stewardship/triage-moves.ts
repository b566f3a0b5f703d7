import { issueIn, type TriageRow } from "../../../contracts/roles/triager/contract.ts";
import type { Item, Plan } from "../plan.ts";
import type { Turn } from "../turn.ts";
import type { Operation } from "./act.ts";
import { fileOnce } from "./filing.ts";
import { whyHeld } from "./guards.ts";
import { perform } from "./perform.ts";
import { record } from "./record.ts";
import { seenItemOf } from "./seen.ts";
import { signal, signatureOfStop } from "./signals.ts";
import type { Move } from "./triage-state.ts";

const RETRY = { verb: "retry" } as const;

function operationsFor(item: Item, { action, args }: TriageRow): Operation[] {
  const { issues = [], text = "" } = args;
  switch (action) {
    case "requeue":
      return [RETRY];
    case "drop_dependency":
      return [...issues.map((other) => ({ verb: "unlink", other }) as const), RETRY];
    case "abandon_orphan":
      return [{ verb: "cancel" }];
    case "close_finished":
      return [{ verb: "close" }];
    case "propose_amendment":
      return [{ verb: "amend", text }];
    case "escalate_plan_defect":
      return [{ verb: "replan", text }, ...(item.kind === "planning" ? [RETRY] : [])];
    default:
      return [];
  }
}

/** Why a row needs a writer's word, however sure the triager is. */
export function whyProposed(plan: Plan, item: Item, row: TriageRow): string | undefined {
  const { issue } = seenItemOf(plan, item);
  return operationsFor(item, row)
    .map((operation) => whyHeld(plan, { issue, operation }))
    .find(Boolean);
}

/** Carries out one of the triager's rows, or returns why it was dropped. */
export function makeMove(
  turn: Turn,
  item: Item,
  move: Move,
  approvedBy?: string,
): string | undefined {
  const { row, version, evidence, twin } = move;
  const grounds = { role: "triager", rationale: row.rationale, evidence } as const;
  const { issue } = seenItemOf(turn.plan, item);
  const toFile = issueIn(row);
  if (toFile) {
    record(turn, { ...grounds, text: `decided to file the issue “${toFile.title}”` });
    fileOnce(
      turn,
      { ...grounds, issue: toFile, twin, signature: signatureOfStop(item) },
      item.repo,
    );
  }
  if (row.action === "pass_to_recognizer") {
    record(turn, { ...grounds, text: `passed #${issue} to the recognizer` });
    // What happens in another repository may be private.
    const why = item.repo === turn.plan.request.repo ? ` ${row.rationale}` : "";
    signal(turn, {
      kind: "passed-on",
      text: `The triager passed on #${issue}.${why}`,
      signature: signatureOfStop(item),
    });
  }
  for (const [at, operation] of operationsFor(item, row).entries()) {
    if (at > 0 && operation === RETRY && !item.stop) break;
    const dropped = perform(turn, { ...grounds, operation, issue, version, approvedBy });
    if (dropped) return dropped;
  }
  return undefined;
}
