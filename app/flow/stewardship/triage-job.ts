import { isQuestion } from "../../../contracts/role.ts";
import {
  checkEvidence,
  hasAnswer,
  isRemedy,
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
import { recordDroppedRows } from "./actions.ts";
import { fileOnce, twinOf } from "./filing.ts";
import { record } from "./record.ts";
import { seenItemOf } from "./seen.ts";
import { signal, signatureOfStop } from "./signals.ts";
import { makeMove, whyProposed } from "./triage-moves.ts";
import { handOver } from "./triage-offer.ts";
import { historyOf, rungName, type Findings, type Rung, type Triage } from "./triage-state.ts";
import { giveUp, itemInTriage } from "./triage.ts";

const NO_RESULT = "it gave no valid result.";

/** A finished job, and the item that it was about. */
interface Look extends Pick<Outcome, "notes"> {
  item: Item;
  findings: Findings;
}

const triage: JobRule<"triage", Triage> = {
  needs(plan, { repo }) {
    const item = itemInTriage(plan);
    const commit = item && isWork(item) ? item.revision?.head : undefined;
    const from = commit ? { commit } : planSource(plan, repo);
    return item && { from, openWork: true, proposals: true };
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
      return giveUp(
        turn,
        failure && `its job failed (${failure.cause}). ${clip(failure.detail, 200)}`,
      );
    owner.sitting = undefined;
    const look = { item, findings, notes };
    const rows = result && !isQuestion(result) ? result.actions : undefined;
    const hasTriager = roles.includes("triager");
    const hasActed = hasTriager && takeRows(turn, look, rows);
    // If a remedy leaves the item stopped, or was dropped, it comes up again for the next rung.
    if (hasTriager && hasAnswer(rows ?? [])) return hasActed ? undefined : handOver(turn, item);
    if (roles.includes("wedge_investigator")) takeInvestigation(turn, look);
    handOver(turn, item);
  },
};

export const triageJobs = { triage };

/** Returns whether a remedy was attempted. */
function takeRows(turn: Turn, look: Look, rows: TriageRow[] | undefined): boolean {
  const { item, findings, notes } = look;
  const role = "triager";
  const stuck = required(item.stuck, "the stop in triage");
  const { tried } = historyOf(turn.plan, item);
  const faults = recordDroppedRows(turn, role, notes);
  const badRows = faults.length;
  const hasMoved = seenItemOf(turn.plan, item).version !== findings.stuck.version;
  const at = { repo: turn.plan.request.repo, number: findings.stuck.issue };
  let hasActed = false;
  let hasRemedied = false;
  // Remedies go last, since they end the stop that the other rows are about.
  for (const row of (rows ?? []).toSorted((a, b) => Number(isRemedy(a)) - Number(isRemedy(b)))) {
    const { action, args, confidence, rationale } = row;
    const evidence = cited(findings, row.evidence);
    const twin = twinOf(notes, args.title ?? "");
    const move = { row, version: findings.stuck.version, evidence, twin };
    const deed = { role, text: `decided to ${deedOf(row)}`, rationale, evidence, at } as const;
    const held = confidence === "high" ? whyProposed(turn.plan, item, row) : undefined;
    if (action === "nothing") {
      record(turn, deed);
      tried.push(`The triager found nothing to do: ${rationale}`);
    } else if (action === "ask_person") {
      record(turn, deed);
      stuck.ask ??= { text: args.question ?? "", options: args.options ?? [] };
    } else if (hasRemedied && isRemedy(row)) {
      record(turn, { ...deed, dropped: "an earlier remedy was carried out" });
    } else if (confidence !== "high" || held) {
      record(turn, { ...deed, text: `proposed to ${deedOf(row)}` });
      stuck.proposals.push({ ...move, held });
    } else {
      const dropped = makeMove(turn, item, move);
      const sequel = dropped ? `That was dropped, because ${dropped}.` : rationale;
      tried.push(`The triager chose to ${deedOf(row)}. ${sequel}`);
      if (dropped) faults.push(dropped);
      hasActed ||= isRemedy(row);
      hasRemedied ||= isRemedy(row) && !dropped;
    }
  }
  const isAllDropped = faults.length === badRows + (rows?.length ?? 0);
  const fault = rows ? (isAllDropped ? faults[0] : undefined) : NO_RESULT;
  settle(turn, look, role, fault, hasActed && hasMoved);
  return hasActed;
}

function takeInvestigation(turn: Turn, look: Look): void {
  const { item, findings, notes } = look;
  const role = "wedge_investigator";
  const found = notes?.investigation;
  const [invented] = checkEvidence(found?.evidence ?? [], "evidence", findings);
  if (!found || invented)
    return settle(turn, look, role, invented ? `it ${invented.problem}` : NO_RESULT);
  const grounds = {
    role,
    rationale: found.root_cause,
    evidence: cited(findings, found.evidence),
  } as const;
  historyOf(turn.plan, item).diagnosis = { ...found, cause: required(item.stop, "the stop").cause };
  record(turn, { ...grounds, text: `diagnosed the stop of #${findings.stuck.issue}` });
  if (found.structural) {
    const issue = issueFor(found);
    const twin = twinOf(notes, issue.title);
    fileOnce(turn, { ...grounds, issue, twin, signature: signatureOfStop(item) }, item.repo);
  }
  settle(turn, look, role);
}

/** Notes that a role has had its look at this stop, and whether its result was of any use. */
function settle(
  turn: Turn,
  { item, findings }: Look,
  role: Rung,
  fault?: string,
  stale?: boolean,
): void {
  const { seen, tried } = historyOf(turn.plan, item);
  (seen[findings.stuck.cause] ??= []).push(role);
  if (fault) {
    tried.push(`The ${rungName(role)}'s result was rejected: ${fault}`);
    record(turn, { role, text: `looked at #${findings.stuck.issue}`, dropped: fault });
  }
  signal(turn, {
    kind: fault ? "rejected" : "accepted",
    role,
    stale,
    text: `It looked at #${findings.stuck.issue}.${fault && item.repo === turn.plan.request.repo ? ` ${fault}` : ""}`,
  });
}

function cited({ events }: Findings, ids: string[]): Event[] {
  return events.filter(({ id }) => ids.includes(id));
}
