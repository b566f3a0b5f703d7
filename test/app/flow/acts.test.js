import { expect, test } from "vitest";
import { decide } from "../../../app/flow/decide.ts";
import { seenItems } from "../../../app/flow/stewardship/seen.ts";
import { gistOf, signatureOf } from "../../../app/flow/stewardship/signature.ts";
import { implementer } from "../../../contracts/roles/implementer/contract.ts";
import { planner } from "../../../contracts/roles/planner/contract.ts";
import { reviewer } from "../../../contracts/roles/reviewer/contract.ts";
import { usualAgents } from "../../simulation/world/agents.js";
import { child, plan, referBack } from "../../support/agent.js";
import { REPO, Simulation } from "../../support/simulation.js";

const TIMING = { ciStartMs: 0, ciLateMs: 1, pollMs: 0, outageMs: 0, statusMs: 0 };
const ROLES = { plan: planner, implement: implementer, review: reviewer };
const EVENT = { id: "e7", time: "2027-01-04T10:00:00Z", kind: "failure", text: "It crashed." };
const failing = (cause) => () => ({ failure: { cause, detail: "Error: no space in /tmp/x1" } });

/** A plan of the children a, b (after a) and c, which has gone as far as it can. */
function planned({ settings = {}, ...scripts } = {}) {
  const agents = {
    ...usualAgents,
    plan: () => ({ result: plan("a", child("b", { depends_on: ["a"] }), "c") }),
    implement: failing("crash"),
    ...scripts,
  };
  const [tasks, effects] = [[], new Set()];
  const simulation = new Simulation({
    settings: { stewardship: { triage: false }, ...settings },
    pick: ([first]) => first,
    agent(job) {
      tasks.push(job.task);
      const { result, ...rest } = agents[job.kind]({
        job,
        task: job.task,
        write: (path) => ({ path }),
      });
      return {
        ...rest,
        result: result?.question
          ? result
          : result && (ROLES[job.kind]?.result.parse(result) ?? result),
      };
    },
  });
  simulation.surprise = () => false;
  const now = () => simulation.plans.get(1);
  const settle = () => {
    let steps = 0;
    do {
      for (const { effect } of simulation.effects) effects.add(effect);
      if ((steps += 1) > 500)
        throw new Error(
          [...effects]
            .slice(-8)
            .map(({ type }) => type)
            .join(),
        );
    } while (simulation.step());
  };
  const sent = (type) => [...effects].filter((one) => one.type === type);
  const number = (title) => now().children.find((one) => one.title === title)?.issue.number ?? 1;
  const seen = (title) => seenItems(now()).find(({ issue }) => issue === number(title));
  const actOn = (title, operation, more) => ({
    role: "steward",
    operation,
    issue: number(title),
    version: seen(title).version,
    rationale: "Ask @everyone.",
    evidence: [EVENT],
    ...more,
  });
  /** Returns the entry that each act has in the trail. */
  function deliver(...acts) {
    const fact = { type: "directed", acts };
    const { entries } = decide(now(), fact, simulation.now, TIMING);
    simulation.tell(1, fact);
    settle();
    return entries.filter(({ by }) => by === "Planloom's steward");
  }
  simulation.label(1);
  settle();
  return {
    agents,
    tasks,
    now,
    number,
    seen,
    actOn,
    deliver,
    sent,
    comments: () => sent("comment").map(({ input }) => input.body),
    signals: () => sent("signal").map(({ input }) => input.signal),
    /** Returns why it was dropped. */
    act: (...how) => deliver(actOn(...how))[0].text.split("Dropped: ")[1],
    say(title, verb, text = "") {
      simulation.tell(1, {
        type: "command",
        by: "writer",
        at: { repo: REPO, number: number(title) },
        saidAt: 0,
        commentId: simulation.nextId(),
        commands: [{ verb, text }],
        subject: "issue",
        request: now().request,
      });
      settle();
    },
  };
}

