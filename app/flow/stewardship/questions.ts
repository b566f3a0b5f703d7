import { wordsOf } from "../../../contracts/lessons.ts";
import { clip } from "../../../contracts/text.ts";
import { deedOf, letterOf, pausedSteward, questionMessage } from "../../views/steward.ts";
import type { Said } from "../conversation/commands.ts";
import { digest } from "../show.ts";
import type { Turn } from "../turn.ts";
import type { Upkeep } from "../upkeep/upkeep.ts";
import { announce, deskOf, type OpenQuestion } from "./desk.ts";
import { logEvent } from "./events.ts";
import { pauseRole } from "./pausing.ts";
import { direct } from "./perform.ts";
import { record } from "./record.ts";
import { takeSummons } from "./summons.ts";

const MOST_OPEN = 3;

/** A question that is asked again keeps its number and is announced once. The oldest makes room. */
export function ask(turn: Turn, upkeep: Upkeep, asked: Omit<OpenQuestion, "number">): OpenQuestion {
  const desk = deskOf(upkeep);
  const termsOf = ({ text, options }: typeof asked): string =>
    digest([text, options.map((one) => [one.text, one.bound && deedOf(one.bound)])]);
  const same = desk.questions.find((one) => termsOf(one) === termsOf(asked));
  if (same) return Object.assign(same, asked);
  desk.asked += 1;
  const question = { number: desk.asked, ...asked };
  desk.questions = [...desk.questions, question].slice(-MOST_OPEN);
  announce(desk, questionMessage(question));
  record(turn, {
    role: "steward",
    text: `asked question ${question.number}`,
    words: asked.text,
  });
  return question;
}

export function answerSteward(turn: Turn, upkeep: Upkeep, said: Said): string | undefined {
  const { at, by, command } = said;
  const desk = deskOf(upkeep);
  const [first, ...others] = desk.questions;
  if (!first) return "No question is waiting for an answer.";
  const [, number, rest = ""] =
    /^(?:#|q)?(\d+)(?:[:.]?\s+|(?=[a-z]$))(\S[\s\S]*)$/i.exec(command.text) ?? [];
  const named = desk.questions.find((one) => one.number === Number(number));
  if (!named && number && letterIn(rest)) return `Question ${number} is not open.`;
  const question = named ?? (others.length === 0 ? first : undefined);
  const typed = named ? rest : command.text;
  if (!question || !typed)
    return `Give the question's number and your answer: \`/answer ${first.number} <letter or text>\`.`;

  const letter = letterIn(typed);
  const option = question.options.find(({ text }, place) =>
    letter ? letter === letterOf(place) : wordsOf(text) === wordsOf(typed),
  );
  if (letter && !option) return `Question ${question.number} has no option ${letter}.`;
  if (!option && desk.paused.steward) return pausedSteward(upkeep);
  desk.questions = desk.questions.filter((one) => one !== question);
  const text = `To your question “${clip(question.text, 300)}”: ${option?.text ?? clip(typed, 4000)}`;
  if (!option) {
    takeSummons(turn, upkeep, { author: by, text, number: at.number });
    return undefined;
  }

  logEvent(desk, turn.now, { kind: "answer", text: `${by} chose. ${text}` });
  const { bound } = option;
  if (bound && "act" in bound) direct(turn, bound.request, { ...bound.act, approvedBy: by });
  else if (bound) pauseRole(upkeep, bound.pause, `${by} chose it. ${bound.why}`);
  return undefined;
}

/** Reads `b`, `B.`, `(b)` and `option b`. */
function letterIn(typed: string): string | undefined {
  return /^(?:option\s+)?[(*`]*([a-z])[)*`.!]*$/i.exec(typed)?.[1]?.toUpperCase();
}
