import type { Tally } from "../flow/memory/observations.ts";
import type { Upkeep } from "../flow/upkeep/upkeep.ts";
import { blocks, fit, inline, section, table } from "./markdown.ts";

export const NOTEBOOK_TITLE = "Planloom's notebook";

/** The body of a repository's one pinned issue, or nothing while there is nothing to show. */
export function notebookBody({ observations = [] }: Upkeep): string | undefined {
  if (observations.length === 0) return undefined;
  const commonestFirst = observations.toReversed().toSorted((a, b) => b.times - a.times);
  const categories = [...new Set(commonestFirst.map(({ category }) => category))];
  return fit(
    blocks(
      "Planloom rewrites this description, so put your own notes in comments. If you close or unpin the issue, it stays so and is still kept up to date.",
      "## Observations",
      "What agents say is wrong with the workflow itself, commonest first. No agent reads this.",
      ...categories.map((name) =>
        section(
          inline(name.replace(/^./, (first) => first.toUpperCase())),
          tallyTable(commonestFirst.filter(({ category }) => category === name)),
        ),
      ),
    ),
    undefined,
  );
}

function tallyTable(tallies: readonly Tally[]): string {
  return table(
    ["Observation", "Times", "Seen in"],
    tallies.map(({ text, times, requests }) => [inline(text), `${times}`, requests.join(", ")]),
  );
}
