import type { FactOf } from "../fact.ts";
import { capOf, RESOURCES } from "../jobs/budget.ts";
import { dropJob } from "../jobs/dropped.ts";
import { queueJob } from "../jobs/lifecycle.ts";
import { isPaused, isWork, itemsOf } from "../lookup.ts";
import type { Item, Plan } from "../plan.ts";
import { isReplanning } from "../planning/planning.ts";
import type { Stop } from "../stop.ts";
import type { Reports, Turn } from "../turn.ts";
import { findingsOn } from "./triage-dossier.ts";
import { handOver } from "./triage-offer.ts";
import {
  historyOf,
  isInTriage,
  LADDER,
  rungName,
  stuckOf,
  triageOf,
  type Rung,
  type Sitting,
  type Triage,
} from "./triage-state.ts";

/** Every other stop either waits for a person's decision, or would stop a triage job too. */
const STUCK: readonly Stop["cause"][] = [
  "crash",
  "bad-artifact",
  "no-result",
  "time-limit",
  "spend-limit",
  "blocked",
  "refer-backs",
  "no-change",
  "qa",
  "detours",
  "plan-defect",
  "conflict",
  "assembly",
  "orphaned",
  "overdue",
];

const JOBS_PER_ITEM = 3;
const JOBS_PER_PLAN = 6;

/** How long a message is held back for a job that has not started. */
const PATIENCE_MS = 10 * 60_000;

/** Takes up an item that has just stopped. Returns whether it did, and so owes the person's message. */
export function takeForTriage({ plan }: Turn, item: Item, { cause }: Stop): boolean {
  const isOn = plan.repos[plan.request.repo]?.settings.stewardship?.triage;
  const isFit = item.kind === "planning" || isWork(item);
  if (!isOn || plan.guest || !isFit || !STUCK.includes(cause)) return false;
  item.stuck = { cause, proposals: [] };
  return true;
}

export function advanceTriage(turn: Turn): void {
  const { plan } = turn;
  for (const item of itemsOf(plan)) if (item.stuck && !stuckOf(item)) item.stuck = undefined;
  const held = itemsOf(plan).filter((item) => isInTriage(item) && !isOvertaken(plan, item));
  for (const item of held) if (!mayLookAt(plan, item)) handOver(turn, item);
  const waiting = held.filter(isInTriage);
  if (!plan.triage && waiting.length === 0) return;

  const triage = triageOf(plan);
  if (triage.sitting && !waiting.some(({ id }) => id === triage.sitting?.item)) rise(turn, triage);
  const item = waiting.find(({ id }) => id === triage.sitting?.item) ?? waiting[0];
  if (!item) return;
  triage.sitting ??= { item: item.id, since: turn.now };
  const trouble = sit(turn, triage, triage.sitting, item);
  if (!trouble) return;
  giveUp(turn, trouble);
  advanceTriage(turn);
}

/** What is about to happen to it may well end its stop. If not, triage goes on afterwards. */
function isOvertaken(plan: Plan, item: Item): boolean {
  return Boolean(
    plan.closed || (item.kind === "child" && item.closed) || (isWork(item) && isReplanning(plan)),
  );
}

function mayLookAt(plan: Plan, item: Item): boolean {
  const { sitting, job, histories = {} } = plan.triage ?? {};
  if (isPaused(plan, item)) return false;
  if (sitting?.item === item.id && job?.commit) return true;
  const jobs = Object.values(histories).reduce((sum, history) => sum + history.jobs, 0);
  return (
    !plan.delay &&
    RESOURCES.every((resource) => plan.spent[resource] < capOf(plan)[resource]) &&
    jobs < JOBS_PER_PLAN &&
    (histories[item.id]?.jobs ?? 0) < JOBS_PER_ITEM &&
    rungsLeft(plan, item).length > 0
  );
}

function rungsLeft({ triage }: Plan, { id, stop }: Item): Rung[] {
  const seen = (stop && triage?.histories[id]?.seen[stop.cause]) ?? [];
  return LADDER.slice(LADDER.findLastIndex((role) => seen.includes(role)) + 1);
}

/** Takes a sitting one step along. Returns why it cannot go on, if so. */
function sit(turn: Turn, triage: Triage, sitting: Sitting, item: Item): string | undefined {
  if (triage.job?.commit) return undefined;
  if (sitting.findings && !triage.job) return "its job was lost.";
  if (turn.reached(sitting.since + PATIENCE_MS)) return "its job could not start in time.";
  triage.repo = item.repo;
  if (!sitting.roles) turn.askOnce(triage, "read-paused", {});
  else if (!triage.job) queueJob(turn, triage, "triage");
  // Kept fresh until the task is written, so that the wait for a slot makes no action stale.
  if (triage.job) sitting.findings = findingsOn(turn.plan, item);
  return undefined;
}

function rise(turn: Turn, triage: Triage): void {
  dropJob(turn, triage);
  triage.sitting = undefined;
}

export function itemInTriage(plan: Plan): Item | undefined {
  return itemsOf(plan).find((item) => item.id === plan.triage?.sitting?.item && isInTriage(item));
}

/** Ends the sitting and tells the person, with the `trouble` if triage itself went wrong. */
export function giveUp(turn: Turn, trouble?: string): void {
  const { plan } = turn;
  const item = itemInTriage(plan);
  rise(turn, triageOf(plan));
  if (!item) return;
  if (trouble) historyOf(plan, item).tried.push(`Triage did not finish: ${trouble}`);
  handOver(turn, item);
}

/** Triage does not wait for tomorrow. Returns whether no other job does either. */
export function yieldToDayCap(turn: Turn): boolean {
  if (turn.plan.triage?.job?.state !== "queued") return false;
  giveUp(turn);
  return itemsOf(turn.plan).every(({ job }) => job?.state !== "queued");
}

/** The job goes on only for a role ahead of the paused one, whose part of the result is then ignored. */
export function noteRolePaused(turn: Turn, { repoId, role }: FactOf<"role-paused">): void {
  const { triage, request } = turn.plan;
  const sitting = triage?.sitting;
  // Plans of other repositories hear of it too, if they have work in this one.
  if (!sitting || repoId !== request.repoId) return;
  (sitting.paused ??= []).push(role);
  if (sitting.roles?.[0] === role) giveUp(turn, `the ${rungName(role)} was paused.`);
  else sitting.roles = sitting.roles?.filter((one) => one !== role);
}

export const triageReports: Reports<Triage> = {
  "read-paused"(turn, { sitting }, { paused }) {
    const item = itemInTriage(turn.plan);
    if (!sitting || !item) return;
    const left = rungsLeft(turn.plan, item);
    sitting.roles = left.filter(
      (role) => !paused.includes(role) && !sitting.paused?.includes(role),
    );
    if (sitting.roles[0] !== left[0]) giveUp(turn);
  },
};
