import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";

/** A child as a planner would send it. Its title is its id, and it creates `<id>.txt`. */
export function child(id, fields = {}) {
  return {
    id,
    title: id,
    body: `Write ${id}.txt.`,
    acceptance_criteria: [`${id}.txt exists`],
    footprint: { creates: [`${id}.txt`] },
    points: 10,
    ...fields,
  };
}

export function plan(...children) {
  return {
    rationale: "One child for each file.",
    overlap_considered: "The open pull requests change other files than these.",
    children: children.map((one) => (typeof one === "string" ? child(one) : one)),
  };
}

/** Gives a plan's first child each of the task's requirements that no child has. */
export function verifying(task, proposal) {
  const staying = task.current_children.filter(({ landed }) => landed || task.mode === "add");
  const taken = [...staying, ...proposal.children].flatMap(({ verifies = [] }) => verifies);
  const left = (task.requirements ?? []).map(({ id }) => id).filter((id) => !taken.includes(id));
  if (left.length === 0) return proposal;
  const [first, ...rest] = proposal.children;
  const verifies = [...(first.verifies ?? []), ...left];
  return { ...proposal, children: [{ ...first, verifies }, ...rest] };
}

/** With requirements, those whose ids are in `failing` fail and the rest pass. */
export function verdict(task, decision, concerns = [], failing = []) {
  const rulings = (task.requirements ?? []).map(({ id }) => [
    id,
    { verdict: failing.includes(id) ? "fail" : "pass", rationale: `Tried ${id}.` },
  ]);
  const per_criterion = task.acceptance_criteria.map((criterion) => ({
    criterion,
    status: "verified",
    evidence: "Read it.",
  }));
  return {
    decision,
    rationale: `My decision is ${decision}.`,
    ...(rulings.length > 0
      ? { per_criterion: [], per_requirement: Object.fromEntries(rulings) }
      : { per_criterion }),
    per_fix: [],
    concerns,
  };
}

export function referBack(task, comment = "Do better.", place = {}) {
  return verdict(task, "refer-back", [{ severity: "major", comment, ...place }]);
}

export const done = { outcome: "done", summary: "Wrote the file." };

/** `done` for a task that may have requirements, which are all traced to `files`. */
export function doneWith(task, files = [task.footprint[0] ?? "plan.txt"]) {
  const trace = task.requirements?.map(({ id }) => ({ requirement: id, files }));
  return trace ? { ...done, trace } : done;
}

export const discovery = Object.fromEntries(
  ["scope", "files", "dependencies", "tests", "approach", "risks"].map((field) => [
    field,
    `About the ${field}.`,
  ]),
);

const briefing = Object.fromEntries(
  ["diff_summary", "criteria_map", "first_thoughts", "concerns", "lean"].map((field) => [
    field,
    `About the ${field}.`,
  ]),
);

/** A spec with no findings. */
export const refunds = {
  title: "Refunds",
  glossary: { refund: "Money returned to a buyer" },
  inputs: {
    amount: { type: "int", min: 0, max: 100_000 },
    tier: { type: "enum", values: ["free", "pro"] },
  },
  outputs: { approved: { type: "bool" } },
  requirements: [
    requirement(
      "R1",
      "When a free-tier refund exceeds 5000, the system shall refuse it.",
      'tier == "free" && amount > 5000',
      "!approved",
    ),
    requirement(
      "R2",
      "When a refund is pro-tier or at most 5000, the system shall approve it.",
      'tier == "pro" || amount <= 5000',
      "approved",
    ),
  ],
  witnesses: [
    { id: "W1", expect: "forbidden", values: { tier: "free", amount: 6000, approved: true } },
  ],
};

export function requirement(id, statement, when, then) {
  // oxlint-disable-next-line unicorn/no-thenable -- the format's own name, and never a function
  return { id, statement, when, then, verify: "review" };
}

function drafted({ mode, spec = refunds, open_findings }) {
  if (mode === "scoped") return { patch: [] };
  if (mode !== "revise") return { spec };
  return { resolutions: open_findings.map((_, at) => ({ finding: at + 1, suppress: "Meant." })) };
}

