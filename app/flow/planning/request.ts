import type { Feedback } from "../../../contracts/task.ts";
import { visibleText } from "../../views/visible-text.ts";
import type { Origin } from "../fact.ts";
import type { Plan, Request } from "../plan.ts";
import { hasContent, readCriteria } from "./criteria.ts";
import { modeOf } from "./modes.ts";
import { readSkips } from "./skips.ts";

export function newPlan(fact: Origin, directions: Feedback[] = []): Plan {
  const orders = [{ kind: "new" as const, directions }];
  return {
    id: fact.planId,
    installation: fact.installation,
    startedBy: fact.by,
    mode: modeOf(fact.request.labels),
    request: readRequest(fact.outside ? asRendered(fact.request) : fact.request),
    repos: {},
    planning: { kind: "planning", id: "planning", repo: fact.request.repo, unread: true, orders },
    neighbours: [],
    children: [],
    planPulls: [],
    descoped: [],
    probes: [],
    questions: [],
    directions: [],
    gaps: [],
    spent: { usd: 0, minutes: 0, jobs: 0 },
    raised: { usd: 0, minutes: 0 },
    dropped: [],
    outages: 0,
    outside: fact.outside,
    cleared: [],
    allowed: {},
    holdsIn: [],
    batches: 0,
    steered: [],
    pending: {},
    hearing: { from: fact.saidAt, lastAt: 0, lastId: 0, labels: [] },
    past: [],
    serial: 0,
    shown: {},
  };
}

/** The writer who vouched for it can have read only what GitHub shows. */
export function asRendered<Text extends { title: string; body: string }>(request: Text): Text {
  return {
    ...request,
    title: request.title.replace(/\p{Default_Ignorable_Code_Point}/gu, ""),
    body: visibleText(request.body),
  };
}

export function readRequest(request: Omit<Request, "criteria">): Request {
  return { ...request, criteria: readCriteria(readSkips(request.body).rest) };
}

/** A title can be a whole request ("Fix README typo"), but a word or two cannot. */
export function isEmpty({ title, body }: Request): boolean {
  const words = [...new Intl.Segmenter("en", { granularity: "word" }).segment(title)];
  return words.filter(({ isWordLike }) => isWordLike).length < 3 && !hasContent(body);
}