test("acts from one result all count, once, and say why and how to undo them", () => {
  const p = planned();
  const [a, c] = [p.number("a"), p.number("c")];
  const acts = [
    p.actOn("b", { verb: "priority", level: 0 }),
    p.actOn("b", { verb: "move", after: [c] }),
  ];
  const entries = p.deliver(...acts);
  expect(entries.map(({ kind }) => kind)).toEqual(["agent", "agent"]);
  expect(entries[0].evidence).toBe(
    "Why: Ask @everyone.\n\nEvent e7, 2027-01-04 10:00 UTC: It crashed.",
  );
  expect(p.seen("b")).toMatchObject({ priority: 0, waits_for: [c] });
  const told = p.comments();
  expect(told.at(-1)).toContain(`\`/planloom unlink #${c}\` and \`/planloom link #${a}\``);
  expect(told.at(-1)).not.toMatch(/ @everyone/);

  expect(p.deliver(...acts).map(({ kind }) => kind)).toEqual(["dropped", "dropped"]);
  expect(p.comments()).toEqual(told);
  expect(p.signals().flatMap(({ role, kind }) => (role ? kind : []))).toEqual([
    "accepted",
    "accepted",
    "rejected",
    "rejected",
  ]);
  // Its second step would be a cycle, so its first is not taken.
  expect(p.act("b", { verb: "move", after: [p.number("b")] })).toMatch(/cycle/);
  expect(p.seen("b").waits_for).toEqual([c]);
  expect(p.act("b", { verb: "unlink", other: c })).toBeUndefined();
  expect(p.act("b", { verb: "link", other: a })).toBeUndefined();
  expect(p.seen("b").waits_for).toEqual([a]);
});

test("a person's command makes an act stale, even one that a writer chose; a look does not", () => {
  const p = planned();
  const [onA, onC] = ["a", "c"].map((one) => p.actOn(one, { verb: "retry" }, { approvedBy: "jo" }));
  p.say("request", "status");
  p.say("a", "retry");
  expect(p.deliver(onA, onC).map(({ text }) => text)).toEqual([
    expect.stringContaining("has changed since"),
    `advised jo, who chose to retry #${p.number("c")}`,
  ]);
});

test.each([
  ["its plan's approval", "request", { settings: { plan_approval: "manual" } }, /approval/],
  [
    "a question",
    "a",
    { implement: () => ({ result: { question: { text: "?", options: [] } } }) },
    /answer/,
  ],
  ["a job's cap", "a", { implement: failing("spend-limit") }, /budget/],
  ["a cancelled run", "a", { implement: failing("run-cancelled") }, /person stopped/],
  [
    "spent refer-backs",
    "a",
    {
      implement: usualAgents.implement,
      review: ({ task }) => ({ result: referBack(task, "Do better.") }),
      settings: { limits: { refer_backs: 1 } },
    },
    /budget/,
  ],
])("no agent gets past %s", (_name, title, setup, why) => {
  const p = planned(setup);
  const jobs = p.tasks.length;
  expect(p.act(title, { verb: "retry" })).toMatch(why);
  expect(p.act("request", { verb: "retry" })).toMatch(why);
  expect(p.act("request", { verb: "replan", text: "Again." })).toMatch(why);
  expect(p.act(title, { verb: "amend", text: "Again." })).toBeDefined();
  expect(p.tasks).toHaveLength(jobs);
  p.act(title, { verb: "retry" }, { approvedBy: "jo" });
  expect(p.tasks.length > jobs).toBe(title !== "request");
});

