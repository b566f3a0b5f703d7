import { isRemedy } from "../../../contracts/roles/triager/contract.ts";
import type { Said } from "../conversation/commands.ts";
import { workAt } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import type { Turn } from "../turn.ts";
import { choose, openOffers, precedes } from "./triage-offer.ts";
import type { Choice, Offer } from "./triage-state.ts";

/** `text` is an option's letter, or the person's own direction. */
export function answerOffer(
  turn: Turn,
  said: Said,
  number: number,
  text: string,
): string | undefined {
  const open = openOffers(turn.plan).find(({ offer }) => offer.question === number);
  if (!open) return `Question ${number} is no longer open, so nothing was done.`;
  const [, letter] = /^(?:option )?[(*`]*([a-z])[.)*`]*$/i.exec(text) ?? [];
  const choice = letter
    ? open.offer.choices[Number.parseInt(letter, 36) - 10]
    : { direction: text };
  if (!choice) return `Question ${number} has no option ${letter?.toUpperCase()}.`;
  return choose(turn, said, open.item, open.offer, choice);
}

export function isOfTriage({ questions }: Plan, number: number): boolean {
  return questions.some((question) => question.number === number && question.ofTriage);
}

/** The first remedy, and all that is no remedy. Further remedies are alternatives to the first. */
export function approvable({ choices }: Offer): Choice[] {
  const proposed = choices.filter((choice) => "move" in choice).filter(({ move }) => !move.made);
  const remedy = proposed.find(({ move }) => isRemedy(move.row));
  return proposed.filter((choice) => choice === remedy || !isRemedy(choice.move.row));
}

/**
 * Obeys an `/approve` that is, or may be, about a proposal. With `false`, it is about something
 * else, of which `rival` says whether any awaits approval.
 */
export function approveProposal(turn: Turn, said: Said, rival: boolean): { hint?: string } | false {
  const { plan } = turn;
  const { text } = said.command;
  const number = Number(/^(?:#|q|question )?(\d+)\b/i.exec(text)?.[1]);
  const isNamed = isOfTriage(plan, number);
  const open = openOffers(plan).filter(({ offer }) => approvable(offer).length > 0);
  const meant = open.filter(({ item, offer }) =>
    isNamed ? offer.question === number : !(rival && precedes(said, item, offer)),
  );
  const here = meant.filter(({ item }) => item === workAt(plan, said.at));
  const [first, second] = here.length > 0 ? here : meant;
  if (!first)
    return isNamed && { hint: `Question ${number} has no open proposal, so nothing was done.` };
  if (!isNamed && /^(the )?(plan|spec|code|review)\b/i.test(text)) return false;
  if (!isNamed && (rival || second))
    return {
      hint: `More than one thing awaits approval, so nothing was done. For a triager's proposal, give its question's number: \`/approve ${first.offer.question}\`.${rival ? " For the other, name it: `/approve plan`, `/approve spec`, `/approve code` or `/approve review`." : ""}`,
    };
  const hints = approvable(first.offer)
    .toSorted((a, b) => Number(movesOn(a)) - Number(movesOn(b)))
    .map((choice) => choose(turn, said, first.item, first.offer, choice));
  return { hint: hints.at(-1) };
}

function movesOn(choice: Choice): boolean {
  return "move" in choice && isRemedy(choice.move.row);
}
