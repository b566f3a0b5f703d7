import { stewardshipRole } from "../../contracts/stewardship.ts";
import type { Tally } from "../flow/memory/observations.ts";
import type { Desk } from "../flow/stewardship/desk.ts";
import type { Upkeep } from "../flow/upkeep/upkeep.ts";
import { roleName } from "./acts.ts";
import { blocks, bullets, fit, inline, section, table } from "./markdown.ts";
import { questionMessage, quoted } from "./steward.ts";

export const NOTEBOOK_TITLE = "Planloom's notebook";

const PREAMBLE =
  "Planloom rewrites this description, so put your own notes in comments. If you close or unpin the issue, it stays so and is still kept up to date.";

export const NOT_PLANNED =
  "This issue is not planned. Open a request of its own for the work that you want.";

/** By its text, since a new database does not know its number. */
export function isNotebook({ body }: { body: string }): boolean {
  return body.startsWith(PREAMBLE);
}

/** The body of a repository's one pinned issue, or nothing while there is nothing to show. */
export function notebookBody({ observations = [], desk, notebook }: Upkeep): string | undefined {
  const content = blocks(...(desk ? deskSections(desk) : []), observationsSection(observations));
  return content || notebook ? fit(blocks(PREAMBLE, content), undefined) : undefined;
}

/** What needs a person comes first, where a cut cannot reach it. */
function deskSections({ questions, paused, last, findings }: Desk): (string | false | undefined)[] {
  const pauses = stewardshipRole.options.flatMap((role) =>
    paused[role] ? [`${roleName(role)}: ${inline(paused[role].why, 600)}`] : [],
  );
  return [
    questions.length > 0 && blocks("## Open questions", ...questions.map(questionMessage)),
    pauses.length > 0 &&
      blocks("## Paused roles", bullets(pauses), "`/resume [role]` here lifts a pause."),
    last &&
      blocks(
        "## The steward's last summary",
        `Written on ${dayIn(last.at)}.`,
        fit(quoted(last.summary), undefined, 8000),
      ),
    findings.length > 0 &&
      blocks(
        "## Recent findings",
        "Patterns that the recognizer has seen, newest first.",
        bullets(findings.toReversed().map(({ at, text }) => `${dayIn(at)}: ${inline(text, 500)}`)),
      ),
  ];
}

function dayIn(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

function observationsSection(observations: readonly Tally[]): string | false {
  const commonestFirst = observations.toReversed().toSorted((a, b) => b.times - a.times);
  const categories = [...new Set(commonestFirst.map(({ category }) => category))];
  return (
    observations.length > 0 &&
    blocks(
      "## Observations",
      "What agents say is wrong with the workflow itself, commonest first. No agent reads this.",
      ...categories.map((name) =>
        section(
          inline(name.replace(/^./, (first) => first.toUpperCase())),
          tallyTable(commonestFirst.filter(({ category }) => category === name)),
        ),
      ),
    )
  );
}

function tallyTable(tallies: readonly Tally[]): string {
  return table(
    ["Observation", "Times", "Seen in"],
    tallies.map(({ text, times, requests }) => [inline(text), `${times}`, requests.join(", ")]),
  );
}
