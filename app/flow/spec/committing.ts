import { specFile, specPath } from "../../../contracts/spec/file.ts";
import { takeInTarget } from "../integration/conflicts.ts";
import { refresh } from "../integration/refresh.ts";
import { isFinal, worksOf } from "../lookup.ts";
import { commitOn, follow } from "../memory/lessons.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";

/** Commits to a final PR the next binding version that it lacks. Returns whether it began to. */
export function writeSpec(turn: Turn, work: Work): boolean {
  const { plan } = turn;
  if (!plan.spec || !work.pull || !mayCarry(turn, work)) return false;
  const own = work.specVersion ?? 0;
  const merged = Math.max(
    0,
    ...worksOf(plan).map(({ end, specVersion = 0 }) => (end === "landed" ? specVersion : 0)),
  );
  const next = plan.spec.versions?.find(
    ({ version, bound }) => bound && version > Math.max(own, merged),
  );
  if (!next) return false;
  if (own < merged) {
    // Its branch may be older than the merged file, and would conflict with it.
    work.specVersion = merged;
    takeInTarget(work);
    return refresh(turn, work);
  }
  const { version, spec } = next;
  const request = plan.request.number;
  turn.ask(work, "write-spec", {
    ...commitOn(plan, work, `Record version ${version} of the spec`),
    version,
    path: specPath(request),
    text: specFile(spec, { request, version }),
  });
  return true;
}

/** One open PR at a time has the file, in the request's repository unless the plan changes only others. */
function mayCarry(turn: Turn, work: Work): boolean {
  const { plan } = turn;
  const finals = worksOf(plan).filter((one) => isFinal(one) && one.end !== "cancelled");
  const home = finals.find(({ repo }) => repo === plan.request.repo) ?? finals[0];
  const carrier = finals.find(
    (one) => !one.end && (one.specVersion ?? turn.awaits(one, "write-spec")),
  );
  return finals.includes(work) && work.repo === home?.repo && (carrier ?? work) === work;
}

export const specFileReports: Reports<Work> = {
  "write-spec"(turn, work, { version, ...result }) {
    follow(turn, work, result);
    if (!("moved" in result)) work.specVersion = version;
  },
};
