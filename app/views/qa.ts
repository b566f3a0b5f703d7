import { QA_ROUNDS } from "../../contracts/qa.ts";
import { isReworked } from "../flow/review/qa-state.ts";
import type { Work } from "../flow/work-state.ts";
import { blocks, inline, section, table } from "./markdown.ts";

const STATUS = { passed: "Passed", failed: "**Failed**", blocked: "**Blocked**" };

export function qaSection(work: Work): string | false {
  const { qa, revision } = work;
  if (!qa) return false;
  const changed = qa.commit === revision?.head ? "" : " Later commits were not tested.";
  const rows = qa.tests.map(({ id, expected, result, screenshots }) => [
    `${inline(id)}: ${inline(expected, 200)}`,
    result ? STATUS[result.status] : "**No result**",
    inline(result?.observed ?? "", 400),
    screenshots.map((url, at) => `[${at + 1}](${url})`).join(" "),
  ]);
  return section(
    "QA in a browser",
    blocks(
      `${qaTally(work)}. Round ${qa.rounds} of at most ${QA_ROUNDS}, on ${qa.commit.slice(0, 7)}.${changed}`,
      !qa.startFailure && table(["Test", "Status", "Observed", "Screenshots"], rows),
    ),
  );
}

function qaTally({ qa }: Work): string {
  const { tests = [], startFailure } = qa ?? {};
  if (startFailure) return "The app did not start";
  if (tests.length === 0) return "The QA planner found nothing to test in a browser";
  const statuses = tests.flatMap(({ result }) => result?.status ?? []);
  const counts = Object.keys(STATUS).flatMap((status) => {
    const { length } = statuses.filter((one) => one === status);
    return length > 0 ? `${length} ${status}` : [];
  });
  const coverage = `Coverage: ${statuses.length}/${tests.length}`;
  return counts.length > 0 ? `${counts.join(", ")}. ${coverage}` : coverage;
}

export function whyUnproved(work: Work): string {
  return isReworked(work) ? `${qaTally(work)}, before the last refer-back` : qaTally(work);
}
