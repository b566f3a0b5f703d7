import { specFile, specPath } from "../../../contracts/spec/file.ts";
import { commitOn, follow } from "../memory/lessons.ts";
import type { Plan } from "../plan.ts";
import type { Reports, Turn } from "../turn.ts";
import type { Work } from "../work-state.ts";

/** The plan PR of the request's repository, unless the plan changes only others. */
function holdsSpec({ planPulls, request }: Plan, work: Work): boolean {
  const live = planPulls.filter(({ end }) => end !== "cancelled");
  return work.repo === (live.find(({ repo }) => repo === request.repo) ?? live[0])?.repo;
}

/** Commits to a plan PR the next binding version that it lacks. Returns whether it began to. */
export function writeSpec(turn: Turn, work: Work): boolean {
  const { plan } = turn;
  if (work.kind !== "plan-pull" || !holdsSpec(plan, work)) return false;
  const next = plan.spec?.versions?.find(
    ({ version, bound }) => bound && version > (work.specVersion ?? 0),
  );
  if (!next) return false;
  const { version, spec } = next;
  turn.ask(work, "write-spec", {
    ...commitOn(plan, work, `Record version ${version} of the spec`),
    version,
    path: specPath(plan.request.number),
    text: specFile(spec, { request: plan.request.number, version }),
  });
  return true;
}

export const specFileReports: Reports<Work> = {
  "write-spec"(turn, work, { version, ...result }) {
    follow(turn, work, result);
    if (work.kind === "plan-pull" && !("moved" in result)) work.specVersion = version;
  },
};
