import { clip } from "../../../contracts/text.ts";
import { pausedSteward } from "../../views/steward.ts";
import type { Said } from "../conversation/commands.ts";
import type { Turn } from "../turn.ts";
import type { Upkeep } from "../upkeep/upkeep.ts";
import { deskOf, type Summons } from "./desk.ts";
import { logEvent } from "./events.ts";

const MOST_WAITING = 10;

/** `/planloom steward`, wherever it was written, goes to that repository's upkeep record. */
export function summon(turn: Turn, { at, by, command: { text } }: Said): string | undefined {
  if (!text) return "Say what you want of it: `/planloom steward <text>`.";
  const summons = { author: by, text: clip(text, 4000), number: at.number };
  if (turn.plan.upkeep) takeSummons(turn, turn.plan.upkeep, summons);
  else turn.send(at.repo, "pass-summons", { summons });
  return undefined;
}

export function takeSummons(turn: Turn, upkeep: Upkeep, summons: Summons): void {
  const desk = deskOf(upkeep);
  if (desk.paused.steward) return reply(turn, upkeep, [summons], pausedSteward(upkeep));
  if (desk.summons.length >= MOST_WAITING)
    return reply(
      turn,
      upkeep,
      [summons],
      `${MOST_WAITING} requests wait for the steward already. Ask again once it has answered them.`,
    );
  const { author, number, text } = summons;
  logEvent(desk, turn.now, { kind: "summons", text: `${author} wrote on #${number}: ${text}` });
  desk.summons.push(summons);
}

/** One comment on each page where somebody asked. */
export function reply(
  turn: Turn,
  { repo }: Upkeep,
  all: readonly Omit<Summons, "text">[],
  text: string,
): void {
  for (const number of new Set(all.map((one) => one.number))) {
    const authors = all.flatMap((one) => (one.number === number ? [`@${one.author}`] : []));
    turn.send(repo, "comment", { number, body: `${[...new Set(authors)].join(" ")} ${text}` });
  }
}
