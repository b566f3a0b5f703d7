import type { RecognizerTask } from "../../../contracts/roles/recognizer/contract.ts";
import type { StewardTask } from "../../../contracts/roles/steward/contract.ts";
import type { Event, SeenItem } from "../../../contracts/stewardship.ts";
import { count } from "../../../contracts/text.ts";
import type { Sight, WatchTask } from "../../../contracts/watching.ts";
import { commonTask } from "../jobs/lifecycle.ts";
import type { Found } from "../jobs/source.ts";
import { required } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import type { Upkeep } from "../upkeep/upkeep.ts";
import { suppressedSignals } from "./deferrals.ts";
import { deskOf, type Desk, type Wake } from "./desk.ts";
import { eventsAfter, isRepeat, isTrouble } from "./events.ts";
import { proposalsMade } from "./filing.ts";
import { pausedRoles } from "./pausing.ts";

export function sightOf(upkeep: Upkeep): Sight {
  const { events, wake } = deskOf(upkeep);
  return { events, items: wake?.items ?? [] };
}

export function statesOf(items: readonly SeenItem[]): Record<number, string> {
  return Object.fromEntries(items.map(({ issue, state }) => [issue, state]));
}

export function recognizerBrief(plan: Plan, upkeep: Upkeep, found: Found): RecognizerTask {
  const { reflection = "" } = deskOf(upkeep);
  return { ...commonBrief(plan, upkeep, found), upgrade_pull: upkeep.upgrade, reflection };
}

export function stewardBrief(plan: Plan, upkeep: Upkeep, found: Found): StewardTask {
  const desk = deskOf(upkeep);
  const wake = required(desk.wake, "the steward's wake");
  return {
    ...commonBrief(plan, upkeep, found),
    woken_by: causesOf(wake),
    flow: [
      ...changesIn(desk, wake),
      ...blockedAmong(wake.items ?? []),
      ...digestOf(desk, eventsAfter(desk, wake.since)),
      ...desk.questions.map(({ text }) => `Nobody has answered your question yet: ${text}`),
    ],
    paused_roles: pausedRoles(upkeep),
    notes: desk.last?.notes ?? "",
  };
}

function commonBrief(
  plan: Plan,
  upkeep: Upkeep,
  { openWork }: Found,
): WatchTask & { findings: string[] } {
  const { findings, wake } = deskOf(upkeep);
  return {
    ...commonTask(plan, upkeep),
    ...sightOf(upkeep),
    // The pinned issue holds the observations, which no agent reads.
    open_work: openWork.filter(({ issue }) => issue !== upkeep.notebook?.number),
    proposals: proposalsMade(upkeep),
    suppressed: suppressedSignals(upkeep, wake?.at ?? 0),
    findings: findings.map(({ text }) => text),
  };
}

function causesOf({ cause, summons }: Wake): string[] {
  if (cause === "person")
    return summons.map(({ author, number, text }) => `${author} wrote on #${number}: ${text}`);
  return [cause === "timer" ? "The daily timer." : "Alerts: work has stopped for a person."];
}

function changesIn({ last }: Desk, { items = [] }: Wake): string[] {
  if (!last) return [`This is your first wake, with ${count(items.length, "open item")}.`];
  const now = statesOf(items);
  return Object.keys({ ...last.states, ...now }).flatMap((issue) => {
    const [was, is] = [last.states[Number(issue)], now[Number(issue)]];
    return was === is ? [] : `#${issue}: ${was ?? "new"} → ${is ?? "no longer open"}`;
  });
}

function blockedAmong(items: readonly SeenItem[]): string[] {
  return items.flatMap(({ issue, stopped_because: why, waits_for: others }) => {
    const waits = others.length > 0 && `it waits for #${others.join(", #")}.`;
    return why || waits ? `#${issue} is blocked: ${why ?? waits}` : [];
  });
}

function digestOf(desk: Desk, events: readonly Event[]): string[] {
  const groups = new Map<string, string[]>();
  for (const event of events) {
    const { id, kind, signature } = event;
    const isQuiet = isTrouble(event) && isRepeat(desk, event);
    const name = `${kind}${signature ? ` ${signature}` : ""}${isQuiet ? ", repeated and waking nobody" : ""}`;
    groups.getOrInsert(name, []).push(id);
  }
  return [...groups].map(
    ([name, ids]) => `Since your last wake, ${ids.length} × ${name}: ${ids.join(", ")}`,
  );
}
