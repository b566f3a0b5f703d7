import type { Plan } from "../flow/plan.ts";
import type { Work } from "../flow/work-state.ts";
import { blocks, bullets, code, inline, section } from "./markdown.ts";

/** What the documentation's agents left for people, in a pull request's work and all that landed in it. */
export function flaggedDocs(plan: Plan, work: Work): string | false {
  const parts = plan.children.filter(
    ({ repo, end }) => work.kind === "plan-pull" && repo === work.repo && end === "landed",
  );
  const pages = [...parts, work].flatMap(({ docs }) => docs?.pages ?? []);
  const flagged = [...new Map(pages.map((page) => [page.path, page])).values()]
    .filter(({ state }) => state === "flagged")
    .map(({ path, concerns }) => `${code(path)}: ${inline(concerns.join(" "), 1000)}`);
  const gap = work.docs?.gap;
  return section(
    "Documentation to check",
    blocks(
      gap && `Nobody has looked for the pages that this change outdates. ${gap}`,
      bullets(flagged),
    ),
  );
}
