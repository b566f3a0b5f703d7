import { stringify } from "yaml";
import type { Role } from "./role.ts";
import rules from "./roles/rules.md";
import { isRecord, shapeOf } from "./shape.ts";
import type { Feedback, Task } from "./task.ts";
import { fence } from "./text.ts";
import { submissionShape } from "./validate.ts";

export interface PromptExtras {
  /** How this engine takes a result. */
  delivery: string;
  /** The repository's own additions to the role's prompt. */
  added?: string;
}

const NUMBERED_FIELDS = new Set(["acceptance_criteria", "concerns", "fixes", "open_findings"]);

/** Fields that change from run to run go last, so that the rest hits the prompt cache. */
const CHANGING_FIELDS = [
  "discovery",
  "previous_plan",
  "plan",
  "diff",
  "finding",
  "findings",
  "gaps",
  "checks",
  "answers",
  "bot_findings",
  "earlier_verdicts",
  "history",
  "fixes",
  "cycle",
  "concerns",
];

export function renderPrompt(role: Role, task: Task, extras: PromptExtras): string {
  const sections = [
    role.prompt,
    rules,
    "# Your result",
    extras.delivery,
    fence(JSON.stringify(submissionShape(role)), "json"),
    ...(extras.added ? ["# Guidance from this repository", extras.added] : []),
    "# Your task",
    ...taskSections(role, task),
  ];
  return `${sections.map((section) => section.trim()).join("\n\n")}\n`;
}

/** Concerns that reach an agent after its prompt. */
export function renderConcerns(concerns: readonly Feedback[], firstNumber: number): string {
  return renderValue("concerns", concerns, firstNumber);
}

function taskSections(role: Role, task: Task): string[] {
  const values: Record<string, unknown> = task;
  return Object.entries(shapeOf(role.task).properties ?? {})
    .filter(([name]) => name !== "role" && !isBlank(values[name]))
    .toSorted(([a], [b]) => CHANGING_FIELDS.indexOf(a) - CHANGING_FIELDS.indexOf(b))
    .map(([name, { description }]) =>
      [`## ${name}`, description, renderValue(name, values[name])].filter(Boolean).join("\n\n"),
    );
}

function renderValue(name: string, value: unknown, firstNumber = 1): string {
  if (typeof value === "string") return fence(value);
  const shown =
    Array.isArray(value) && NUMBERED_FIELDS.has(name)
      ? new Map(value.map((item, index) => [index + firstNumber, item]))
      : value;
  return fence(stringify(shown, { lineWidth: 0, aliasDuplicateObjects: false }), "yaml");
}

function isBlank(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isRecord(value) ? Object.keys(value).length === 0 : value === undefined || value === "";
}
