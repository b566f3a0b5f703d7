import { stewardshipRole, type StewardshipRole } from "../../../contracts/stewardship.ts";
import { roleName } from "../../views/acts.ts";
import { HELP } from "../../views/help.ts";
import { NOT_PLANNED, notebookBody } from "../../views/notebook.ts";
import { NOTEBOOK_COMMANDS, pausedMessage } from "../../views/steward.ts";
import type { Said } from "../conversation/commands.ts";
import type { Command } from "../conversation/parse-command.ts";
import { isCourtesy } from "../conversation/wishes.ts";
import type { FactOf } from "../fact.ts";
import { digest } from "../show.ts";
import { announce, deskOf } from "../stewardship/desk.ts";
import { pausedRoles } from "../stewardship/pausing.ts";
import { answerSteward } from "../stewardship/questions.ts";
import { reply, summon } from "../stewardship/summons.ts";
import type { Turn } from "../turn.ts";
import { obeyOnOnboarding } from "./checkup.ts";
import type { Upkeep } from "./upkeep.ts";

type Obey = (turn: Turn, upkeep: Upkeep, said: Said) => string | undefined;

const WHICH_ROLE = `Name one of ${stewardshipRole.options.map((role) => `\`${role}\``).join(", ")}, or none for all.`;

const pause: Obey = (_turn, upkeep, { by, command }) => {
  const desk = deskOf(upkeep);
  const roles = rolesIn(command.text);
  if (!roles) return WHICH_ROLE;
  for (const role of roles) desk.paused[role] ??= { why: `${by} paused it.`, told: true };
  return `Paused until \`/resume\`: ${roles.map(roleName).join(", ")}.`;
};

const resume: Obey = (_turn, upkeep, { command }) => {
  const { paused, rejections } = deskOf(upkeep);
  const named = rolesIn(command.text);
  if (!named) return WHICH_ROLE;
  const roles = pausedRoles(upkeep).filter((role) => named.includes(role));
  if (roles.length === 0) return "Nothing was done: no such role is paused.";
  for (const role of roles) {
    delete paused[role];
    delete rejections[role];
  }
  return `Resumed: ${roles.map(roleName).join(", ")}.`;
};

/** All of them if the text names none and is only a courtesy, and nothing if it is unclear. */
function rolesIn(text: string): StewardshipRole[] | undefined {
  const stems = {
    triager: /triag/i,
    wedge_investigator: /investigat|wedge/i,
    recognizer: /recogni/i,
    steward: /steward/i,
  };
  const named = stewardshipRole.options.filter((role) => stems[role].test(text));
  if (named.length > 0) return named;
  return isCourtesy(text) || /\b(all|every\w*)\b/i.test(text) ? stewardshipRole.options : undefined;
}

const commands: Partial<Record<Command["verb"], Obey>> = {
  pause,
  resume,
  answer: answerSteward,
  steward: (turn, _upkeep, said) => summon(turn, said),
  help: () => `${NOTEBOOK_COMMANDS}\n\nElsewhere:\n\n${HELP}`,
};

/** Upkeep hears commands on the pinned issue, and on the onboarding PR until the first run passes. */
export function obeyInUpkeep(turn: Turn, upkeep: Upkeep, fact: FactOf<"command">): void {
  const isSummons = fact.commands.every(({ verb }) => verb === "steward");
  const obey =
    isSummons || fact.at.number === upkeep.notebook?.number ? obeyOnNotebook : obeyOnOnboarding;
  obey(turn, upkeep, fact);
}

function obeyOnNotebook(
  turn: Turn,
  upkeep: Upkeep,
  { commands: given, ...fact }: FactOf<"command">,
): void {
  const { at, by, source } = fact;
  if (source) turn.send(at.repo, "react", source);
  const hints = given.flatMap((command) => {
    const obey = commands[command.verb] ?? (() => `Nothing was done. ${NOTEBOOK_COMMANDS}`);
    return obey(turn, upkeep, { ...fact, command }) ?? [];
  });
  if (hints.length > 0)
    reply(turn, upkeep, [{ author: by, number: at.number }], [...new Set(hints)].join("\n\n"));
}

export function refuseLabel(turn: Turn, { by, request }: FactOf<"labelled">): void {
  turn.send(request.repo, "comment", { number: request.number, body: `@${by} ${NOT_PLANNED}` });
}

/** Brings the issue up to date, and then posts the comments that have waited for it. */
export function showNotebook(turn: Turn, upkeep: Upkeep): void {
  if (turn.awaits(upkeep, "show-notebook")) return;
  const { desk, repo } = upkeep;
  for (const role of pausedRoles(upkeep)) {
    const paused = desk?.paused[role];
    if (!desk || !paused || paused.told) continue;
    paused.told = true;
    announce(desk, pausedMessage(role, paused.why));
  }
  const body = notebookBody(upkeep);
  const { number, shown } = upkeep.notebook ?? {};
  if (body && digest(body) !== shown) {
    upkeep.notebook = { number, shown: digest(body) };
    return turn.ask(upkeep, "show-notebook", { number, body });
  }
  if (number)
    for (const text of desk?.unsaid.splice(0) ?? [])
      turn.send(repo, "comment", { number, body: text });
}
