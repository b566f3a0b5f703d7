import { stripVTControlCharacters } from "node:util";
import type { JobKind } from "../../contracts/job.ts";
import { clip, oneLine } from "../../contracts/text.ts";
import { openConcerns } from "../flow/building/concerns.ts";
import { isWork, itemsOf } from "../flow/lookup.ts";
import type { Item, Plan } from "../flow/plan.ts";
import { isInTriage } from "../flow/stewardship/triage-state.ts";
import { workState } from "../views/states.ts";
import { STATE_WORDS } from "../views/status.ts";

const STATE_WIDTH = 16;
const JOB_WORDS: Partial<Record<JobKind, string>> = { probe: "Probing", spec: "Drafting spec" };

/** Agents' text must not be able to move the cursor or retitle the terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|\u2060/gu, "");
}

/** Prints a line on standard error whenever an item of a plan changes state. */
export function progressPrinter(): (plan: Plan) => void {
  const started = performance.now();
  const shown = new Map<string, string>();
  return (plan) => {
    for (const item of itemsOf(plan)) {
      const [key, line] = [`${plan.id} ${item.id}`, lineFor(plan, item)];
      if (!line || line === shown.get(key)) continue;
      shown.set(key, line);
      console.error(
        `${((performance.now() - started) / 1000).toFixed(1).padStart(6)}s  ${printable(line)}`,
      );
    }
  };
}

function lineFor(plan: Plan, item: Item): string | undefined {
  if (item.kind === "triage") return undefined;
  if (item.stop?.cause === "spec-approval")
    return `${"Spec drafted".padEnd(STATE_WIDTH)}Version ${item.stop.version}, up for approval`;
  if (!isWork(item)) {
    const state = item.stop
      ? STATE_WORDS[isInTriage(item) ? "in-triage" : "needs-you"]
      : item.job && (JOB_WORDS[item.job.kind] ?? "Planning");
    return state && state.padEnd(STATE_WIDTH) + plan.request.title;
  }
  const state = workState(item);
  if (state === "waiting" && (item.kind === "plan-pull" || item.dependsOn.length === 0))
    return undefined;
  const name = item.kind === "child" ? item.title : "The plan PR";
  const [concern] = state === "building" ? openConcerns(item) : [];
  if (!concern) return STATE_WORDS[state].padEnd(STATE_WIDTH) + name;
  return `${"Referred back".padEnd(STATE_WIDTH)}${name} (${concern.source}: ${clip(oneLine(concern.comment), 80)})`;
}
