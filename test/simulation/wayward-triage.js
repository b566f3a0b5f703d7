import { hasAnswer, triager } from "../../contracts/roles/triager/contract.ts";
import { investigation } from "../support/agent.js";
import { actionKindsOf } from "./action-kinds.js";

const KINDS = actionKindsOf(triager);

/** Any action with any confidence. Some do not fit the item, and some cite what never happened. */
export function randomTriage(chance) {
  return ({ job, task }) => {
    const text = `Do it as job ${job.id} says.`;
    const cite = () => [chance.happens(0.1) ? "invented" : chance.pick(task.events).id];
    const argsOf = {
      drop_dependency: { issues: task.stuck.waits_for },
      propose_amendment: { text },
      escalate_plan_defect: { text },
      file_issue: { title: `Job ${job.id} saw ${task.stuck.cause}`, body: text },
      ask_person: { question: "Which way?", options: ["Left", "Right"] },
    };
    // Those that fit few stops would otherwise hardly ever be carried out.
    const fitting = {
      orphaned: ["drop_dependency", "abandon_orphan"],
      "no-change": ["close_finished"],
    };
    const rare =
      fitting[task.stuck.cause] ?? (task.stuck.waits_for.length > 0 && ["drop_dependency"]);
    const likely = rare || ["requeue", "propose_amendment", "escalate_plan_defect"];
    const rows = Array.from({ length: chance.pick([1, 2, 3, 3]) }, () => {
      const action = chance.pick(chance.happens(rare ? 0.8 : 0.4) ? likely : KINDS);
      const confidence = chance.pick(["high", "high", "medium", "low"]);
      return { action, args: argsOf[action] ?? {}, confidence, rationale: text, evidence: cite() };
    });
    const fits = (row) => triager.check({ actions: [row] }, task).length === 0;
    const actions = rows.filter((row) => fits(row) || chance.happens(0.3));
    const result = job.roles.includes("triager") ? { actions } : undefined;
    if (result && hasAnswer(actions.filter(fits))) return { result };
    const found = {
      ...investigation,
      root_cause: `Job ${job.id} found why.`,
      structural: chance.happens(0.3),
      evidence: cite(),
    };
    return { result, notes: { investigation: found } };
  };
}
