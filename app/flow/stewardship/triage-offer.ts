import { isRemedy } from "../../../contracts/roles/triager/contract.ts";
import { clip } from "../../../contracts/text.ts";
import { stopMessage } from "../../views/stops.ts";
import { DIRECTION_LIMIT, labelOf, questionOf, stuckMessage } from "../../views/triage.ts";
import type { Said } from "../conversation/commands.ts";
import { takeOut } from "../conversation/control.ts";
import { referBack } from "../conversation/feedback.ts";
import { restart } from "../conversation/resuming.ts";
import { isWork, itemsOf, numbersOf } from "../lookup.ts";
import type { Item, Plan } from "../plan.ts";
import { readAgain } from "../planning/reading.ts";
import type { Turn } from "../turn.ts";
import { makeMove } from "./triage-moves.ts";
import { diagnosisOf, stuckOf, triageOf, type Choice, type Offer } from "./triage-state.ts";

const TOO_EARLY = "You wrote that before the options were shown. Read them, and comment again.";

/** Sends the message that was held back. If no agent has looked at the item, that is the usual one. */
export function handOver(turn: Turn, item: Item): void {
  const { plan } = turn;
  const stuck = stuckOf(item);
  if (!item.stop || !stuck || stuck.told) return;
  stuck.told = true;
  const { repo, number } = plan.request;
  const history = plan.triage?.histories[item.id];
  if (!history)
    return turn.send(repo, "comment", { number, body: stopMessage(plan, item, item.stop) });

  const diagnosis = diagnosisOf(plan, item);
  const reruns = stuck.proposals.some(({ row }) => row.action === "requeue");
  const choices: Choice[] = [
    ...stuck.proposals.map((move) => ({ move })),
    ...[...(stuck.ask?.options ?? []), diagnosis?.direction ?? []]
      .flat()
      // The one that is chosen counts as the person's own words, so they must see all of it.
      .map((direction) => ({ direction: clip(direction, DIRECTION_LIMIT) })),
    ...(reruns ? [] : [{ verb: "retry" } as const]),
    ...(item.kind === "child" && !item.inline ? [{ verb: "cancel" } as const] : []),
  ];
  const offer = (stuck.offer = { question: plan.questions.length + 1, choices });
  plan.questions.push({
    number: offer.question,
    text: questionOf(plan, item, stuck),
    options: choices.map(labelOf),
    ofTriage: true,
  });
  turn.ask({ ...triageOf(plan), repo }, "post-proposal", {
    job: keyOf(offer),
    number,
    body: stuckMessage(plan, item, item.stop, { ...stuck, offer, diagnosis, tried: history.tried }),
  });
}

function keyOf({ question }: Offer): string {
  return `question-${question}`;
}

export function openOffers(plan: Plan): { item: Item; offer: Offer }[] {
  return itemsOf(plan).flatMap((item) => {
    const offer = stuckOf(item)?.offer;
    return offer ? [{ item, offer }] : [];
  });
}

export function noteOfferShown(plan: Plan, key: string, commentId: number): void {
  for (const { offer } of openOffers(plan)) if (keyOf(offer) === key) offer.shownIn = commentId;
}

/** Comment ids only ever grow, but those of reviews are another series. */
export function precedes(
  { commentId, saidAt }: Said,
  { stoppedAt = 0 }: Item,
  offer: Offer,
): boolean {
  const { shownIn = Infinity } = offer;
  return commentId > 0 ? commentId < shownIn : saidAt < stoppedAt || shownIn === Infinity;
}

/** Applies what a person chose. Returns why it could not be, if so. */
export function choose(
  turn: Turn,
  said: Said,
  item: Item,
  offer: Offer,
  choice: Choice,
): string | undefined {
  const { plan } = turn;
  if (precedes(said, item, offer)) return TOO_EARLY;
  const { by } = said;
  if ("move" in choice) {
    if (choice.move.made) return "That option has been chosen before, so nothing was done.";
    choice.move.made = true;
    const dropped = makeMove(turn, item, choice.move, by);
    if (dropped)
      return `Nothing was done, because ${dropped}. Choose another option, or give the command yourself.`;
    return stuckOf(item) && !isRemedy(choice.move.row)
      ? `That is done. The work is still stopped, and question ${offer.question} is still open.`
      : undefined;
  }
  if ("verb" in choice && choice.verb === "cancel" && item.kind === "child") {
    takeOut(item, said, { done: false });
    return undefined;
  }
  readAgain(plan);
  restart(plan, item);
  return "direction" in choice ? direct(turn, said, item, offer, choice.direction) : undefined;
}

/** Every later task has it as an answer. The work also has it as a concern, to act on. */
function direct(
  turn: Turn,
  said: Said,
  item: Item,
  offer: Offer,
  text: string,
): string | undefined {
  const { questions, request } = turn.plan;
  for (const question of questions)
    if (question.number === offer.question) question.answer = { text, author: said.by };
  if (!isWork(item)) return undefined;
  const at = { ...said.at, repo: item.repo, number: numbersOf(item).at(-1) ?? request.number };
  return referBack(turn, { ...said, at, command: { ...said.command, text } });
}
