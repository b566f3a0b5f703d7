import { requirement } from "../../support/agent.js";

/** The simulated solver finds a conflict in any spec that has this requirement. */
export const CLASH = requirement(
  "R9",
  "The system shall approve every refund.",
  "true",
  "approved",
);
export const CONFLICT = {
  kind: "conflict",
  requirements: ["R1", "R9"],
  explanation: "R1 and R9 disagree.",
};

/** Stands in for Z3, which needs a process and real time. */
export async function solve({ requirements }) {
  return requirements.some(({ id }) => id === CLASH.id) ? [CONFLICT] : [];
}

export const NO_FAULT = { spec_review: { coherent: true, findings: [] } };

/** A patch that changes what a requirement says. */
export function reword(id, statement) {
  return [{ op: "replace", path: `/requirements/${id}/statement`, value: statement }];
}

/** A drafter that follows directions, mends conflicts and defects, and suppresses the rest. */
export function draftSpec({ job, task }, first) {
  const { mode, spec = first, directions, open_findings, cited } = task;
  if (mode === "scoped") return { patch: reword(cited[0], `As job ${job.id} has it.`) };
  if (mode !== "revise")
    return {
      spec: { ...spec, title: ["Refunds", ...directions.map(({ text }) => text)].join(" ") },
    };
  const resolutions = open_findings.map(({ kind }, at) => ({
    finding: at + 1,
    ...(kind === "conflict"
      ? { patch: [{ op: "remove", path: `/requirements/${CLASH.id}` }] }
      : { suppress: "It is meant." }),
  }));
  return { resolutions };
}
