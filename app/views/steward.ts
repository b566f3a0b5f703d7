import type { StewardshipRole } from "../../contracts/stewardship.ts";
import type { Delay } from "../flow/plan.ts";
import type { Bound, OpenQuestion } from "../flow/stewardship/desk.ts";
import type { Upkeep } from "../flow/upkeep/upkeep.ts";
import { inWords, roleName } from "./acts.ts";
import { blocks, bullets, fit, inline, prose, utcMinute } from "./markdown.ts";

export const NOTEBOOK_COMMANDS =
  "On this issue, `/planloom steward <text>` summons the steward, `/answer` answers its question, and `/pause [role]` and `/resume [role]` stop and start the stewardship roles.";

export function letterOf(place: number): string {
  return String.fromCodePoint("A".charCodeAt(0) + place);
}

/** An agent's words, set apart from the App's. */
export function quoted(markdown: string): string {
  return prose(markdown).replace(/^/gm, "> ");
}

/** What an option really does, whatever its words say. */
export function deedOf(bound: Bound): string {
  if ("pause" in bound) return `pause ${roleName(bound.pause)}`;
  const { request, act } = bound;
  const told =
    "text" in act.operation ? `, and tell the planner “${inline(act.operation.text, 1000)}”` : "";
  return inWords({ request: { number: request } }, act) + told;
}

export function questionMessage({ number, text, options }: OpenQuestion): string {
  return blocks(
    `**Question ${number}**, from the steward:`,
    quoted(text),
    bullets(
      options.map(
        ({ text: choice, bound }, place) =>
          `**${letterOf(place)}.** ${inline(choice)} (${bound ? `Planloom will ${deedOf(bound)}` : "nothing changes"})`,
      ),
    ),
    `Comment \`/answer ${number} <letter>\` here, or answer in your own words.`,
  );
}

export function pausedMessage(role: StewardshipRole, why: string): string {
  return `**${roleName(role)} is paused in this repository.** ${inline(why, 1000)}\n\nComment \`/resume ${role}\` here to let it run again.`;
}

function notebookIn({ notebook }: Upkeep): string {
  return notebook?.number ? `#${notebook.number}` : "Planloom's pinned issue";
}

export function pausedSteward(upkeep: Upkeep): string {
  return `The steward is paused. Comment \`/resume steward\` on ${notebookIn(upkeep)}, then ask again.`;
}

export function stewardAnswer(
  upkeep: Upkeep,
  summary: string,
  question: OpenQuestion | undefined,
): string {
  return fit(
    blocks(
      "The steward answers:",
      quoted(summary),
      question && `It also asks question ${question.number}, on ${notebookIn(upkeep)}.`,
    ),
    undefined,
  );
}

export function failedWake(why: string): string {
  return `The steward could not answer: ${inline(why, 600)}\n\n\`/planloom steward <text>\` asks again.`;
}

export function delayedWake({ cause, until }: Delay): string {
  const why = cause === "provider" ? "the model's provider refuses" : "the day's cap is reached";
  return `The steward waits until ${utcMinute(until)}, because ${why}.`;
}
