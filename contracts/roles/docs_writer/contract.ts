import * as z from "zod";
import {
  checkDocumentationOnly,
  isDocumentation,
  listedPage,
  MAX_PAGES,
} from "../../documentation.ts";
import { list, pullWording, text } from "../../fields.ts";
import { protectedMatcher } from "../../protected-paths.ts";
import { when, type Finding, type Role } from "../../role.ts";
import { baseTask, conventionFields, protectedPathsField, reply } from "../../task.ts";
import prompt from "./prompt.md";

const task = baseTask.extend({
  ...conventionFields,
  protected_paths: protectedPathsField,
  doc_paths: list(z.string(), "Patterns of more files that count as documentation here."),
  docs_only: z
    .boolean()
    .default(false)
    .describe("True when the request itself is for documentation, and no code has changed."),
  diff: z.string().default("").describe("What this work had changed before this job."),
  step: z.enum(["list", "write", "mend"]).default("list").describe("What is asked of you now."),
  checklist: list(listedPage, "All the pages. Other runs write the other ones."),
  page: listedPage.optional().describe("The page to write."),
});
export type DocsWriterTask = z.infer<typeof task>;

const result = z.object({
  summary: text("For `list`: what the documentation needs, and why. Otherwise: what you changed."),
  pages: list(listedPage, "For `list`: every page that needs work. None, if none does."),
  replies: list(reply.meta({ naturalKey: "concern" }), "An answer to each concern that you met."),
  ...pullWording,
});
export type Writing = z.infer<typeof result>;

export const docsWriter: Role<DocsWriterTask, Writing> = {
  name: "docs_writer",
  prompt,
  writes: true,
  mayAsk: false,
  task,
  result,
  check: (writing, given, checkout) => [
    ...checkPages(writing, given),
    ...checkDocumentationOnly(checkout?.change ?? [], given?.doc_paths ?? []),
  ],
};

function checkPages({ pages }: Writing, given?: DocsWriterTask): Finding[] {
  const isProtected = protectedMatcher(given?.protected_paths ?? []);
  return [
    ...when(
      pages.length > MAX_PAGES,
      "pages",
      `has ${pages.length} pages. List the ${MAX_PAGES} that matter most, and name the rest in summary.`,
    ),
    ...pages.flatMap(({ path }, at) => [
      ...when(
        pages.findIndex((other) => other.path === path) < at,
        `pages[${at}].path`,
        "is listed twice. Give one row with both reasons.",
      ),
      ...when(
        isProtected(path) || (given !== undefined && !isDocumentation(path, given.doc_paths)),
        `pages[${at}].path`,
        "is protected, or is not a page of documentation. Leave it out, and name it in summary.",
      ),
    ]),
  ];
}
