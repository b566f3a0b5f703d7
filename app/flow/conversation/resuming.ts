import { queuedConcerns } from "../building/concerns.ts";
import { noRepairs } from "../integration/assembly.ts";
import { isRequest, isWork, itemsOf, workAt } from "../lookup.ts";
import type { Item, Plan } from "../plan.ts";
import { readAgain } from "../planning/reading.ts";
import { readRequest } from "../planning/request.ts";
import { hasLateChecks } from "../review/checks.ts";
import { renewRound } from "../spec/rounds.ts";
import { answerOffer, isOfTriage } from "../stewardship/triage-commands.ts";
import { openOffers } from "../stewardship/triage-offer.ts";
import type { Stop } from "../stop.ts";
import type { Work } from "../work-state.ts";
import type { Obey, Said } from "./commands.ts";

/** GitHub's clock is not ours. */
const SKEW_MS = 30_000;

export const STOPPED_SINCE =
  "The work stopped after you wrote that. Read why, and comment again if it should go on.";

/** A command that arrives late must not spend money past a stop that its author never saw. */
export function stoppedAfter({ stop, stoppedAt = 0 }: Item, { saidAt }: Said): boolean {
  return stop !== undefined && stoppedAt > saidAt + SKEW_MS;
}

export const retry: Obey = ({ plan }, said) => {
  const work = workAt(plan, said.at);
  if (plan.paused || work?.paused) return "This is paused. `/resume` goes on.";
  const stopped = (work?.kind === "child" ? [work] : itemsOf(plan)).filter(
    (item) => item.stop ?? (isWork(item) && hasLateChecks(item)),
  );
  const retried = stopped.filter(({ stop }) => !onlyAwaitsApproval(stop));
  if (stopped.length === 0) return "Nothing has stopped, so there is nothing to retry.";
  if (retried.length === 0) return "The plan waits for `/approve` or `/replan <text>`.";
  if (retried.every((item) => stoppedAfter(item, said))) return STOPPED_SINCE;
  if (plan.children.length === 0) rereadRequest(plan, said);
  readAgain(plan);
  for (const item of retried) if (!stoppedAfter(item, said)) restart(plan, item);
  const isDirection = said.command.text.split(/\s+/).length > 3;
  return isDirection
    ? "It runs again, but no agent is given that text. For directions, use `/refer-back <text>`."
    : undefined;
};

function onlyAwaitsApproval(stop: Stop | undefined): boolean {
  return stop?.cause === "approval" || (stop?.cause === "spec-approval" && !stop.unchecked);
}

/** A writer who commands on the request vouches for it as it now reads. An outsider's stays frozen. */
export function rereadRequest(
  plan: Plan,
  { at, act, outside, request: { title, body } }: Said,
): void {
  if (isRequest(plan, at) && !act && !outside && !plan.outside)
    plan.request = readRequest({ ...plan.request, title, body });
}

export const answer: Obey = (turn, said) => {
  const { plan } = turn;
  const { at, by, command } = said;
  const parked = itemsOf(plan).flatMap((item) =>
    item.stop?.cause === "question" ? [{ item, number: item.stop.number }] : [],
  );
  // A comment may have set the work going again before its question was answered.
  const waiting: { item?: Item; number: number }[] = [
    ...(parked.length > 0 ? parked : plan.questions.filter((one) => !one.answer && !one.ofTriage)),
    ...openOffers(plan).map(({ item, offer }) => ({ item, number: offer.question })),
  ];
  const [, number, rest = ""] = /^(?:#|q)?(\d+)[:.]?\s+(\S[\s\S]*)$/i.exec(command.text) ?? [];
  if (isOfTriage(plan, Number(number))) return answerOffer(turn, said, Number(number), rest);
  if (waiting.length === 0) return "No question is waiting for an answer.";
  const named = waiting.find((one) => one.number === Number(number));
  const here =
    waiting.length === 1
      ? waiting[0]
      : waiting.find(({ item }) => item && item === workAt(plan, at));
  const chosen = named ?? here;
  const typed = named ? rest : command.text;
  const question = plan.questions.find((one) => one.number === chosen?.number);
  if (!chosen || !question || !typed || (question.ofTriage && typed === String(question.number)))
    return `Give the question's number and your answer: \`/answer ${waiting[0]?.number} <text>\`.`;
  if (question.ofTriage) return answerOffer(turn, said, question.number, typed);

  const option = /^[a-z]$/i.test(typed)
    ? question.options[Number.parseInt(typed, 36) - 10]
    : undefined;
  question.answer = { text: option ?? typed, author: by };
  if (chosen.item) restart(plan, chosen.item);
  return undefined;
};

/** Lets a stopped item go on, and undoes whatever would stop it again at once. */
export function restart(plan: Plan, item: Item): void {
  const cause = item.stop?.cause;
  const [order] = plan.planning.orders;
  if (item.stop?.cause === "onboarding") plan.planning.unchecked = item.stop.firstRun === "failed";
  item.stop = undefined;
  const isLate = isWork(item) && hasLateChecks(item);
  if (
    isLate ||
    ["setup", "qa-start", "assembly", "default-branch", "capability-gap"].includes(cause ?? "")
  )
    for (const readable of [plan.planning, ...plan.neighbours]) readable.mended = true;
  if (cause === "duplicate-request" && order && order.kind !== "amend") order.insisted = true;
  if (cause === "spec-approval" || cause === "spec-conflict") renewRound(plan);
  if (item.kind === "probe") Object.assign(item, { stale: true, state: "pending" });
  if (!isWork(item)) return;
  if (cause) remedies[cause]?.(item);
  if (item.pull) Object.assign(item.pull, { stale: true, ciStale: true, nudge: isLate });
}

const remedies: { [Cause in Stop["cause"]]?: (work: Work) => void } = {
  "refer-backs": (work) =>
    Object.assign(work, {
      referBacks: 1,
      cycle: work.cycle + 1,
      referredVersion: work.revision?.version,
    }),
  "pull-closed"(work) {
    const review = work.review && { ...work.review, posted: false };
    // Its branch may have been deleted with it, and is put back if so.
    Object.assign(work, {
      pull: undefined,
      announced: undefined,
      review,
      lostHead: work.revision?.head,
    });
    if (work.kind === "plan-pull") work.branchExists = false;
  },
  "review-gap"(work) {
    if (!work.review?.acceptedBy) work.review = undefined;
  },
  title: (work) => Object.assign(work.pull ?? {}, { retitling: undefined }),
  detours: (work) => Object.assign(work, { detours: 0 }),
  blocked: (work) => Object.assign(work, { discovered: true }),
  conflict: (work) => Object.assign(work, { repairs: noRepairs() }),
  assembly: tryAfresh,
  "capability-gap": tryAfresh,
  "default-branch"(work) {
    tryAfresh(work);
    Object.assign(work, { waitsFor: [], behind: work.published });
  },
};

function tryAfresh(work: Work): void {
  work.repairs = { ...noRepairs(), tried: work.repairs.tried };
  if (work.revision) Object.assign(work.revision, { gateFailure: undefined, refreshed: false });
  if (work.conflict && queuedConcerns(work).length === 0) work.conflict.gaveUp = undefined;
}
