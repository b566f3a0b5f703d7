import { count } from "../../../contracts/text.ts";
import { amounts, RESOURCES, type Amounts } from "../../flow/jobs/budget.ts";
import { dollars } from "../../views/links.ts";
import type { LocalOptions } from "../local-project.ts";
import { interruption } from "../signals.ts";
import { printJson } from "../usage.ts";
import { readCases } from "./cases.ts";
import { describeScore, describeTotals, totalsOf } from "./report.ts";
import { reviewChange, type Reviewed } from "./review.ts";
import { score, type Score } from "./score.ts";
import { readReviewSettings, requireKeys, type ReviewSettings } from "./settings.ts";

type Options = Pick<LocalOptions, "config" | "sandbox" | "json"> & { case?: string[] };

export async function evaluate({ config, sandbox, json, case: names }: Options): Promise<boolean> {
  const [cases, settings] = await Promise.all([readCases(names), readReviewSettings(config)]);
  requireKeys(settings);
  const { limits } = settings;
  // The whole run is held to the caps of one request, and of one day.
  const left = amounts((of) => Math.min(limits[`${of}_per_plan`], limits[`${of}_per_day`]));
  const most = Math.min(left.usd, cases.length * limits.usd_per_job);
  console.error(
    `Reviewing ${count(cases.length, "case")}. The caps allow ${dollars(Math.min(most, limits.usd_per_job))} for each, and ${dollars(most)} in all. Ctrl-C stops the run.\n`,
  );

  const signal = interruption();
  const scores: Score[] = [];
  let halt: string | undefined;
  for (const one of cases) {
    const usedUp = RESOURCES.find((resource) => left[resource] <= 0);
    if (usedUp) halt ??= `limits.${usedUp}_per_plan or limits.${usedUp}_per_day is used up`;
    if (signal.aborted) halt ??= "the run was interrupted";
    const reviewed: Reviewed = halt
      ? { failure: `Not run, because ${halt}.`, spent: amounts(() => 0) }
      : await reviewChange(one.change, within(settings, left), { sandbox, signal });
    if (reviewed.hopeless) halt = `it would fail as ${one.name} did`;
    for (const resource of RESOURCES) left[resource] -= reviewed.spent[resource];
    const scored = score(one, reviewed);
    scores.push(scored);
    console[json ? "error" : "log"](describeScore(scored));
  }

  const totals = totalsOf(scores);
  const ok = totals.caught + totals.clean === cases.length && totals.gaps === 0;
  if (json) printJson({ ok, ...totals, cases: scores });
  else console.log(`\n${describeTotals(totals)}`);
  const again = scores.flatMap(({ name, gaps }) => (gaps.length > 0 ? name : []));
  if (again.length > 0)
    console.error(`\nTo close the gaps, run it again with --case ${again.join(" ")}`);
  return ok;
}

function within(settings: ReviewSettings, { usd, minutes }: Amounts): ReviewSettings {
  return {
    ...settings,
    limits: { ...settings.limits, usd_per_plan: usd, minutes_per_plan: minutes },
  };
}
