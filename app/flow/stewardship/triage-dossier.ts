import { clip, tail } from "../../../contracts/text.ts";
import { stopDetail } from "../../views/stops.ts";
import { plainStop } from "../../views/triage.ts";
import { openConcerns } from "../building/concerns.ts";
import { isWork, required } from "../lookup.ts";
import type { Item, Plan } from "../plan.ts";
import type { Work } from "../work-state.ts";
import { seenItemOf, seenItems } from "./seen.ts";
import type { Findings } from "./triage-state.ts";

const TEXT_LIMIT = 2000;
const LOG_LIMIT = 6000;
const MOST_CYCLES = 6;
const MOST_CONCERNS = 10;

interface Happening {
  id: string;
  kind: string;
  text: string;
  log?: string;
}

export function findingsOn(plan: Plan, item: Item): Findings {
  const stop = required(item.stop, "the stop in triage");
  const seen = seenItemOf(plan, item);
  // Issue numbers mean nothing in another repository, and what they stand for may be private.
  const isHome = item.repo === plan.request.repo;
  const happenings: Happening[] = [
    ...(isWork(item) ? pastOf(item) : []),
    {
      id: "stop",
      kind: "stuck",
      text: plainStop(stop),
      log: "detail" in stop ? stop.detail : undefined,
    },
  ];
  // A plan keeps the order of its cycles, but not their times.
  const time = new Date(item.stoppedAt ?? 0).toISOString();
  return {
    stuck: {
      ...seen,
      kind: kindOf(item, isHome),
      state: "stuck",
      stopped_because: plainStop(stop),
      waits_for: isHome ? seen.waits_for : [],
      cause: stop.cause,
      detail: clip(stopDetail(stop), TEXT_LIMIT),
    },
    neighbours: seenItems(plan).filter(({ issue }) => isHome && issue !== seen.issue),
    events: happenings.map(({ id, kind, text }) => ({
      id,
      time,
      kind,
      request: plan.request.number,
      text: clip(text, TEXT_LIMIT),
    })),
    logs: happenings.flatMap(({ id, log }) =>
      log ? { event: id, text: tail(log, LOG_LIMIT) } : [],
    ),
  };
}

function kindOf(item: Item, isHome: boolean): Findings["stuck"]["kind"] {
  if (item.kind !== "child") return item.kind === "plan-pull" ? item.kind : "planning";
  if (!isHome) return "child-in-another-repository";
  return item.issue ? "child" : "only-child";
}

function pastOf(work: Work): Happening[] {
  const cycles = work.history.map(({ concerns, summary, diagnosis }, at) => ({
    id: `cycle-${at + 1}`,
    kind: "cycle",
    text: [
      `The implementer reported: ${summary}`,
      ...(diagnosis ? [`Its diagnosis (${diagnosis.kind}): ${diagnosis.evidence}`] : []),
      ...concerns.map(({ source, comment }) => `It had been told (${source}): ${comment}`),
    ].join("\n"),
  }));
  const repairs = work.repairs.tried.map((text, at) => ({
    id: `repair-${at + 1}`,
    kind: "repair",
    text,
  }));
  const concerns = openConcerns(work).map(({ source, comment, evidence }, at) => ({
    id: `concern-${at + 1}`,
    kind: "open-concern",
    text: `${source}: ${comment}`,
    log: evidence,
  }));
  return [
    ...cycles.slice(-MOST_CYCLES),
    ...repairs.slice(-MOST_CYCLES),
    ...concerns.slice(0, MOST_CONCERNS),
  ];
}
