import { child, plan, referBack, refunds, verdict, verifying } from "../support/agent.js";
import { AILMENTS } from "./epidemic.js";
import { randomTriage } from "./wayward-triage.js";
import { waywardWatchers } from "./wayward-watchers.js";
import { usualAgents } from "./world/agents.js";
import { CLASH, draftSpec, NO_FAULT } from "./world/specs.js";

const QUESTION = { result: { question: { text: "Which way?", options: ["Left", "Right"] } } };

/** Each child's dependencies, by their places. Most plans are small, since a seed should be quick. */
const SHAPES = [
  ...Array.from({ length: 8 }, () => [[]]),
  [[], []],
  [[], [0]],
  [[], [0]],
  [[], [], [0, 1]],
];

/** With siblings more often, for agents to link, move and cancel. */
const AILING_SHAPES = [[[]], [[], []], [[], [0]]];

/** For each kind of job, the ways in which it may go otherwise than usual, under the name of their rate. */
const turns = {
  plan: { question: () => QUESTION },
  spec: {
    question: () => QUESTION,
    referBack(run, chance) {
      const clashing = { ...refunds, requirements: [...refunds.requirements, CLASH] };
      const finding = {
        kind: "intent_entailment",
        requirements: ["R2"],
        explanation: `Job ${run.job.id} doubts it.`,
      };
      const doubtful = { spec_review: { coherent: true, findings: [finding] } };
      return { result: draftSpec(run, clashing), notes: chance.pick([NO_FAULT, doubtful, {}]) };
    },
  },
  implement: {
    question: () => QUESTION,
    detour: ({ task }, chance) => ({
      result: {
        summary: "It lacks something.",
        ...chance.pick([
          { outcome: "prerequisite", description: "A helper.", kind: "blocking" },
          {
            outcome: "plan_defect",
            defect: "false-premise",
            criteria: [1],
            evidence: "It is not so.",
            correction: "Say otherwise.",
          },
          ...(task.requirements ?? []).map(({ id }) => ({
            outcome: "spec_defect",
            requirements: [id],
            evidence: "It cannot hold.",
          })),
        ]),
      },
    }),
  },
  review: {
    referBack: ({ task, job, git }, chance) => {
      const file = git.changes(job.base, job.commit)[0]?.path;
      return {
        result: chance.happens(0.15)
          ? verdict(task, chance.pick(["escalate", "rebase"]))
          : referBack(task, "Do better.", file && { file, line: 1 }),
      };
    },
  },
};

/** Agents that plan at random, and that ask, object or fail whenever `strikes` says so. `ailment()` names one that all plans have now. */
export function waywardAgents(chance, strikes, ailment) {
  const usual = {
    ...usualAgents,
    plan: planner(chance, ailment),
    triage: randomTriage(chance),
    ...waywardWatchers(chance),
  };
  const script = (kind) => (run) => {
    if (strikes("jobFails", run.job.id))
      return {
        failure: { cause: chance.pick(["crash", "provider", "time-limit"]), detail: "It failed." },
      };
    const ailing = AILMENTS[ailment()]?.[kind]?.(run);
    if (ailing) return ailing;
    const turn = Object.entries(turns[kind] ?? {}).find(([name]) => strikes(name, run.job.id));
    const product = turn ? turn[1](run, chance) : usual[kind](run);
    // So that faults also strike the notebook, which must stay one issue.
    if (product.result?.outcome && run.task.cycle > 0)
      product.result.observations = ["The task was unclear."];
    return product;
  };
  return Object.fromEntries(Object.keys(usual).map((kind) => [kind, script(kind)]));
}

/** No two children have one title, so two issues with the same title are one filed twice. */
function planner(chance, ailment) {
  let serial = 0;
  return ({ task }) => {
    const shapes = ailment() === "stacked" ? [[[], [0]]] : ailment() ? AILING_SHAPES : SHAPES;
    const shape = task.mode === "new" ? chance.pick(shapes) : [[]];
    const ids = shape.map(() => `part${(serial += 1)}`);
    const children = shape.map((needs, at) =>
      child(ids[at], {
        depends_on: needs.map((other) => ids[other]),
        ...(needs.length > 0 && { body: `Build on ${ids[needs[0]]}.` }),
        // A file that others change too, for conflicts.
        ...(at === 0 &&
          task.mode === "new" &&
          chance.happens(0.3) && { footprint: { touches: ["README.md"] } }),
      }),
    );
    return { result: verifying(task, plan(...children)) };
  };
}
