import { isDeepStrictEqual } from "node:util";
import { quotedAnswers, threadAnswer, unansweredMessage } from "../../views/remarks.ts";
import { worksOf } from "../lookup.ts";
import { type Reports, Turn } from "../turn.ts";
import type { Remark, Work } from "../work-state.ts";
import { waitingRemarks } from "./remarks.ts";

/** Posts what agents have answered, and says so where a comment will get no answer. */
export function answerRemarks(turn: Turn): void {
  for (const work of worksOf(turn.plan)) {
    if (work.remarks.length === 0) continue;
    answerInConversation(turn, work);
    if (!turn.anyAwaits("read-discussion")) answerThreads(turn, work);
  }
  listUnanswered(turn);
}

function isDue({ answer }: Remark): boolean {
  return answer !== undefined && !answer.posted;
}

function markPosted(remarks: readonly Remark[]): void {
  for (const { answer } of remarks) if (answer) answer.posted = true;
}

/** A review's own text and a command have no thread, so they are quoted, in one comment for each page. */
function answerInConversation(turn: Turn, work: Work): void {
  const due = work.remarks.filter((remark) => !remark.thread && isDue(remark));
  const [first] = due;
  if (!first) return;
  const here = due.filter(({ at }) => isDeepStrictEqual(at, first.at));
  turn.send(first.at.repo, "comment", {
    number: first.at.number,
    body: quotedAnswers(turn.plan, work, here),
  });
  markPosted(here);
  answerInConversation(turn, work);
}

function answerThreads(turn: Turn, work: Work): void {
  if (turn.awaits(work, "answer-thread")) return;
  const waiting = waitingRemarks(work);
  for (const { thread, at } of new Map(
    work.remarks.map((remark) => [remark.thread?.id, remark]),
  ).values()) {
    if (!thread) continue;
    const inThread = (remark: Remark): boolean => remark.thread?.id === thread.id;
    const due = work.remarks.filter((remark) => inThread(remark) && isDue(remark));
    // An answer does not reopen a thread that a person resolved while the agent was writing it.
    const last = due.findLast(({ quiet }) => !quiet);
    const wanted = waiting.some(inThread) && !work.end ? false : last?.answer?.resolved;
    const resolved = wanted === thread.resolved ? undefined : wanted;
    if (due.length === 0 && resolved === undefined) continue;
    markPosted(due);
    // Until GitHub confirms it, a thread counts as open: a failure must not read as a reopening.
    for (const remark of work.remarks.filter(inThread))
      if (resolved === false) remark.thread = { ...thread, resolved };
    turn.ask(work, "answer-thread", {
      number: at.number,
      id: thread.id,
      rootId: thread.rootId,
      body: due.length > 0 ? threadAnswer(turn.plan, work, due) : undefined,
      resolved,
    });
  }
}

function listUnanswered(turn: Turn): void {
  const { plan } = turn;
  if (turn.anyAwaits("read-discussion")) return;
  const left = worksOf(plan)
    .flatMap((work) => (work.end ? waitingRemarks(work) : []))
    .filter(({ change }) => change !== "withdrawn");
  if (left.length === 0) return;
  for (const remark of left) remark.listed = true;
  turn.send(plan.request.repo, "comment", {
    number: plan.request.number,
    body: unansweredMessage(plan, left),
  });
}

export const answeringReports: Reports<Work> = {
  "answer-thread"({ plan }, _work, { id, resolved }) {
    for (const { thread } of worksOf(plan).flatMap(({ remarks }) => remarks))
      if (thread?.id === id && resolved) thread.resolved = true;
  },
};
