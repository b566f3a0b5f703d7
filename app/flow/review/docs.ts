import { isDeepStrictEqual } from "node:util";
import { compose } from "../../../contracts/change.ts";
import { flag, isOpen, type Checklist, type Page } from "../../../contracts/documentation.ts";
import { isQuestion } from "../../../contracts/role.ts";
import { commitMessage, titleFor } from "../../views/conventions.ts";
import { flaggedDocs } from "../../views/docs.ts";
import { openConcerns } from "../building/concerns.ts";
import { keepChange, sourceToBuildOn } from "../building/implement.ts";
import { isComplete } from "../building/stacking.ts";
import { parkUnfinished } from "../conversation/park.ts";
import { waitingFeedback } from "../conversation/remarks.ts";
import { commonTask, queueJob, type Finished, type JobRule } from "../jobs/lifecycle.ts";
import { isFinal, protectedIn, repoOf, required, targetOf } from "../lookup.ts";
import type { ActiveJob, Plan } from "../plan.ts";
import { isDocsOnly } from "../planning/modes.ts";
import type { Failure } from "../stop.ts";
import type { Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";

/** The documentation of one piece of work. It counts a page only once that page is committed. */
export interface Docs extends Checklist {
  /** Nothing on the checklist is left to do. */
  finished?: boolean;
  /** Its flagged pages have been posted as a comment. */
  told?: boolean;
  /** Why there is no checklist. */
  gap?: string;
}

/** The failures that are the job's own. Any other would stop the review just the same. */
const OWN_FAILURES: readonly Failure["cause"][] = [
  "time-limit",
  "spend-limit",
  "no-result",
  "bad-artifact",
  "setup",
  "crash",
];

/** Returns whether the work must wait for its documentation. */
export function awaitsDocs(turn: Turn, work: Work): boolean {
  const isDue = needsDocs(turn.plan, work) && !work.docs?.finished;
  if (isDue) queueJob(turn, work, "docs");
  else tellOfFlagged(turn, work);
  return isDue;
}

/** A plan PR has them in its description, but a child's is written only once. */
function tellOfFlagged(turn: Turn, work: Work): void {
  const { docs: written, pull } = work;
  if (work.kind !== "child" || !work.direct || !pull || !written || written.told) return;
  written.told = true;
  const body = flaggedDocs(turn.plan, work);
  if (body) turn.send(work.repo, "comment", { number: pull.number, body });
}

export function needsDocs(plan: Plan, work: Work): boolean {
  return repoOf(plan, work).settings.phases.docs && isFinal(work) && !work.revision?.noop;
}

const docs: JobRule<"docs", Work> = {
  needs(plan, work) {
    if (isDocsOnly(plan)) return sourceToBuildOn(plan, work);
    const { revision } = work;
    if (!revision) return undefined;
    return {
      from: { commit: revision.head, base: revision.own?.base },
      mergeBaseWith: revision.own ? undefined : targetOf(plan, work),
    };
  },

  describe(plan, work, found) {
    const { settings, recentSubjects, pullTemplate } = repoOf(plan, work);
    const docsOnly = isDocsOnly(plan);
    return {
      base: found.base ?? found.commit,
      gated: !work.revision || isComplete(work.revision),
      checklist: work.docs?.finished ? undefined : work.docs,
      task: {
        ...commonTask(plan, work),
        requirements: undefined,
        concerns: docsOnly ? openConcerns(work) : [],
        docs_only: docsOnly,
        doc_paths: settings.doc_paths ?? [],
        protected_paths: protectedIn(plan, work.repo),
        recent_subjects: recentSubjects,
        pull_template: docsOnly ? pullTemplate : undefined,
        step: "list",
        checklist: [],
        diff: "",
      },
    };
  },

  finish(turn, work, outcome, job) {
    const reached = progressIn(work, outcome);
    const isStuck = !reached || (!reached.finished && isDeepStrictEqual(reached, work.docs));
    // With a checklist to take up, a job that is cut short while it gets somewhere needs no person.
    const { failure } = outcome;
    const isOwn = failure === undefined || OWN_FAILURES.includes(failure.cause);
    if (isDocsOnly(turn.plan)) keepAsWork(turn, work, outcome, job);
    else keepBesideCode(turn, work, outcome, job, reached);

    if (work.delivery) work.delivery.docs = reached;
    else if (reached) work.docs = reached;
    if (isOwn && !isStuck) return;
    if (isOwn && !isDocsOnly(turn.plan)) giveUp(work, outcome);
    else parkUnfinished(turn, work, outcome);
  },
};

export const docsJobs = { docs };

/** What an earlier checklist left flagged stays so, unless this one has taken it up again. */
function progressIn(work: Work, { notes, result }: Finished<"docs">): Docs | undefined {
  if (!notes?.docs) return undefined;
  const { summary, pages } = notes.docs;
  const earlier = (work.docs?.pages ?? []).filter(({ path }) =>
    pages.every((page) => page.path !== path),
  );
  const all = [...pages, ...earlier];
  return { summary, pages: all, finished: result !== undefined && !all.some(isOpen) };
}

/** In a plan for documentation only, the writer stands where the implementer does. */
function keepAsWork(turn: Turn, work: Work, outcome: Finished<"docs">, job: ActiveJob): void {
  const { result } = outcome;
  const writing = result && !isQuestion(result) ? result : undefined;
  const read = (job.concerns ?? []).flatMap(({ id }, at) =>
    id && writing ? [{ id, reply: writing.replies.find(({ concern }) => concern === at + 1) }] : [],
  );
  const report = writing && { ...writing, outcome: "done" as const, observations: [] };
  keepChange(turn, work, { ...outcome, read }, job, report);
}

/** The code is whole with or without these pages, so nothing about them may send it back. */
function keepBesideCode(
  turn: Turn,
  work: Work,
  { change = [], gateFailure }: Finished<"docs">,
  job: ActiveJob,
  reached?: Docs,
): void {
  const { revision } = work;
  if (!revision || !reached || change.length === 0) return;
  if (gateFailure && !gateFailure.on_base) {
    const why = `Its new text was left out, because \`${gateFailure.command}\` failed with it.`;
    const isDropped = (page: Page): boolean => change.some(({ path }) => path === page.path);
    reached.pages = reached.pages.map((page) => (isDropped(page) ? flag(page, why) : page));
    return;
  }
  const { own, footing, resolved, authored } = revision;
  const isOurs = own && revision.version === job.version;
  work.delivery = {
    job: job.id,
    parent: required(job.commit, "the job's commit"),
    message: commitMessage(
      titleFor(repoOf(turn.plan, work), "docs: update the documentation"),
      reached.summary,
    ),
    revision: {
      own: isOurs ? { ...own, change: compose(own.change, change) } : undefined,
      footing,
      resolved,
      authored,
    },
    answers: waitingFeedback(work).map(({ id }) => id),
    queued: 0,
    derived: [],
  };
}

function giveUp(work: Work, { failure }: Finished<"docs">): void {
  const why = `Its job got no further${failure ? ` (${failure.cause})` : ""}.`;
  const { summary = "", pages } = work.docs ?? {};
  const ended: Docs = {
    summary,
    pages: (pages ?? []).map((page) => (isOpen(page) ? flag(page, `Not finished. ${why}`) : page)),
    finished: true,
    gap: pages ? undefined : why,
  };
  (work.delivery ?? work).docs = ended;
}
