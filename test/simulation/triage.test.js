import { expect, test } from "vitest";
import { child, investigation, plan, triaged } from "../support/agent.js";
import { shop } from "./shop.js";
import { usualAgents } from "./world/agents.js";
import { MINUTE } from "./world/time.js";

const CRASH = { failure: { cause: "crash", detail: "The disk is full." } };

/** A plan of children a and b, in which a's first `crashes` jobs fail. */
async function stuck({ triage = usualAgents.triage, crashes = 1, agents, ...options } = {}) {
  let left = crashes;
  const implement = (run) =>
    run.task.title === "a" && (left -= 1) >= 0 ? CRASH : usualAgents.implement(run);
  const s = await shop({ agents: { implement, triage, ...agents }, ...options });
  await s.open();
  const stops = () => s.messages(1).filter((body) => body.includes("Planloom stopped at"));
  const told = async () => {
    await s.until(() => stops().length > 0);
    await s.reach("needs-you");
    await s.pass(5 * MINUTE);
    expect(stops()).toHaveLength(1);
    return stops()[0];
  };
  const reply = async (text) => {
    await s.say(1, text);
    await s.pass(MINUTE);
    return s.messages(1).at(-1);
  };
  return { ...s, stops, told, reply };
}

const choosing = (action, fields) => () => ({ result: triaged(action, fields) });
const rolesOf = (s) => s.paid("triage").map(({ job }) => job.roles);
const titled = (s, title) => s.repo.issues.filter((issue) => issue.title === title);

test("the message is held back while a triager gets the work going", async () => {
  const s = await stuck({ triage: choosing("requeue", { evidence: ["stop"] }) });
  await s.until(() => s.status().includes("In triage · the job failed · an agent is looking"));
  expect(s.state()).toBe("building");
  await s.reach("ready");
  expect(s.stops()).toEqual([]);
  expect(s.paid("triage")[0].job.task.logs).toEqual([{ event: "stop", text: "The disk is full." }]);
});

test("the same stop goes up the ladder, and a person's words reach the work", async () => {
  const found = { root_cause: "Logs fill it.", recovery: "Log less.", structural: true };
  const s = await stuck({
    crashes: 3,
    triage: ({ job }) =>
      job.roles.includes("triager")
        ? { result: triaged("requeue") }
        : { notes: { investigation: { ...found, direction: "Keep no logs." } } },
  });
  expect(await s.told()).toMatch(
    /the job failed[^]*\/retry[^]*Logs fill it[^]*chose to run it again[^]*Question 1[^]*\*\*A\.\*\* Tell the work: Keep no logs[^]*\*\*B\.\*\* Run it again/,
  );
  expect(titled(s, "Logs fill it.").map(({ labels }) => labels.includes("planloom"))).toEqual([
    false,
  ]);
  expect(await s.reply("/answer 1 z")).toContain("no option Z");

  await s.say(1, "/answer 1 b");
  await s.until(() => s.stops().length === 2);
  expect(s.stops()[1]).toMatch(/Logs fill it[^]*Question 2/);
  expect(await s.reply("/answer 1 A")).toContain("Question 1 is no longer open");
  await s.say(1, "/answer 2 Write to a pipe.");
  await s.reach("ready");
  expect(s.paid("implement").at(-1).job.task.concerns).toMatchObject([
    { source: "person", comment: "Write to a pipe." },
  ]);
  expect(rolesOf(s)).toEqual([["triager", "wedge_investigator"], ["wedge_investigator"]]);
});

test.each([
  ["propose_amendment", "amend"],
  ["escalate_plan_defect", "plan"],
])("%s gives the planner the triager's text", async (action, kind) => {
  const blocked = { failure: { cause: "blocked", detail: "It cannot be done." } };
  const s = await stuck({
    triage: choosing(action, { args: { text: "Do less." } }),
    agents: {
      implement: (run) =>
        s.paid("triage").length === 0 && run.task.title === "a"
          ? blocked
          : usualAgents.implement(run),
    },
  });
  await s.reach("ready");
  expect(s.paid(kind).at(-1).job.task.concerns).toMatchObject([
    { source: "agent", comment: "Do less." },
  ]);
  expect(s.stops()).toEqual([]);
});

test.each([
  ["drop_dependency", "landed"],
  ["abandon_orphan", "cancelled"],
])("%s settles an orphan", async (action, end) => {
  const s = await stuck({
    crashes: 0,
    triage: choosing(action),
    agents: { plan: () => ({ result: plan("a", child("b", { depends_on: ["a"] }), "c") }) },
  });
  await s.until(() => s.paid("implement").length > 0 && titled(s, "b").length > 0);
  await s.writer(`PATCH /issues/${titled(s, "a")[0].number}`, { state: "closed" });
  await s.reach("ready");
  expect(s.plan().children[1].end).toBe(end);
  expect(s.stops()).toEqual([]);
});

