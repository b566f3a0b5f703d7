import { createHash } from "node:crypto";
import { checkViews, type CheckView } from "../views/checks.ts";
import { pullSection } from "../views/pull.ts";
import { STATE_LABELS, stateLabel } from "../views/states.ts";
import { statusComment } from "../views/status.ts";
import type { EffectType } from "./effect.ts";
import { worksOf } from "./lookup.ts";
import { bindingSpec } from "./spec/state.ts";
import type { Reports, Turn } from "./turn.ts";
import type { Work } from "./work-state.ts";

/** Sends GitHub each view that differs from what it was last sent, one write at a time for each. */
export function show(turn: Turn): void {
  if (!turn.plan.guest && !turn.plan.gone) {
    showLabel(turn);
    showStatus(turn);
  }
  for (const work of worksOf(turn.plan)) {
    if (work.end) continue;
    showChecks(turn, work);
    showBody(turn, work);
  }
}

/** Work goes on when such an effect fails. */
export function isCosmetic(type: EffectType): boolean {
  return type.startsWith("show-");
}

export function checksAreShown(turn: Turn, work: Work): boolean {
  return !turn.awaits(work, "show-check") && unshownChecks(turn, work).length === 0;
}

export function digest(view: unknown): string {
  return createHash("sha1").update(JSON.stringify(view)).digest("base64url");
}

function showLabel(turn: Turn): void {
  const { planning, request, shown } = turn.plan;
  const label = stateLabel(turn.plan);
  if (label === shown.label || turn.awaits(planning, "show-label")) return;
  const before = shown.label
    ? [shown.label]
    : request.labels.filter((name) => STATE_LABELS.includes(name));
  shown.label = label;
  turn.ask(planning, "show-label", {
    number: request.number,
    add: label,
    remove: before.filter((name) => name !== label),
  });
}

function showStatus(turn: Turn): void {
  const { planning, request, shown, spent } = turn.plan;
  // A request that stops before its first job gets one message, and no status beside it.
  if (spent.jobs === 0 || turn.awaits(planning, "show-status")) return;
  const body = statusComment(turn.plan);
  if (digest(body) === shown.status?.digest) return;
  if (shown.status && !turn.reached(shown.status.at + turn.timing.statusMs)) return;
  shown.status = { digest: digest(body), at: turn.now };
  turn.ask(planning, "show-status", { number: request.number, body, commentId: shown.commentId });
}

function unshownChecks({ plan }: Turn, work: Work): CheckView[] {
  return checkViews(plan, work).filter((check) => {
    const shown = work.pull?.shown.checks[check.name];
    return shown?.head !== work.revision?.head || shown?.digest !== digest(check);
  });
}

function showChecks(turn: Turn, work: Work): void {
  const { pull, revision } = work;
  if (!pull || !revision || turn.awaits(work, "show-check")) return;
  const { head } = revision;
  for (const check of unshownChecks(turn, work)) {
    const before = pull.shown.checks[check.name];
    // A completed check run cannot be opened again, so the next state is a new run.
    const checkId = before?.head === head && before.open ? before.id : undefined;
    pull.shown.checks[check.name] = { head, digest: digest(check), open: !check.conclusion };
    turn.ask(work, "show-check", { head, check, checkId });
  }
}

function showBody(turn: Turn, work: Work): void {
  const { pull } = work;
  // A child's section changes only if it holds a matrix.
  const isKept = work.kind === "child" ? work.direct && bindingSpec(turn.plan) : !work.guest;
  if (!isKept || !pull || turn.awaits(work, "show-body")) return;
  const section = pullSection(turn.plan, work);
  if (digest(section) === pull.shown.body) return;
  pull.shown.body = digest(section);
  turn.ask(work, "show-body", { number: pull.number, section });
}

export const showReports: Pick<Reports, "show-status" | "show-label"> &
  Pick<Reports<Work>, "show-check" | "show-body"> = {
  "show-status"({ plan, now }, _item, sent) {
    plan.shown.commentId = sent.commentId;
    plan.shown.status = { digest: sent.digest, at: now };
  },
  "show-label"({ plan }, _item, { label }) {
    plan.shown.label = label;
  },
  "show-body"(_turn, { pull }, sent) {
    if (pull?.number === sent.number) pull.shown.body = sent.digest;
  },
  "show-check"(_turn, { pull }, { name, id }) {
    const shown = pull?.shown.checks[name];
    if (shown) shown.id = id;
  },
};
