import { actMessage, inWords } from "../../views/acts.ts";
import { plain } from "../../views/markdown.ts";
import { obeyOne } from "../conversation/commands.ts";
import type { Command } from "../conversation/parse-command.ts";
import type { FactOf } from "../fact.ts";
import type { Plan } from "../plan.ts";
import { digest } from "../show.ts";
import { Turn } from "../turn.ts";
import type { Act, Operation } from "./act.ts";
import { whyHeld } from "./guards.ts";
import { oversightOf } from "./oversight.ts";
import { record } from "./record.ts";
import { seenItems } from "./seen.ts";
import { signal } from "./signals.ts";

/**
 * Obeys an act as the command that a person would give, or returns why it was dropped. Either way
 * it is put in the audit trail, and an act that is carried out is told of on the request.
 */
export function perform(turn: Turn, act: Act): string | undefined {
  const { plan } = turn;
  const { role, issue, rationale, evidence, approvedBy } = act;
  // Acts that are decided together are all held against the plan as it was before the first.
  turn.seen ??= seenItems(plan);
  const dropped = whyDropped(turn, act);
  const text = approvedBy
    ? `advised ${approvedBy}, who chose to ${inWords(plan, act)}`
    : `decided to ${inWords(plan, act)}`;
  const at = { repo: plan.request.repo, number: issue };
  record(turn, { role, text, rationale, evidence, dropped, at });
  if (dropped) return dropped;

  const body = actMessage(plan, act, turn.seen);
  command(turn, act);
  const oversight = oversightOf(plan);
  oversight.done.push(keyOf(act));
  if (!approvedBy) oversight.unasked += 1;
  turn.send(at.repo, "comment", { number: plan.request.number, body });
  return undefined;
}

/** From the upkeep record to a plan. What one turn has for a plan travels, and is judged, together. */
export function direct(turn: Turn, request: number, act: Act): void {
  const sent = turn.effects
    .flatMap(({ input }) => ("acts" in input ? input : []))
    .find((input) => input.to === request);
  if (sent) sent.acts.push(act);
  else turn.send(turn.plan.request.repo, "direct", { to: request, acts: [act] });
}

export function takeDirections(turn: Turn, { acts }: FactOf<"directed">): void {
  for (const act of acts) {
    const dropped = perform(turn, act);
    signal(turn, {
      kind: dropped ? "rejected" : "accepted",
      role: act.role,
      stale: turn.seen?.find(({ issue }) => issue === act.issue)?.version !== act.version,
      chosenBy: act.approvedBy,
      text: `${inWords(turn.plan, act)}: ${dropped ? `dropped, because ${dropped}` : "done"}`,
    });
  }
}

function keyOf({ issue, version, operation }: Act): string {
  return digest([issue, version, operation]);
}

function whyDropped({ plan, seen, now, timing }: Turn, act: Act): string | undefined {
  if (plan.guest || plan.upkeep) return "this is not a plan";
  if (plan.end || plan.closed) return "the plan has ended";
  const item = seen?.find(({ issue }) => issue === act.issue);
  if (!item) return `#${act.issue} is not part of this plan`;
  if (plan.oversight?.done.includes(keyOf(act))) return "it has been done already";
  if (item.version !== act.version) return `#${act.issue} has changed since it was looked at`;
  const held = act.approvedBy ? undefined : whyHeld(plan, act);
  if (held) return held;
  // A rehearsal, so that an act of several commands is done whole or not at all.
  const hint = command(new Turn(structuredClone(plan), now, timing), act);
  return hint && `the command was refused (${plain(hint)})`;
}

function command(turn: Turn, act: Act): string | undefined {
  const { id: planId, installation, request } = turn.plan;
  const commands = commandsFor(turn.plan, act.issue, act.operation);
  if (commands.length === 0) return "It waits for just those already.";
  return commands
    .map(({ verb, text }) =>
      obeyOne(turn, {
        type: "command",
        by: act.approvedBy ?? act.role,
        act,
        at: { repo: request.repo, number: act.issue },
        planId,
        installation,
        request,
        saidAt: turn.now,
        subject: "issue",
        commentId: 0,
        command: { verb, text, bare: false },
      }),
    )
    .find(Boolean);
}

function commandsFor(plan: Plan, issue: number, operation: Operation): Omit<Command, "bare">[] {
  switch (operation.verb) {
    case "amend":
    case "replan":
      return [{ verb: operation.verb, text: operation.text.trim() }];
    case "link":
    case "unlink":
      return [{ verb: operation.verb, text: `#${operation.other}` }];
    case "priority":
      return [{ verb: "priority", text: String(operation.level) }];
    case "move": {
      const now = new Set(seenItems(plan).find((item) => item.issue === issue)?.waits_for);
      const after = new Set(operation.after);
      return [
        ...[...now].flatMap((other) =>
          after.has(other) ? [] : commandsFor(plan, issue, { verb: "unlink", other }),
        ),
        ...[...after].flatMap((other) =>
          now.has(other) ? [] : commandsFor(plan, issue, { verb: "link", other }),
        ),
      ];
    }
    default:
      return [{ verb: operation.verb, text: "" }];
  }
}