test("closing a child needs a writer's word, given after it was proposed", async () => {
  const s = await stuck({ triage: choosing("close_finished") });
  await s.until(() => s.paid("triage").length === 1);
  s.world.webhooks.carry = (
    (carry) => (delivery) =>
      delivery.payload.comment?.body === "/approve" ? undefined : carry(delivery)
  )(s.world.webhooks.carry);
  await s.until(() => s.paid("triage")[0].endedAt);
  await s.writer("POST /issues/1/comments", { body: "/approve" });
  expect(await s.told()).toMatch(/proposes to close it as done[^]*`\/approve 1`/);
  await s.until(() => s.messages(1).at(-1).includes("before the options were shown"));
  expect(await s.reply("/approve plan")).toContain("No plan or code is waiting");
  await s.say(1, "/approve 1");
  await s.reach("ready");
  expect(titled(s, "a")[0].state).toBe("closed");
  expect(s.plan().children[0].takenOut.done).toBe(true);
});

test("a doubtful remedy is a proposal, which is not confused with a plan to approve", async () => {
  const s = await stuck({
    settings: { plan_approval: "manual" },
    agents: { plan: ({ task }) => ({ result: task.mode === "new" ? plan("a", "b") : plan("c") }) },
    triage: () => ({
      result: triaged("requeue", { confidence: "medium" }),
      notes: { investigation },
    }),
  });
  await s.reach("needs-you");
  await s.say(1, "/approve");
  await s.until(() => s.paid("implement").length > 0);
  await s.say(1, "/add One more.");
  await s.until(() => s.stops().length === 3);
  expect(await s.reply("/approve")).toContain("More than one thing awaits approval");
  await s.reply("/approve 1");
  expect(await s.reply("/approve 1")).toContain("no open proposal");
  expect([s.plan().children[0].stop, s.plan().children.length]).toEqual([undefined, 2]);
  await s.reply("/approve plan");
  expect(s.plan().children).toHaveLength(3);
});

test("a row with invented evidence is dropped, and the rest go on", async () => {
  const rows = [
    triaged("requeue", { evidence: ["invented"] }),
    triaged("file_issue", { args: { title: "The disk is small", body: "Enlarge it." } }),
    triaged("pass_to_recognizer"),
    triaged("ask_person", { args: { question: "Which disk?", options: ["Use /mnt."] } }),
  ];
  const s = await stuck({
    triage: () => ({ result: { actions: rows.flatMap(({ actions }) => actions) } }),
  });
  expect(await s.told()).toMatch(/Which disk\?[^]*\*\*A\.\*\* Tell the work: Use \/mnt/);
  expect(titled(s, "The disk is small")).toHaveLength(1);
  const trail = JSON.stringify(s.world.app.store.database.prepare("select * from trail").all());
  expect(trail).toMatch(/Dropped: evidence cites[^]*to the recognizer/);
  await s.say(1, "/answer A");
  await s.reach("ready");
  expect(s.paid("implement").at(-1).job.task.answers).toEqual([
    { question: "Which disk?", answer: "Use /mnt.", author: "writer" },
  ]);
});

test("a remedy for a version that has moved on is dropped", async () => {
  const s = await stuck({
    triage: ({ job }) =>
      job.roles.length > 1 ? { result: triaged("requeue") } : { notes: { investigation } },
  });
  await s.until(() => s.paid("triage").length === 1);
  await s.say(titled(s, "a")[0].number, "/planloom priority 0");
  expect(await s.told()).toMatch(/dropped, because .*has changed since/);
});

test("a person's command works at once, and drops the triage", async () => {
  const s = await stuck({ triage: choosing("close_finished") });
  await s.until(() => s.paid("triage").length === 1);
  await s.say(1, "/retry");
  await s.reach("ready");
  expect([s.paid("triage")[0].run.conclusion, s.stops()]).toEqual(["cancelled", []]);
});

test.each([
  ["its job fails", () => CRASH, "Triage did not finish"],
  [
    "its provider is down",
    () => ({ failure: { cause: "provider", detail: "429" } }),
    "Triage did not finish",
  ],
  ["its agents are silent", () => ({}), "no valid result"],
  [
    "the investigator invents evidence",
    () => ({ notes: { investigation: { ...investigation, evidence: ["x"] } } }),
    "cites what is not",
  ],
])("the person gets their one message when %s", async (_name, triage, words) => {
  const s = await stuck({ triage });
  const message = await s.told();
  expect(message).toContain(words);
  expect(message).not.toContain("Diagnosis");
});

test.each([
  ["triage is off", { stewardship: { triage: false } }],
  ["the plan's cap is reached", { limits: { usd_per_plan: 1, usd_per_job: 0.5 } }],
  ["the day's cap is reached", { limits: { usd_per_day: 1, usd_per_job: 0.5 } }],
])("the usual message comes at once when %s", async (_name, settings) => {
  const proposal = plan(child("a", { points: 1 }));
  const s = await stuck({ settings, agents: { plan: () => ({ result: proposal }) } });
  expect(await s.told()).toMatch(/the job failed[^]*`\/retry` to run it again\.\s*<!--/);
  expect([s.messages(1).length, rolesOf(s)]).toEqual([1, []]);
});

test("a triager whose results keep being rejected is passed by", async () => {
  const s = await stuck({
    crashes: Infinity,
    triage: () => ({
      result: triaged("requeue", { evidence: ["invented"] }),
      notes: { investigation },
    }),
    agents: { plan: () => ({ result: plan("a") }) },
  });
  await s.told();
  for (const title of ["Second", "Third", "Fourth"]) {
    const number = await s.open(s.writer, ["planloom"], title);
    await s.reach("needs-you", undefined, number);
    await s.pass(MINUTE);
  }
  expect(rolesOf(s)).toHaveLength(3);
});
