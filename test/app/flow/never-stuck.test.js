import * as fc from "fast-check";
import { expect, test } from "vitest";
import { graphOf, itemsOf, liveChildren, worksOf } from "../../../app/flow/lookup.ts";
import { workState } from "../../../app/views/states.ts";
import { cycles } from "../../../contracts/graph.ts";
import { leadRoles } from "../../../contracts/job.ts";
import { validate } from "../../../contracts/validate.ts";
import { child, done, plan, referBack, verdict } from "../../support/agent.js";
import { Simulation } from "../../support/simulation.js";

const REQUESTS = [1, 2];
const MAX_STEPS = 20_000;

/** Agents that do anything their contracts allow, until `surprises` run out, and then behave. */
function unrulyAgents(simulation, pick, surprises) {
  const surprise = () => surprises > 0 && pick([true, false]) && (surprises -= 1) >= 0;
  const some = (items) => items.filter(() => pick([true, false, false]));
  const change = () => [
    { path: `file${simulation.nextId()}`, before: null, after: { mode: "100644", sha: "x" } },
  ];

  function propose(task, wild) {
    const current = task.current_children;
    const kept = wild ? current.filter(() => pick([true, true, false])) : [];
    const added = Array.from({ length: wild ? pick([1, 2, 3]) : 1 }, () =>
      child(`n${simulation.nextId()}`),
    );
    const ids = [...current, ...added].map(({ id }) => id);
    return plan(
      ...[...kept, ...added].map((one) => ({
        ...one,
        depends_on: wild ? some(ids.filter((id) => id !== one.id)) : [],
      })),
    );
  }

  const outcomes = {
    plan({ task }) {
      // Most wild proposals fail the checks, as they would inside a job.
      const attempts = [true, true, true, true, true, true, false].map(
        (wild) => () => validate(leadRoles.plan, propose(task, wild), task),
      );
      for (const attempt of attempts) {
        const validation = attempt();
        if (validation.ok) return { result: validation.result };
      }
      throw new Error("No plan is valid, not even one that adds a lone child.");
    },
    amend: ({ task }) => ({
      result: {
        amended: some(task.scope).map((one) => ({ ...one, body: `Take ${simulation.nextId()}` })),
      },
    }),
    implement({ task }) {
      const issues = [...simulation.plans.values()].flatMap((one) => [
        one.request.number,
        ...one.children.flatMap(({ issue }) => issue?.number ?? []),
      ]);
      const detours = [
        { outcome: "prerequisite", existing_issue: pick(issues) },
        { outcome: "prerequisite", existing_issue: pick(issues) },
        { outcome: "prerequisite", description: "First this.", kind: "blocking" },
        { outcome: "prerequisite", description: "Then this." },
        {
          outcome: "plan_defect",
          defect: "false-premise",
          criteria: [1],
          evidence: "No.",
          correction: "Yes.",
        },
        { outcome: "noop" },
      ];
      const result = { ...done, replies: [], ...(surprise() && pick(detours)) };
      return {
        result,
        change:
          result.outcome === "noop" ||
          (result.outcome !== "done" && !task.resumed && result.kind && pick([true, false]))
            ? []
            : change(),
      };
    },
    review({ task }) {
      if (!surprise()) return { result: verdict(task, "merge") };
      const gateFailure = { command: "test", log: "", on_base: pick([true, false]) };
      return pick([
        { result: referBack(task) },
        { result: verdict(task, "rebase") },
        { gateFailure },
      ]);
    },
    resolve: () =>
      pick([
        { change: change() },
        { change: change(), result: { status: "resolved" }, notes: { conflicts: ["file"] } },
        surprise() ? { result: { status: "gave_up", reason: "No." } } : { change: [] },
      ]),
    assemble({ task }) {
      const issue = {
        title: `Fix ${simulation.nextId()}`,
        body: "",
        acceptance_criteria: ["It works"],
      };
      const repair = pick([
        ...task.children.map((one) => ({
          kind: "refer_back_child",
          child: one.issue,
          concerns: ["Fix it."],
        })),
        { kind: "add_child", ...issue },
        { kind: "capability_gap", ...issue },
        { kind: "fix_default_branch", ...issue, tests: ["one"], reason: "" },
        ...(task.flake_retries > 0 ? [{ kind: "retry_flake" }] : []),
      ]);
      return { result: { actions: [{ ...repair, rationale: "" }] } };
    },
  };
  return { agent: (job) => outcomes[job.kind](job), surprise };
}

function checkGraph(one) {
  expect(cycles(graphOf(one.children))).toEqual([]);
  const live = liveChildren(one).map(({ id }) => id);
  for (const { dependsOn, end } of one.children)
    if (!end) expect(live).toEqual(expect.arrayContaining(dependsOn));
}

/** What a patient person does once all is quiet. Returns false if there is nothing to do. */
function attend(simulation) {
  for (const [number, one] of simulation.plans) {
    const stop = itemsOf(one).find((item) => item.stop)?.stop;
    if (!stop && one.clearance && !one.end) {
      simulation.command(number, "approve");
      return true;
    }
    const ready = worksOf(one).find((work) => workState(work) === "ready");
    if (stop) simulation.command(number, stop.cause === "approval" ? "approve" : "retry");
    else if (ready) simulation.merge(number, ready.pull.number);
    if (stop || ready) return true;
  }
  return false;
}

const settings = fc.record({
  stacking: fc.boolean(),
  hold_code: fc.boolean(),
  branch_model: fc.constantFrom("continuous", "deferred", "per-child"),
  plan_approval: fc.constantFrom("auto", "manual"),
  limits: fc.record({ parallel_jobs: fc.constantFrom(1, 10) }),
});

test("no sequence of prerequisites, additions, replans and conflicts yields a cycle or a child that can never start", async () => {
  const property = fc.property(settings, fc.noShrink(fc.nat()), (chosen, seed) => {
    let state = seed + 1;
    const pick = (items) => items[(state = (state * 48_271) % 2_147_483_647) % items.length];
    const simulation = new Simulation({ settings: chosen, pick });
    const { agent, surprise } = unrulyAgents(simulation, pick, pick([8, 20]));
    Object.assign(simulation, { agent, surprise });
    for (const number of REQUESTS) simulation.label(number);

    for (let steps = 0; simulation.step() || attend(simulation); steps += 1) {
      if (steps > MAX_STEPS) throw new Error("It never ends.");
      if (steps % 40 === 39 && surprise())
        simulation.command(pick(REQUESTS), pick(["add", "replan"]), "Change it.");
      if (steps % 10 === 0) simulation.plans.forEach(checkGraph);
    }
    expect([...simulation.plans.values()].map(({ end }) => end)).toEqual(["merged", "merged"]);
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 24) });
});
