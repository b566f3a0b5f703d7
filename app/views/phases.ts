import type { Plan } from "../flow/plan.ts";
import { PHASES } from "../flow/planning/skips.ts";
import { phaseStates, type PhaseState } from "../flow/review/phases.ts";
import { blocks, code, inline } from "./markdown.ts";

const WORDS: Record<PhaseState, string> = {
  done: "Done",
  "to-come": "To come",
  skipped: "Skipped",
};

export function phasesView(plan: Plan): string | false {
  if (plan.end === "cancelled" || !(plan.request.repo in plan.repos)) return false;
  const { phases: asked = [], unknown = [] } = plan.skips ?? {};
  const states = phaseStates(plan);
  const groups = Object.entries(WORDS).flatMap(([state, word]) => {
    const names = states.flatMap(([phase, its]) => {
      const isAsked = its === "skipped" && asked.some((one) => one === phase);
      return its === state ? phase.replace("_", " ") + (isAsked ? " (as requested)" : "") : [];
    });
    return names.length > 0 ? `**${word}:** ${names.join(", ")}` : [];
  });
  return blocks(
    groups.join(" · "),
    unknown.length > 0 &&
      `The request says to skip ${unknown.map((name) => `“${inline(name, 60)}”`).join(", ")}, which is ignored. The review always runs, and the optional phases are ${PHASES.map(code).join(", ")}.`,
  );
}
