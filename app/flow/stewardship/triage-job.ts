import { isQuestion } from "../../../contracts/role.ts";
import {
  actsAlone,
  checkEvidence,
  hasAnswer,
  issueIn,
  type TriageRow,
} from "../../../contracts/roles/triager/contract.ts";
import { issueFor } from "../../../contracts/roles/wedge_investigator/contract.ts";
import type { Event } from "../../../contracts/stewardship.ts";
import { clip } from "../../../contracts/text.ts";
import { deedOf } from "../../views/triage.ts";
import type { Outcome } from "../effect.ts";
import { commonTask, type JobRule } from "../jobs/lifecycle.ts";
import { isWork, planSource, required } from "../lookup.ts";
import type { Item } from "../plan.ts";
import type { Turn } from "../turn.ts";
import { fileFor, makeMove } from "./triage-moves.ts";
import { handOver } from "./triage-offer.ts";
import { historyOf, type Findings, type Rung, type Triage } from "./triage-state.ts";
import { giveUp, itemInTriage } from "./triage.ts";

/** A finished job, and the item that it was about. */
interface Look extends Pick<Outcome, "notes"> {
  item: Item;
  findings: Findings;
}

const triage: JobRule<"triage", Triage> = {
  needs(plan, { repo }) {
    const item = itemInTriage(plan);
    const commit = item && isWork(item) ? item.revision?.head : undefined;
    return item && { from: commit ? { commit } : planSource(plan, repo), openWork: true };
  },

  describe(plan, { sitting }, { openWork }) {
    const item = required(itemInTriage(plan), "the stuck item");
    const history = historyOf(plan, item);
    history.jobs += 1;
    return {
      roles: sitting?.roles ?? [],
      task: {
        ...commonTask(plan, item),
        ...required(sitting?.findings, "the dossier"),
        tried: [...history.tried],
        open_work: openWork,
      },
    };
  },

  finish(turn, owner, { result, failure, notes }) {
    const item = itemInTriage(turn.plan);
    const { findings, roles = [] } = owner.sitting ?? {};
    if (!item || !findings || failure)
      return giveUp(turn, failure && `its job failed (${failure.cause}). ${clip(failure.detail, 200)}`);
    owner.sitting = undefined;
    const look = { item, findings, notes };
    const rows = result && !isQuestion(result) ? result.actions : undefined;
    const hasTriager = roles.includes("triager");
    if (hasTriager) takeRows(turn, look, rows);
    // After a remedy, an item that is still stopped comes up again, for the next rung.
    if (hasTriager && hasAnswer(rows ?? [], findings)) {
      if (item.stuck?.ask) handOver(turn, item);
      return;
    }
    if (roles.includes("wedge_investigator")) takeInvestigation(turn, look);
    handOver(turn, item);
  },
};

export const triageJobs = { triage };

function takeRows(turn: Turn, look: Look, rows: TriageRow[] | undefined): void {
  const { item, findings, notes } = look;
  const stuck = required(item.stuck, "the stop in triage");
  const { tried } = historyOf(turn.plan, item);
  const faults = (notes?.dropped_rows ?? []).map(({ row, because }) => {
    record(turn, { role: "triager", text: "sent a bad row", rationale: row, evidence: [], dropped: because });
    return because;
  });
  let sound = 0;
  for (const row of rows ?? []) {
    const { action, args, rationale } = row;
    const move = {
      row,
      version: findings.stuck.version,
      evidence: cited(findings, row.evidence),
      twin: twinOf(look, issueIn(row)?.title),
    };
    const note = (text: string): void =>
      record(turn, { role: "triager", text, rationale, evidence: move.evidence });
    if (action === "nothing") {
      note("found nothing to do");
      tried.push(`The triager found nothing to do: ${rationale}`);
    } else if (action === "ask_person") {
      note("asked a person");
      stuck.ask ??= { text: args.question ?? "", options: args.options ?? [] };
    } else if (actsAlone(row, findings)) {
      const dropped = makeMove(turn, item, move);
      tried.push(`The triager chose to ${deedOf(row)}. ${dropped ? `That was dropped: ${dropped}` : rationale}`);
      if (dropped) faults.push(dropped);
      if (dropped) continue;
    } else {
      note(`proposed to ${deedOf(row)}`);
      stuck.proposals.push(move);
    }
    sound += 1;
  }
  settle(turn, look, "triager", !rows ? "It gave no valid result." : sound > 0 ? undefined : faults[0]);
}

function takeInvestigation(turn: Turn, look: Look): void {
  const { item, findings, notes } = look;
  const role = "wedge_investigator";
  const found = notes?.investigation;
  const [invented] = checkEvidence(found?.evidence ?? [], "evidence", findings);
  if (!found || invented)
    return settle(turn, look, role, invented ? `It ${invented.problem}` : "It gave no valid result.");
  const grounds = { role, rationale: found.root_cause, evidence: cited(findings, found.evidence) } as const;
  historyOf(turn.plan, item).diagnosis = { ...found, cause: required(item.stop, "the stop").cause };
  record(turn, { ...grounds, text: "gave a diagnosis" });
  if (found.structural) {
    const issue = issueFor(found);
    fileFor(turn, grounds, issue, twinOf(look, issue.title));
  }
  settle(turn, look, role);
}

/** Notes that a role has had its look at this stop, and whether its result was of any use. */
function settle(turn: Turn, { item, findings }: Look, role: Rung, fault?: string): void {
  const { seen, tried } = historyOf(turn.plan, item);
  (seen[findings.stuck.cause] ??= []).push(role);
  if (fault) {
    tried.push(`The ${role.replace("wedge_", "")}'s result was rejected: ${fault}`);
    record(turn, { role, text: "ended its look", rationale: "", evidence: [], dropped: fault });
  }
  signal(turn, {
    kind: fault ? "rejected" : "accepted",
    role,
    request: turn.plan.request.number,
    text: fault ?? `It looked at #${findings.stuck.issue}.`,
  });
}

function cited({ events }: Findings, ids: string[]): Event[] {
  return events.filter(({ id }) => ids.includes(id));
}

function twinOf({ notes }: Look, title: string | undefined): number | undefined {
  return notes?.twins?.find((twin) => twin.title === title)?.issue;
}
