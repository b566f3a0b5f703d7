import { switchedOffMessage } from "../../views/messages.ts";
import type { Place } from "../fact.ts";
import { withdraw } from "../integration/by-hand.ts";
import { endByHand } from "../integration/ending.ts";
import { type Amounts, raiseCaps } from "../jobs/budget.ts";
import { itemsOf, workAt } from "../lookup.ts";
import type { Item, Plan } from "../plan.ts";
import { readAgain } from "../planning/reading.ts";
import { unpark } from "../recovery/parking.ts";
import { Turn } from "../turn.ts";
import type { Child } from "../work-state.ts";
import type { Obey, Said } from "./commands.ts";
import { restart, retry, STOPPED_SINCE, stoppedAfter } from "./resuming.ts";

/** A command on a child's issue or PR is about that child. Anywhere else it is about the plan. */
export function childAt(plan: Plan, at: Place): Child | undefined {
  const work = workAt(plan, at);
  return work?.kind === "child" ? work : undefined;
}

export const ENDED = "That child is no longer open. For the whole plan, comment on the request.";

export const pause: Obey = ({ plan }, { at }) => {
  const child = childAt(plan, at);
  if (child?.end) return ENDED;
  const subject = child ?? plan;
  if (subject.paused) return "This is paused already. `/resume` goes on.";
  subject.paused = true;
  return undefined;
};

export const resume: Obey = (turn, said) => {
  const { plan } = turn;
  if (plan.recovery?.parked) {
    plan.paused = false;
    unpark(plan);
    return undefined;
  }
  const child = childAt(plan, said.at);
  const paused = (child ? [child] : [plan, ...plan.children]).filter((one) => one.paused);
  for (const one of paused) one.paused = false;
  if (child && plan.paused) return "The whole plan is paused. Comment `/resume` on the request.";
  const { delay } = plan;
  if (delay) readAgain(plan);
  if (delay?.cause === "provider") plan.delay = undefined;
  if (itemsOf(plan).some(({ stop }) => stop?.cause === "plan-budget")) return raise(turn, said);
  if (paused.length > 0 || delay) return undefined;
  return itemsOf(plan).some(({ stop }) => stop)
    ? retry(turn, said)
    : "Nothing is paused or stopped.";
};

const NEW_CAP =
  /^(?:to )?(\$)?(\d{1,3}(?:,\d{3})+|\d+)(\.\d{1,2})?(?: ?(\$|usd|dollars|minutes))?\.?$/i;

const raise: Obey = ({ plan }, said) => {
  const { command } = said;
  const stopped = itemsOf(plan).filter(({ stop }) => stop?.cause === "plan-budget");
  if (stopped.every((item) => stoppedAfter(item, said))) return STOPPED_SINCE;
  const caps = stopped.flatMap(({ stop }) => (stop?.cause === "plan-budget" ? [stop] : []));
  const [line = ""] = command.text.split("\n", 1);
  const [, sign, whole, cents = "", unit = sign] = NEW_CAP.exec(line) ?? [];
  const wanted: Partial<Amounts> = {};
  if (/\d/.test(line)) {
    const amount = Number(`${whole?.replaceAll(",", "")}${cents}`);
    const named = unit && (/minutes/i.test(unit) ? "minutes" : "usd");
    const meant = caps.filter(({ resource }) => !named || resource === named);
    const [resource, other] = new Set(meant.map((one) => one.resource));
    if (!resource || other)
      return "Give the unit of the cap that stopped the plan: `/resume $150` or `/resume 5000 minutes`.";
    if (!meant.every(({ cap }) => amount > Math.max(cap, plan.spent[resource])))
      return "Give the new cap as one number, above the old cap and what has been used: `/resume 150`.";
    wanted[resource] = amount;
  }
  raiseCaps(plan, wanted);
  for (const item of stopped) restart(plan, item);
  return undefined;
};

export const cancelOnRequest: Obey = ({ plan }, said) => {
  const child = childAt(plan, said.at);
  if (child?.end || (said.act && child?.closed)) return ENDED;
  if (child) takeOut(child, said, { done: false });
  else endByHand(plan);
  return undefined;
};

export function takeOut(child: Child, { act }: Said, { done }: { done: boolean }): void {
  child.takenOut = { by: act?.approvedBy ? undefined : act?.role, done };
  withdraw(child);
}

/** The workflow skips its job while the repository's stop switch is on. */
export function noteSwitchedOff(turn: Turn, { repo }: Item): void {
  const { plan } = turn;
  if (plan.paused) return;
  plan.paused = true;
  turn.send(plan.request.repo, "comment", {
    number: plan.request.number,
    body: switchedOffMessage(plan, repo),
  });
}
