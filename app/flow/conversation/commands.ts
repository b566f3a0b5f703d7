import { HELP } from "../../views/help.ts";
import { isNotebook, NOT_PLANNED } from "../../views/notebook.ts";
import { statusComment } from "../../views/status.ts";
import { stopReason } from "../../views/stops.ts";
import type { FactOf } from "../fact.ts";
import { worksOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import { newPlan } from "../planning/request.ts";
import { isForgotten } from "../recovery/parking.ts";
import type { Act } from "../stewardship/act.ts";
import { noteCommand } from "../stewardship/oversight.ts";
import { summon } from "../stewardship/summons.ts";
import { Turn } from "../turn.ts";
import { allow } from "./allow.ts";
import { amend, close, link, priority, unlink } from "./child-commands.ts";
import { cancelOnRequest, pause, resume } from "./control.ts";
import { referBack, reviewAgain } from "./feedback.ts";
import { guestPlan } from "./guest.ts";
import type { Command } from "./parse-command.ts";
import { add, approve, directionsIn, replan } from "./planning-commands.ts";
import { answer, retry } from "./resuming.ts";

export interface Said extends Omit<FactOf<"command">, "commands"> {
  command: Command;
  /** The agent's act that it stands for, if nobody typed it. Its text is then the agent's. */
  act?: Act;
}

/** Returns one helpful line when the command does not apply, or does not act at once. */
export type Obey = (turn: Turn, said: Said) => string | undefined;

/** Built when it is needed, since `/answer` and `/approve` obey other commands and so import this. */
const commands = (): Record<Command["verb"], Obey> => ({
  plan: () => "This is part of a plan already. To change the plan, use `/replan <text>`.",
  approve,
  "refer-back": referBack,
  answer,
  replan,
  add,
  review: reviewAgain,
  retry,
  pause,
  resume,
  cancel: cancelOnRequest,
  status: ({ plan }) => `\n\n${statusComment(plan)}`,
  help: () => `\n\n${HELP}`,
  amend,
  close,
  priority,
  link,
  unlink,
  allow,
  steward: summon,
  unknown: (_turn, { command }) =>
    command.text
      ? `Did you mean \`${command.bare ? "/" : "/planloom "}${command.text}\`? Nothing was done.`
      : "That is no command of Planloom's. `/planloom help` lists them.",
});

const GUEST_VERBS: readonly Command["verb"][] = [
  "review",
  "approve",
  "allow",
  "refer-back",
  "retry",
  "answer",
  "pause",
  "resume",
  "cancel",
];

/** These may choose what an agent has offered, so they must not make its offers stale. */
const REPLIES: readonly Command["verb"][] = ["approve", "answer", "steward"];

/** The plan that a comment starts where none is under way, if it starts one. */
export function planStartedBy(fact: FactOf<"command">, before: Plan | undefined): Plan | undefined {
  const { commands: given, subject, by } = fact;
  const wanted = given.find(({ verb }) =>
    subject === "pull"
      ? verb === "review" || verb === "refer-back"
      : subject === "issue" &&
        (verb === "plan" || (verb === "resume" && isForgotten(before, fact.request))),
  );
  if (!wanted) return undefined;
  return subject === "pull"
    ? guestPlan(fact)
    : newPlan(fact, directionsIn({ by, command: wanted }));
}

export function obey(
  turn: Turn,
  { commands: given, ...fact }: FactOf<"command">,
  started: boolean,
): void {
  const { at, by, source } = fact;
  if (source && given.some(({ verb }) => verb !== "unknown")) turn.send(at.repo, "react", source);
  const hints = given.flatMap((command) => {
    if (started && ["plan", "resume"].includes(command.verb)) return [];
    const said = { ...fact, command };
    const hint = obeyOne(turn, said);
    if (!hint && !REPLIES.includes(command.verb)) noteCommand(turn.plan, said);
    return hint ?? [];
  });
  if (hints.length > 0)
    turn.send(at.repo, "comment", {
      number: at.number,
      body: `@${by} ${[...new Set(hints)].join("\n\n")}`,
    });
}

export const obeyOne: Obey = (turn, said) =>
  whyNot(turn.plan, said) ?? commands()[said.command.verb](turn, said);

function whyNot(plan: Plan, { command: { verb }, subject }: Said): string | undefined {
  if (verb === "help" || verb === "unknown" || verb === "steward") return undefined;
  if (plan.recovery?.parked && verb !== "resume" && verb !== "cancel")
    return "Nothing was done: this plan waits for `/resume` or `/cancel`.";
  if (verb === "status" && !plan.guest && plan.spent.jobs > 0) return undefined;
  if (plan.end && subject === "closed")
    return "This is closed, and Planloom has no work under way here.";
  if (plan.end && subject === "issue")
    return isNotebook(plan.request)
      ? NOT_PLANNED
      : "No plan is under way here. `/plan` starts one.";
  if (plan.end || (plan.guest && !GUEST_VERBS.includes(verb)))
    return "This pull request is not part of a plan. Use `/review`, or `/refer-back <text>` to have it changed.";
  if (verb === "status")
    return plan.planning.stop
      ? `Planning has not started: ${stopReason(plan.planning.stop)}`
      : "Planning is about to start.";
  return plan.merged && !["retry", "cancel"].includes(verb)
    ? "This plan has been merged. Open a new request for further changes."
    : undefined;
}

/** A check's button is the command of the same name, given on its pull request. */
export function press(turn: Turn, { by, at, head, verb }: FactOf<"button">): void {
  const { id: planId, installation, request } = turn.plan;
  const number = worksOf(turn.plan).find(
    ({ repo, pull, revision }) => pull && repo === at.repo && revision?.head === head,
  )?.pull?.number;
  if (!number) return;
  obey(
    turn,
    {
      type: "command",
      by,
      at: { ...at, number },
      planId,
      installation,
      request,
      saidAt: turn.now,
      subject: "pull",
      commentId: 0,
      commands: [{ verb, text: "", bare: false }],
    },
    false,
  );
}