test("no agent undoes what a person decided, calls work done, or acts without end", () => {
  const p = planned();
  const [a, c] = [p.number("a"), p.number("c")];
  p.say("b", "link", `#${c}`);
  p.say("b", "unlink", `#${a}`);
  p.say("request", "priority", "3");
  for (const [title, operation] of [
    ["b", { verb: "unlink", other: c }],
    ["b", { verb: "link", other: a }],
    ["b", { verb: "move", after: [] }],
    ["b", { verb: "priority", level: 0 }],
    ["c", { verb: "cancel" }],
    ["request", { verb: "replan", text: "Again." }],
  ])
    expect(p.act(title, operation)).toMatch(/a person/);
  p.say("a", "amend", "Use tabs.");
  expect(p.act("a", { verb: "amend", text: "Use spaces." })).toMatch(/a person/);
  expect(p.act("a", { verb: "close" })).toMatch(/no review/);
  p.say("a", "pause");
  expect(p.act("a", { verb: "retry" })).toMatch(/paused/);

  const drops = Array.from({ length: 11 }, () => p.act("c", { verb: "retry" }));
  expect(drops.filter(Boolean)).toEqual([expect.stringContaining("10 times")]);
  p.say("request", "cancel");
  expect(p.act("c", { verb: "retry" }, { approvedBy: "jo" })).toMatch(/ended/);
});

test("an agent's words and deeds are never a person's", () => {
  const p = planned();
  expect(p.act("c", { verb: "amend", text: "Use tabs." })).toBeUndefined();
  expect(
    p.act("request", { verb: "replan", text: "Use tabs." }, { approvedBy: "jo" }),
  ).toBeUndefined();
  expect(p.tasks.flatMap(({ concerns }) => concerns)).toEqual(
    Array(2).fill({ source: "agent", author: "Planloom's steward", comment: "Use tabs." }),
  );
  p.now().children[0].satisfies = ["It adds up."];
  expect(p.act("a", { verb: "cancel" })).toBeUndefined();
  expect(p.now().descoped[0].rationale).toBe(`Planloom's steward took "a" out of the plan.`);
  expect(p.now().directions).toEqual([]);
});

test("a child that a person closes as done frees what waits for it", () => {
  const p = planned();
  p.agents.implement = usualAgents.implement;
  p.say("a", "close");
  expect(p.sent("close-issue")[0].input).toEqual({ number: p.number("a"), reason: "completed" });
  expect(p.seen("b").state).toBe("landed");
});

test("a plan signals each failure once, then the recovery, then its end; a clean one is silent", () => {
  const p = planned();
  const [first, second] = p.signals();
  expect(p.signals().map(({ kind }) => kind)).toEqual(["failure", "failure"]);
  expect(second.signature).toBe(first.signature);
  let runs = 0;
  p.agents.implement = (run) => ({
    ...usualAgents.implement(run),
    gateFailure: (runs += 1) === 1 ? { command: "npm test", log: "FAIL sum" } : undefined,
  });
  p.say("c", "retry");
  p.say("request", "cancel");
  expect(p.signals().slice(2)).toMatchObject([
    { kind: "failure", request: 1, text: expect.stringContaining("npm test: FAIL sum") },
    { kind: "recovered" },
    { kind: "ended" },
  ]);
  expect(planned({ implement: usualAgents.implement }).signals()).toEqual([]);
  expect(planned({ settings: { plan_approval: "manual" } }).signals()).toEqual([]);
});

test("failures are alike whatever their numbers, ids, times and temporary paths", () => {
  const of = (log) => signatureOf("gate", gistOf(log));
  const one = `ok a.test.js
2027-01-04T10:00:00.123Z Error: job 12-kqzw-3 cannot open /tmp/tmp.aXbYc/db at 3fa9c1d (req_011CXy4) after 1m 3.5s
Tests: 1 failed, 8 passed`;
  const other = `ok b.test.js\nok c.test.js
2027-11-30T23:59:01Z \u001B[31mError\u001B[0m: job 7-p8x-41 cannot open /tmp/build/q/db at deadbeef (req_9ZZab12) after 250ms
Tests: 2 failed`;
  expect(of(other)).toBe(of(one));
  expect(of(one.replace("open", "lock"))).not.toBe(of(one));
  expect(of("Cannot find module 'left-pad'")).not.toBe(of("Cannot find module 'lodash'"));
});
