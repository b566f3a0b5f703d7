import type { Plan } from "../plan.ts";

export const START_LABEL = "planloom";

/** The labels that start a plan. Of several on one issue, the first here sets its mode. */
export const START_LABELS = [
  { name: "planloom-docs", mode: "docs", purpose: "Has Planloom write documentation only" },
  {
    name: "planloom-spec",
    mode: "spec",
    purpose: "Has Planloom agree a formal spec, then build it",
  },
  { name: START_LABEL, mode: "build", purpose: "Has Planloom plan and build this issue" },
] as const;

export type Mode = (typeof START_LABELS)[number]["mode"];

export function isStartLabel(label = ""): boolean {
  return START_LABELS.some(({ name }) => name === label.toLowerCase());
}

/** A plan that `/plan` starts may have no start label. */
export function modeOf(labels: readonly string[]): Mode {
  const present = labels.map((label) => label.toLowerCase());
  return START_LABELS.find(({ name }) => present.includes(name))?.mode ?? "build";
}

export function isSpecFirst({ mode, guest }: Plan): boolean {
  return mode === "spec" && !guest;
}

/** The labels on somebody's own pull request say nothing of what is asked there. */
export function isDocsOnly({ mode, guest }: Plan): boolean {
  return mode === "docs" && !guest;
}
