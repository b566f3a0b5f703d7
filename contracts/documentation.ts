import * as z from "zod";
import { refuse, type ChangedPath, type Refusal } from "./change.ts";
import { list, repoPath, text } from "./fields.ts";
import { matchPaths } from "./protected-paths.ts";

export const MAX_DOCS_ROUNDS = 3;
export const MAX_PAGES = 50;

const PROSE = /\.(md|mdx|markdown|rst|adoc|asciidoc)$/i;
const WELL_KNOWN = /(^|\/)(README|CHANGELOG|CHANGES|NEWS|CONTRIBUTING)(\.txt)?$/;
/** A site's configuration and its list of packages often live beside its pages, and are code. */
const BESIDE_PAGES =
  /(^|\/)(docs?|documentation)\/(?!(.*\/)?([^/]*(requirements|constraints)[^/]*|CMakeLists\.txt)$)(?!requirements\/).*\.(txt|png|jpe?g|gif|webp|svg)$/i;

/** `added` is the setting `doc_paths`. */
export function isDocumentation(path: string, added: readonly string[]): boolean {
  return [PROSE, WELL_KNOWN, BESIDE_PAGES].some((one) => one.test(path)) || matchPaths(added)(path);
}

export function checkDocumentationOnly(
  change: readonly ChangedPath[],
  added: readonly string[],
): Refusal[] {
  return change.flatMap(({ path, before, after }) =>
    refuse(
      !isDocumentation(path, added) ||
        (after !== null && after.mode !== "100644" && after.mode !== before?.mode),
      path,
      "is not a page of documentation, and nothing else may change. Undo your change to it.",
    ),
  );
}

export const listedPage = z
  .object({
    path: repoPath.describe("The file to change, create or delete."),
    reason: text("What it must come to say, or what in it is now wrong."),
  })
  .meta({ naturalKey: "path" });

const page = listedPage.extend({
  /** A `written` page waits for its reviewer. A `flagged` one is left for people. */
  state: z.enum(["todo", "written", "done", "flagged"]),
  /** How often it has been written. */
  rounds: z.int().min(0).max(MAX_DOCS_ROUNDS),
  concerns: z.array(z.string()),
});
export type Page = z.infer<typeof page>;

/** How far the documentation has come. Each job takes it up where the last one left it. */
export const checklist = z.object({ summary: z.string(), pages: list(page, "In order.") });
export type Checklist = z.infer<typeof checklist>;

export function isOpen({ state }: Page): boolean {
  return state === "todo" || state === "written";
}

export function flag(one: Page, why: string): Page {
  return { ...one, state: "flagged", concerns: [...one.concerns, why] };
}
