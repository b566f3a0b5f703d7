import { park } from "../conversation/park.ts";
import type { Neighbour, Plan, Planning, Readable, Repo } from "../plan.ts";
import { currentName } from "../reach/sites.ts";
import { settingsFor } from "../review/phases.ts";
import type { Reports, Turn } from "../turn.ts";
import { readSkips } from "./skips.ts";

function readablesOf(plan: Plan): (Planning | Neighbour)[] {
  return [plan.planning, ...plan.neighbours];
}

export function readAgain(plan: Plan): void {
  for (const item of readablesOf(plan)) item.unread = true;
}

export function isReading(turn: Turn): boolean {
  return readablesOf(turn.plan).some(
    (item) => item.unread || turn.awaits(item, "read-repo", "read-neighbour"),
  );
}

export function advanceReading(turn: Turn): void {
  for (const item of readablesOf(turn.plan)) {
    if (!item.unread || turn.awaits(item, "read-repo", "read-neighbour")) continue;
    item.unread = false;
    turn.ask(item, item.kind === "planning" ? "read-repo" : "read-neighbour", {});
  }
}

export const readingReports: Pick<Reports<Planning>, "read-repo"> &
  Pick<Reports<Neighbour>, "read-neighbour"> = {
  "read-repo"(turn, planning, read) {
    const { plan } = turn;
    if ("problem" in read) {
      if (plan.children.length === 0) park(turn, planning, read.problem);
      return;
    }
    if (planning.stop?.cause === "onboarding") planning.stop = undefined;
    if (plan.children.length === 0 && !plan.guest) {
      const { phases, unknown } = readSkips(plan.request.body);
      plan.skips = { phases, unknown };
    }
    const { settings } = take(plan, planning, read.repo);
    const slug = currentName(plan, planning.repo);
    // The day's cap may have been raised.
    if (plan.delay?.cause !== "provider") plan.delay = undefined;
    for (const named of settings.repos) {
      const repo = named.includes("/") ? named : `${slug.split("/")[0]}/${named}`;
      const known = readablesOf(plan).flatMap((item) => [item.repo, currentName(plan, item.repo)]);
      if (known.some((name) => name.toLowerCase() === repo.toLowerCase())) continue;
      plan.neighbours.push({
        kind: "neighbour",
        id: `n${plan.neighbours.length + 1}`,
        repo,
        unread: true,
      });
    }
  },

  "read-neighbour"({ plan }, neighbour, read) {
    if ("repo" in read) {
      // The settings may spell it in another case than GitHub does.
      Object.assign(neighbour, { repo: read.repo.slug, unavailable: undefined });
      take(plan, neighbour, read.repo);
    } else if (!plan.repos[neighbour.repo]) {
      neighbour.unavailable = read.unavailable;
    }
  },
};

/** Once it has children a plan keeps its settings, except for limits, stewardship and added restrictions. */
function take(plan: Plan, item: Readable, current: Repo): Repo {
  const started = plan.children.length > 0 ? plan.repos[item.repo] : undefined;
  const { limits, stewardship, protected_paths, hold_code, plan_approval } = current.settings;
  const { setup, gate, ignored_checks, qa = started?.settings.qa } = current.settings;
  const settings = started && {
    ...started.settings,
    ...(item.mended && { setup, gate, ignored_checks, qa }),
    limits,
    stewardship,
    hold_code: started.settings.hold_code || hold_code,
    plan_approval: plan_approval === "manual" ? plan_approval : started.settings.plan_approval,
    protected_paths: [...new Set([...started.settings.protected_paths, ...protected_paths])],
  };
  item.mended = false;
  return (plan.repos[item.repo] = settings
    ? { ...started, settings, rules: current.rules, writesWorkflows: current.writesWorkflows }
    : { ...current, settings: settingsFor(plan, current.settings) });
}
