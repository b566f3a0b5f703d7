import { isSafePath } from "../../../contracts/path-spelling.ts";
import { specPath } from "../../../contracts/spec/file.ts";
import { code } from "../../views/markdown.ts";
import { isSpecFirst } from "../planning/modes.ts";
import type { Obey } from "./commands.ts";

export const allow: Obey = ({ plan }, { at, command }) => {
  const paths = command.text
    .split(/[\s,]+/)
    .map((word) => word.replace(/^[`'"]+|[`'"]+$/g, "").replace(/^\.?\/|\/$/g, ""))
    .filter((word) => !["", "-", "and"].includes(word));
  if (paths.length === 0)
    return "Name the files or folders: `/planloom allow .github/workflows/ci.yml`.";
  const unclear = paths.find((path) => !isSafePath(path) || /[*?[\]{}!]/.test(path));
  if (unclear)
    return `${code(unclear)} is not the name of one file or folder. Patterns are not taken.`;
  const spec = specPath(plan.request.number);
  const covering = isSpecFirst(plan) && paths.find((path) => `${spec}/`.startsWith(`${path}/`));
  if (covering)
    return `${code(covering)} would let agents change this plan's spec, so nothing was allowed. Name other paths, or amend the spec with \`/replan <text>\`.`;
  const repo = plan.repos[at.repo];
  if (repo && !repo.writesWorkflows && paths.some((path) => /^\.github(\/workflows|$)/i.test(path)))
    return "The App lacks the permission `workflows (write)`. Have an owner grant it, comment `/retry`, and allow this again.";
  plan.allowed[at.repo] = [...new Set([...(plan.allowed[at.repo] ?? []), ...paths])];
  return undefined;
};
