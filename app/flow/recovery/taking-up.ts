import { plainTitle } from "../../views/markdown.ts";
import { noteLanded } from "../integration/landing.ts";
import { dropJob } from "../jobs/dropped.ts";
import { planBranch, worksOf } from "../lookup.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";

/** Looks for each piece of work on GitHub before any is filed or built. Returns whether the plan must wait. */
export function takeUp(turn: Turn): boolean {
  const { plan } = turn;
  const { recovery } = plan;
  if (!recovery || plan.guest) return false;
  const unknown = worksOf(plan).filter(({ id, end }) => !end && !recovery.found.includes(id));
  for (const work of unknown) {
    if (work.stop?.cause === "github") continue;
    turn.askOnce(
      work,
      "find-work",
      work.kind === "plan-pull" || work.inline
        ? { branch: planBranch(plan, work.repo) }
        : { title: plainTitle(work.title), issue: work.issue?.number },
    );
  }
  return unknown.length > 0;
}

export const takingUpReports: Reports<Work> = {
  "find-work"(turn, work, { issue, head, landed }) {
    const { plan } = turn;
    plan.recovery?.found.push(work.id);
    if (work.end) return;
    if (work.kind === "child") work.issue ??= issue;
    // While the request is open, a merged plan PR may be that of an earlier plan.
    if (landed && (issue || plan.closed)) return noteLanded(turn, work, landed.as);
    if (!head || head === work.revision?.head) return;
    // No verdict of this store's covers that commit, so it is reviewed before it lands.
    dropJob(turn, work);
    Object.assign(work, {
      published: true,
      delivery: undefined,
      conflict: undefined,
      revision: { head, version: head },
    });
  },
};