/** A triager's result of one row. */
export function triaged(action, fields = {}) {
  return { actions: [{ action, confidence: "high", rationale: `I chose ${action}.`, ...fields }] };
}

export const investigation = {
  root_cause: "The cause is unknown.",
  recovery: "Look at the run.",
  structural: false,
};

/** What each role does when a test's own script returns nothing. */
const usual = {
  dedupe: () => ({ duplicates: [] }),
  spec_drafter: ({ task }) => drafted(task),
  spec_reviewer: () => ({ coherent: true, findings: [] }),
  planner: ({ task }) =>
    verifying(
      task,
      plan(child("a", { satisfies: task.acceptance_criteria.map((_, at) => at + 1) })),
    ),
  plan_reviewer: () => ({ decision: "approve", summary: "Sound." }),
  implementer_discovery: () => discovery,
  implementer({ task, write }) {
    write(task.footprint[0] ?? "plan.txt", `cycle ${task.cycle}\n`);
    return doneWith(task);
  },
  reviewer_discovery: () => briefing,
  recognizer: () => ({ actions: [], findings: [] }),
  steward: () => ({ summary: "All is well." }),
  lens: () => ({ findings: [] }),
  skeptic: () => ({ real: true, confidence: "high", evidence: "Saw it too." }),
  docs_writer: () => ({ summary: "No page is outdated." }),
  docs_reviewer: () => ({ decision: "approve", summary: "True." }),
  reviewer: ({ task }) => verdict(task, "merge"),
  triager: () => triaged("nothing"),
  wedge_investigator: () => investigation,
};

/** A script returns this to leave no result. */
export const SILENCE = Symbol("silence");

/**
 * An agent for the `command` engine whose roles are functions in the test's own process. The real
 * Action starts a shell, which hands over its environment and waits for the function to finish.
 */
export async function startAgent(scripts) {
  const runs = [];
  const errors = [];
  async function answer(socket) {
    const [line] = await once(createInterface({ input: socket }), "line");
    const variables = Buffer.from(line, "base64").toString().split("\0");
    const env = Object.fromEntries(
      variables.map((variable) => /^([^=]*)=?([\s\S]*)$/.exec(variable).slice(1)),
    );
    const run = {
      env,
      role: env.PLANLOOM_ROLE,
      cwd: env.PLANLOOM_CHECKOUT,
      task: JSON.parse(readFileSync(env.PLANLOOM_TASK, "utf8")),
      prompt: readFileSync(env.PLANLOOM_PROMPT, "utf8"),
      rejection: env.PLANLOOM_REJECTION,
      killed: new Promise((resolve) => socket.once("close", resolve)),
      read: (path) => readFileSync(join(run.cwd, path), "utf8"),
      write(path, content) {
        mkdirSync(dirname(join(run.cwd, path)), { recursive: true });
        writeFileSync(join(run.cwd, path), content);
      },
      spend: (usd) => writeFileSync(env.PLANLOOM_USAGE, JSON.stringify({ usd })),
    };
    run.nth =
      runs.filter(({ role, task }) => role === run.role && task.title === run.task.title).length +
      1;
    runs.push(run);
    const result =
      (await scripts[run.role]?.(run)) ?? (socket.destroyed ? SILENCE : usual[run.role](run));
    if (result !== SILENCE && !socket.destroyed)
      writeFileSync(
        env.PLANLOOM_RESULT,
        typeof result === "string" ? result : JSON.stringify(result),
      );
  }

  const server = createServer((socket) => {
    socket.on("error", () => {});
    void answer(socket)
      .catch((error) => errors.push(error))
      .finally(() => socket.end());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `/dev/tcp/127.0.0.1/${server.address().port}`;
  const command = `exec 3<>${address}; echo "$(env -0 | base64 | tr -d '\\n')" >&3; read -r _ <&3 || true`;
  return { command, port: server.address().port, runs, errors, stop: () => server.close() };
}

/** The `sandbox` settings that let the scripted agent reach the test. */
export function withPort(sandbox, port) {
  return { ...sandbox, ports: [...(sandbox?.ports ?? []), port] };
}

/** A promise that a test opens when it is ready, to hold an agent in the middle of its job. */
export function latch() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}
