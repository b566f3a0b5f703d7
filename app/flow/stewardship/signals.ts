import { nameOf } from "../../views/links.ts";
import { plain } from "../../views/markdown.ts";
import { explain } from "../../views/stops.ts";
import type { EffectResult } from "../effect.ts";
import type { Fact } from "../fact.ts";
import { isWork, itemsOf } from "../lookup.ts";
import type { Item, Plan } from "../plan.ts";
import { checksOf, kindOf } from "../review/checks.ts";
import type { Stop } from "../stop.ts";
import type { Turn } from "../turn.ts";
import type { Check, Work } from "../work-state.ts";
import type { Signal } from "./act.ts";
import { oversightOf } from "./oversight.ts";
import { gistOf, signatureOf } from "./signature.ts";

/** Stops at which nothing has gone wrong: it is a person's turn, or a person's doing. */
const ORDINARY: readonly Stop["cause"][] = [
  "approval",
  "spec-approval",
  "duplicate-request",
  "empty-request",
  "question",
  "onboarding",
  "restored",
  "pull-closed",
  "run-cancelled",
  "branch-deleted",
  "retargeted",
];

interface Trouble {
  cause: string;
  /** Completes a sentence that starts with the item's name. */
  what: string;
  /** What tells it from other trouble with the same cause. */
  gist: string;
  stops?: boolean;
}

/** Tells the upkeep record of the request's repository. It costs no request to GitHub. */
export function signal(turn: Turn, told: Signal): void {
  const { repo, number } = turn.plan.request;
  turn.send(repo, "signal", { signal: { request: number, ...told } });
}

/** Tells of the failures, the recoveries and the end that one fact has brought. */
export function signalChanges(turn: Turn, before: Plan | undefined, fact: Fact): void {
  const { plan } = turn;
  if (plan.guest || plan.upkeep || before?.id !== plan.id || before.end) return;
  const earlier = new Map(itemsOf(before).map((item) => [item.id, item]));
  for (const item of itemsOf(plan)) {
    const was = earlier.get(item.id);
    const stop = newStop(item, was);
    const failure = failedJob(before, was, fact);
    // A job that fails and so stops its item is one failure.
    const troubles = [stop, failure?.cause === stop?.cause ? undefined : failure];
    if (isWork(item) && was && isWork(was)) troubles.push(...failedChecks(item, was));
    for (const trouble of troubles) if (trouble) signalTrouble(turn, item, trouble);
    signalRecovery(turn, item);
  }
  if (plan.end) signal(turn, { kind: "ended", text: `The plan ended as ${plan.end}.` });
}

/** The signature under which an item's stop is signalled. */
export function signatureOfStop(item: Item): string | undefined {
  const trouble = newStop(item, undefined);
  return trouble && signatureOf(trouble.cause, trouble.gist);
}

function signalTrouble(turn: Turn, item: Item, { cause, what, gist, stops }: Trouble): void {
  const { plan } = turn;
  const signature = signatureOf(cause, gist);
  (oversightOf(plan).troubled ??= {})[item.id] = signature;
  const text = isAtHome(plan, item)
    ? `${subject(plan, item)} ${what}\n${gist}`.trim()
    : `${subject(plan, item)} failed (${cause}).`;
  signal(turn, { kind: "failure", text, signature, stops });
}

/** Going on after a stop proves nothing. An item has recovered when it has got its job done. */
function signalRecovery(turn: Turn, item: Item): void {
  const { plan } = turn;
  const troubled = plan.oversight?.troubled ?? {};
  const signature = troubled[item.id];
  if (!signature || item.stop || !hasSucceeded(item)) return;
  delete troubled[item.id];
  signal(turn, { kind: "recovered", text: `${subject(plan, item)} has recovered.`, signature });
}

function hasSucceeded(item: Item): boolean {
  if (isWork(item)) return item.end === "landed";
  if (item.kind === "planning") return item.orders.length === 0;
  if (item.kind === "probe") return item.state === "satisfied";
  return item.kind === "neighbour" && item.survey !== undefined;
}

/** What happens in another repository may be private, so only its kind is passed on. */
function isAtHome({ request }: Plan, { repo }: Item): boolean {
  return repo === request.repo;
}

function subject(plan: Plan, item: Item): string {
  const name = isAtHome(plan, item) ? plain(nameOf(plan, item)) : "work in another repository";
  return `In #${plan.request.number}, ${name}`;
}

function newStop({ stop }: Item, was: Item | undefined): Trouble | undefined {
  if (!stop || stop.cause === was?.stop?.cause || ORDINARY.includes(stop.cause)) return undefined;
  const { cause: reason, detail = "" } = explain(stop);
  const gist =
    "detail" in stop
      ? gistOf(stop.detail)
      : "concerns" in stop
        ? stop.concerns.join("\n")
        : plain(detail || reason);
  return { cause: stop.cause, what: `stopped: ${plain(reason)}`, gist, stops: true };
}

function failedJob(before: Plan, was: Item | undefined, fact: Fact): Trouble | undefined {
  if (fact.type !== "effect-done" || before.pending[fact.effect]?.type !== "collect")
    return undefined;
  const { job, outcome } = fact.result as EffectResult<"collect">;
  if (was?.job?.id !== job || !outcome?.failure) return undefined;
  const { cause, detail } = outcome.failure;
  return ["interrupted", "switched-off", "run-cancelled"].includes(cause)
    ? undefined
    : { cause, what: `had its ${was.job.kind} job fail (${cause}).`, gist: gistOf(detail) };
}

function failedChecks(work: Work, was: Work): Trouble[] {
  const failed = (one: Work): Check[] =>
    checksOf(one).filter((check) => kindOf(check) === "failed");
  const troubles = failed(work)
    .filter(({ id }) => failed(was).every((known) => known.id !== id))
    .map(({ name, evidence = "" }) => ({
      cause: "ci",
      what: "failed a check.",
      gist: `${name}: ${gistOf(evidence)}`,
    }));
  const { gateFailure: gate, version } = work.revision ?? {};
  if (gate && (version !== was.revision?.version || !was.revision?.gateFailure))
    troubles.push({
      cause: "gate",
      what: "failed the gate.",
      gist: `${gate.command}: ${gistOf(gate.log)}`,
    });
  return troubles;
}
