import { commitMessage, titleFor } from "../../views/conventions.ts";
import { noteRead, waitingRemarks } from "../conversation/remarks.ts";
import { noteConflict } from "../integration/conflicts.ts";
import { branchOf, branchRef, repoOf, required, targetOf } from "../lookup.ts";
import type { Plan } from "../plan.ts";
import { isDocsOnly } from "../planning/modes.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Child, Delivery, Work } from "../work-state.ts";
import { stoodOnCancelled } from "./carrying.ts";
import { dropIfRefused, isCleared, needsClearance } from "./clearance.ts";
import {
  dependenciesLanded,
  footingOf,
  holdPrefix,
  isComplete,
  isDeferred,
  noteHold,
} from "./stacking.ts";

const SET_ASIDE =
  "Someone pushed to the same files while the last job ran, so its change was set aside. Go on from their commit.";

export const REDUNDANT = "Its change has reached the branch by another way.";

/** Commits a job's change, if there is one that may be. Returns whether it began to. */
export function commitDelivery(turn: Turn, work: Work): boolean {
  const { plan } = turn;
  dropIfRefused(work);
  const { delivery } = work;
  const isHeld = needsClearance(plan, work);
  if (!delivery || work.stop?.cause === "github" || (isHeld && delivery.preview)) return false;
  const { job, parent, ours, message, revision } = delivery;
  const branch = branchOf(plan, work);
  const standsOnTarget = !work.revision && revision.footing?.unlanded === 0;
  const isWhole = !revision.partial && !revision.gateFailure;
  delivery.toBranch = work.published
    ? !isHeld
    : work.kind === "child" && standsOnTarget && isWhole && mayPublish(plan, work);
  const to = delivery.toBranch && branch ? { ref: branchRef(branch) } : { hold: holdPrefix(plan) };
  if ("hold" in to) noteHold(plan, work);
  turn.ask(work, "commit", { job, parent, ours, message, to });
  return true;
}

function mayPublish(plan: Plan, child: Child): boolean {
  return (
    branchOf(plan, child) !== undefined &&
    dependenciesLanded(plan, child) &&
    child.waitsFor.length === 0 &&
    !isDeferred(plan, child) &&
    isCleared(plan, child)
  );
}

/** Applies a held child's own change to the head of its target, on a branch. Returns whether it began to. */
export function publish(turn: Turn, child: Child): boolean {
  const { plan } = turn;
  const { revision, job } = child;
  const isFree = !job || (job.kind === "review" && job.state === "running");
  if (
    child.published ||
    child.conflict ||
    !isFree ||
    !isComplete(revision) ||
    !revision.own ||
    revision.noop ||
    !mayPublish(plan, child)
  )
    return false;
  turn.ask(child, "publish", {
    ref: branchRef(required(branchOf(plan, child), "the branch")),
    onto: targetOf(plan, child),
    change: revision.own.change,
    message: commitMessage(
      titleFor(repoOf(plan, child), child.wording.title ?? child.title),
      child.summary ?? "",
    ),
  });
  return true;
}

/** Feedback that came in while the job ran was not in its task, and stays for the next one. */
export function remember(
  work: Work,
  { attempt, queued, read = [] }: Pick<Delivery, "attempt" | "queued" | "read">,
  commit?: string,
): void {
  if (!attempt) return;
  noteRead(work, read, attempt.summary, commit);
  if (work.kind === "plan-pull" && work.guest)
    work.guest.wantsFix = waitingRemarks(work).length > 0;
  work.history.push(attempt);
  work.feedback.splice(0, queued);
  if (!work.summary || work.revision?.noop) work.summary = attempt.summary;
}

export const deliveryReports: Pick<Reports<Work>, "commit"> & Pick<Reports<Child>, "publish"> = {
  commit(turn, work, committed) {
    const { delivery } = work;
    if (delivery && work.published && !delivery.toBranch && "head" in committed)
      return void (delivery.preview = committed.head);
    work.delivery = undefined;
    if (!delivery) return;
    const { revision, attempt, derived, parent } = delivery;
    if (delivery.ours && "conflict" in committed) {
      // Somebody pushed during the merge, which has to be tried again on their commit.
      work.behind = true;
      if (work.pull) work.pull.stale = true;
      return;
    }
    // The pages are still on the checklist, and no implementer need hear of them.
    if (delivery.docs && "conflict" in committed && !isDocsOnly(turn.plan)) {
      if (work.pull) work.pull.stale = true;
      return;
    }
    // These concerns were read off a revision that is now gone, and nobody has answered them.
    if (!attempt || "conflict" in committed) work.feedback.push(...derived);
    if ("conflict" in committed)
      return void work.feedback.push({ source: "conflict", comment: SET_ASIDE });

    const { head } = committed;
    remember(work, delivery, head);
    work.docs = delivery.docs ?? work.docs;
    work.revision = {
      ...revision,
      head,
      version: revision.version ?? head,
      own: committed.parent === parent ? revision.own : undefined,
    };
    work.published ||= delivery.toBranch ?? false;
    if (work.pull) work.pull.triggeredAt = turn.now;
    if (work.pull && delivery.ours) work.pull.outdated = false;
  },

  publish({ plan }, child, published) {
    const { revision } = child;
    if (!revision?.own) return;
    if ("conflict" in published) return noteConflict(child);
    if ("redundant" in published) {
      Object.assign(revision, { noop: REDUNDANT, footing: footingOf(plan, child) });
      return;
    }
    // A verdict given beside code that has since been cancelled does not hold without that code.
    if (stoodOnCancelled(plan, child)) revision.version = published.head;
    Object.assign(revision, {
      head: published.head,
      footing: footingOf(plan, child),
      own: { ...revision.own, base: published.parent },
    });
    child.published = true;
  },
};
