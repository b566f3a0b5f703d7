import { hasAnswer } from "../../contracts/roles/triager/contract.ts";
import { investigation } from "../support/agent.js";

/** Any action with any confidence. Some do not fit the item, and some cite what never happened. */
export function randomTriage(chance) {
  return ({ job, task }) => {
    const text = `Do it as job ${job.id} says.`;
    const cite = () => [chance.happens(0.1) ? "invented" : chance.pick(task.events).id];
    const argsOf = {
      requeue: {},
      drop_dependency: { issues: task.stuck.waits_for },
      abandon_orphan: {},
      close_finished: {},
      propose_amendment: { text },
      escalate_plan_defect: { text },
      pass_to_recognizer: {},
      file_issue: { title: `Jobs end in ${task.stuck.cause}`, body: text },
      ask_person: { question: "Which way?", options: ["Left", "Right"] },
      nothing: {},
    };
    const actions = Array.from({ length: chance.pick([1, 1, 2, 3]) }, () => {
      const [action, args] = chance.pick(Object.entries(argsOf));
      const confidence = chance.pick(["high", "high", "medium", "low"]);
      return { action, args, confidence, rationale: text, evidence: cite() };
    });
    const result = job.roles.includes("triager") ? { actions } : undefined;
    if (result && hasAnswer(actions)) return { result };
    const found = { ...investigation, structural: chance.happens(0.3), evidence: cite() };
    return { result, notes: { investigation: found } };
  };
}
