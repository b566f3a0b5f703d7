import type { TriageRow } from "../../contracts/roles/triager/contract.ts";
import type { Investigation } from "../../contracts/roles/wedge_investigator/contract.ts";
import { clip } from "../../contracts/text.ts";
import type { Item, Plan } from "../flow/plan.ts";
import { approvable } from "../flow/stewardship/triage-commands.ts";
import {
  isInTriage,
  stuckOf,
  type Choice,
  type Offer,
  type Stuck,
} from "../flow/stewardship/triage-state.ts";
import type { Stop } from "../flow/stop.ts";
import { nameOf } from "./links.ts";
import { blocks, bullets, fit, inline, plain, prose, section } from "./markdown.ts";
import { letterAt, lettered, stopMessage, stopReason } from "./stops.ts";

const MOST_TRIED = 8;
const OPTION_LIMIT = 1500;

/** With the words before it, it fits in an option. */
export const DIRECTION_LIMIT = OPTION_LIMIT - 100;

interface Account extends Stuck {
  offer: Offer;
  diagnosis?: Investigation;
  tried: string[];
}

/** The usual message of a stop, and then all that triage can add. */
export function stuckMessage(plan: Plan, item: Item, stop: Stop, account: Account): string {
  const { offer, ask, diagnosis, tried } = account;
  const { question, choices } = offer;
  const proposed = approvable(offer).map((choice) => letterAt(choices.indexOf(choice)));
  return blocks(
    fit(stopMessage(plan, item, stop), item.lastRunUrl, 30_000),
    diagnosis && diagnosisView(diagnosis),
    section("What triage tried", bullets(tried.slice(-MOST_TRIED).map((one) => inline(one, 600)))),
    section(
      `Question ${question}`,
      blocks(
        ask ? prose(clip(ask.text, 2000)) : "How should it go on?",
        lettered(choices.map(labelOf), OPTION_LIMIT),
        `Comment \`/answer ${question} <letter>\`, or \`/answer ${question} <text>\` to give the work your own direction.`,
        proposed.length > 0 &&
          `\`/approve ${question}\` takes what the triager proposes: ${proposed.join(" and ")}.`,
      ),
    ),
  );
}

export function diagnosisView({ root_cause: cause, recovery }: Investigation): string {
  return blocks(`**Diagnosis:** ${inline(cause, 3000)}`, `**Recovery:** ${inline(recovery, 3000)}`);
}

/** For the status: what a stopped item waits for, if triage has had a hand in it. */
export function triageNote(item: Item): string | false {
  if (isInTriage(item)) return "an agent is looking into it";
  const offer = stuckOf(item)?.offer;
  return offer !== undefined && `options in question ${offer.question}`;
}

export function questionOf(plan: Plan, item: Item, { ask, cause }: Stuck): string {
  return ask?.text ?? `How should ${plain(nameOf(plan, item))} go on after it stopped (${cause})?`;
}

/** In plain text. */
export function labelOf(choice: Choice): string {
  if ("direction" in choice) return `Tell the work: ${choice.direction}`;
  if ("verb" in choice)
    return choice.verb === "retry" ? "Run it again as it is." : "Take it out of the plan.";
  const { row, held } = choice.move;
  const doubt = held ? `It needs your word, since ${held}` : `Its confidence is ${row.confidence}`;
  return `The triager proposes to ${deedOf(row)}. ${doubt}. ${row.rationale}`;
}

/** Completes "to ...", in plain text. */
export function deedOf({ action, args: { issues = [], text, title } }: TriageRow): string {
  const awaited = issues.map((issue) => `#${issue}`).join(", ") || "what it lost";
  return {
    requeue: "run it again",
    drop_dependency: `go on without ${awaited}`,
    abandon_orphan: "take it out of the plan",
    close_finished: "close it as done",
    propose_amendment: `amend its task: “${text}”`,
    escalate_plan_defect: `plan again: “${text}”`,
    pass_to_recognizer: "pass it to the recognizer",
    file_issue: `file the issue “${title}”`,
    ask_person: "ask a person",
    nothing: "do nothing",
  }[action];
}

export function plainStop(stop: Stop): string {
  return plain(stopReason(stop));
}
