import { isPaused, isWork, itemsOf } from "../flow/lookup.ts";
import type { Item, Plan } from "../flow/plan.ts";
import { checksOf } from "../flow/review/checks.ts";
import { nameOf, reference } from "./links.ts";
import { blocks, bullets, inline } from "./markdown.ts";
import { awaitedFromPeople, workState } from "./states.ts";
import { stopReason } from "./stops.ts";

/** What each unfinished part of a plan waits for, one line for each. */
export function waitsOf(plan: Plan): string[] {
  if (plan.paused) return ["`/resume`, since it is paused"];
  const waits = itemsOf(plan).flatMap((item) => {
    const wait = waitOf(plan, item);
    return wait ? [`${nameOf(plan, item)}: ${wait}`] : [];
  });
  if (plan.clearance) waits.push("`/approve` for the code that is held");
  return waits.length > 0 ? waits : ["nothing that Planloom knows of"];
}

function waitOf(plan: Plan, item: Item): string | undefined {
  const { job, stop } = item;
  if (isWork(item) && item.end) return undefined;
  if (stop) return `a person, because ${stopReason(stop)}`;
  if (isPaused(plan, item)) return "`/resume`";
  if (job?.state === "queued") return "a free slot, and room in the budgets";
  if (job) return `its ${job.kind} job`;
  if (item.kind === "probe") return item.state === "pending" ? "its result" : undefined;
  if (!isWork(item)) return undefined;
  if (workState(item) === "ready") return "a person to merge it";
  const waits = new Set([
    ...item.waitsFor.map(({ number }) => reference(plan, item.repo, number, plan.request.repo)),
    ...awaitedFromPeople(item).map((awaited) => inline(awaited)),
    ...checksOf(item).flatMap(({ name, state }) =>
      state === "running" ? [inline(`the check “${name}”`)] : [],
    ),
    ...(item.pull?.queued ? ["the merge queue"] : []),
  ]);
  return [...waits].join(", ");
}

export function reminderMessage(plan: Plan, span: string): string {
  return blocks(
    `@${plan.startedBy} This plan has been waiting for ${span}, for:`,
    bullets(waitsOf(plan)),
    "This is the only reminder. `/cancel` ends the plan.",
  );
}

export function queuedMessage(plan: Plan, item: Item, minutes: number): string {
  return blocks(
    `@${plan.startedBy} The job for ${nameOf(plan, item)} has waited ${minutes} minutes for a runner. [See the run](${item.lastRunUrl}).`,
    "It starts by itself once one is free. Check the workflow's `runs-on`, and that your runners are up.",
  );
}
