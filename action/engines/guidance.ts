import type { JobKind } from "../../contracts/job.ts";
import { Ledger, LEDGER_PATH } from "../../contracts/lessons.ts";
import type { Settings } from "../../contracts/settings.ts";
import { clip } from "../../contracts/text.ts";
import { JobStopped } from "../job-stopped.ts";
import { readWithin } from "./confined.ts";

const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];
const INSTRUCTION_LIMIT = 40_000;
const LEARNERS: readonly JobKind[] = ["plan", "amend", "review"];

const EXCEPTIONS =
  "A plan or change that departs from these conventions must cite its authority: the passage that allows it, or a person's decision in the task. The reviewer checks the citation.";

/** Read from the default branch, so that no work branch can rewrite its own instructions. */
export async function readGuidance(
  defaultCheckout: string,
  role: string,
  layers: Settings["layers"],
): Promise<{ whole: string; forRole?: string }> {
  const forRole = await readWithin(defaultCheckout, `.github/planloom/roles/${role}.md`);
  // By text, because one of these files is often a link to another.
  const sections = new Map<string, string>();
  for (const name of INSTRUCTION_FILES) {
    const text = (await readWithin(defaultCheckout, name))?.trim();
    if (text && !sections.has(text))
      sections.set(text, `From the default branch's ${name}:\n\n${clip(text, INSTRUCTION_LIMIT)}`);
  }
  const conventions = await readConventions(defaultCheckout, layers);
  const whole = [...sections.values(), ...conventions, ...(forRole ? [forRole] : [])];
  return { whole: whole.join("\n\n"), forRole };
}

async function readConventions(
  defaultCheckout: string,
  layers: Settings["layers"],
): Promise<string[]> {
  const sections: string[] = [];
  for (const document of new Set(Object.values(layers))) {
    const text = await readWithin(defaultCheckout, document.replace(/^\//, ""));
    if (text === undefined)
      throw new JobStopped(
        "blocked",
        `The setting \`layers\` names ${document}, which the default branch does not have.`,
      );
    const patterns = Object.keys(layers).filter((pattern) => layers[pattern] === document);
    sections.push(
      `The conventions for ${patterns.join(", ")}, from the default branch's ${document}:\n\n${clip(text.trim(), INSTRUCTION_LIMIT)}`,
    );
  }
  return sections.length > 0 ? [...sections, EXCEPTIONS] : [];
}

/** For the jobs that plan or review. A lesson counts only once people have merged it. */
export async function readLessons(
  defaultCheckout: string,
  kind: JobKind,
): Promise<string[] | undefined> {
  const text = LEARNERS.includes(kind) && (await readWithin(defaultCheckout, LEDGER_PATH));
  return text ? new Ledger(text).forTask() : undefined;
}
