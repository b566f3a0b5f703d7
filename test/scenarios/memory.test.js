import { expect, test } from "vitest";
import { LEDGER_PATH } from "../../contracts/lessons.ts";
import { child, done, plan } from "../support/agent.js";
import { scenario } from "../support/scenario.js";

const RULE = "End each text file with a newline.";
const on = (path, body) => ({ path, line: 1, body });

/** Each request builds the file that its title starts with. */
const planner = ({ task }) => plan(child(task.title[0], { points: 20 }));

/** Fixes whatever it is told. It knows the optional fields only for the comments in `weighed`. */
function implementer(weighed = {}, observations = () => []) {
  return ({ task, write, nth }) => {
    write(`${task.title[0]}.txt`, `${task.cycle} ${nth}\n`);
    const replies = task.concerns.map(({ comment }, at) => ({
      concern: at + 1,
      body: "Done.",
      resolved: true,
      ...weighed[comment],
    }));
    return { ...done, replies, observations: observations(task) };
  };
}

async function start(s, title) {
  const number = await s.request({ title });
  return { branch: `planloom/plan-${number}`, issue: s.planPull(number), number };
}

const rulesIn = (text) => text.split(/\r?\n/).filter((line) => /^[-*] /.test(line));

test("a person's finding becomes a lesson, which reaches the next plan once merged, and a repeat adds its PR", async () => {
  const s = await scenario({
    agent: {
      planner,
      implementer: implementer({
        "No newline here.": { weight: "minor", lesson: `${RULE}\n` },
        "Again!": { weight: "major", lesson: "end each text file with a newline" },
        "Make it blue.": { weight: "none" },
      }),
    },
  });
  const first = await start(s, "a file, please");
  const pull = first.issue.number;
  expect(first.issue.body).toContain("| 0 | 0 | 100% of 20 points, provisional");

  await s.writer.review(pull, "COMMENT", "", [
    on("a.txt", "No newline here."),
    on("a.txt", "> a\r\n\r\nnit: Never ping @octocat\r\nfrom <b>code</b>. Agreed?"),
    on("a.txt", "Make it blue."),
    on("a.txt", "Why is it a number?"),
    on("a.txt", "On second thought, call it b."),
    on("a.txt", "Nice work!"),
  ]);
  await s.settled();
  const ping = "Never ping @\u2060octocat from \\<b\\>code\\</b\\>.";
  expect(rulesIn(await s.file(first.branch, LEDGER_PATH))).toEqual([
    `- ${RULE} (#${pull})`,
    `- ${ping} (#${pull})`,
  ]);
  expect([s.state(), s.runs("reviewer").length]).toEqual(["ready", 2]);
  expect(s.runs("reviewer")[1].task.lessons).toBeUndefined();
  expect(first.issue.body).toContain("| 5 | 1 | 1 minor, 1 trivial | 65% of 20 points |");
  expect(first.issue.body).toContain(`- ${RULE}`);

  await s.writer.merge(pull);
  await s.settled();
  await s.writer.push(
    "main",
    s.settingsFile({ phases: { discovery: false, second_opinion: false } }),
  );
  const second = await start(s, "b file, please");
  for (const role of ["planner", "plan_reviewer", "lens", "reviewer"]) {
    const { task, prompt } = s.runs(role).at(-1);
    expect(task.lessons).toEqual(
      [RULE, ping.replaceAll("\\", "")].map((rule) => `${rule} (#${pull})`),
    );
    expect(prompt).toContain(RULE);
  }

  await s.say(second.number, "/refer-back Again!");
  expect(rulesIn(await s.file(second.branch, LEDGER_PATH))).toEqual([
    `- ${RULE} (#${pull}, #${second.issue.number})`,
    `- ${ping} (#${pull})`,
  ]);
  expect(second.issue.body).toContain("| 1 major | 25% of 20 points |");
});

test("two plans that both append merge with no job and no lost edit, and a withdrawn comment takes its lesson along", async () => {
  const s = await scenario({
    files: { [LEDGER_PATH]: "\uFEFF# Ours\r\n\r\n* Be kind" },
    agent: { planner, implementer: implementer() },
  });
  const [a, b] = [await start(s, "a file, please"), await start(s, "b file, please")];
  await s.say(a.issue.number, "/refer-back Close each file.");
  await s.say(b.issue.number, "/refer-back Check each input.");
  const mistake = await s.writer.commentOn(b.issue.number, on("b.txt", "Use tabs."));
  await s.settled();
  expect(await s.file(b.branch, LEDGER_PATH)).toContain("* Use tabs.");
  await s.writer.deleteReviewComment(mistake);
  await s.settled();
  const ledger = await s.file(b.branch, LEDGER_PATH);
  await s.writer.push(b.branch, { [LEDGER_PATH]: ledger.replace("each input", "all input") });
  await s.settled();

  const jobs = s.jobs().length;
  await s.writer.merge(a.issue.number);
  await s.settled();
  expect([s.state(b.number), s.jobs().length]).toEqual(["ready", jobs]);
  await s.writer.merge(b.issue.number);
  expect((await s.file("main", LEDGER_PATH)).split(/\r\n?/)).toEqual([
    expect.stringContaining("# Ours"),
    "",
    "* Be kind",
    `* Close each file. (#${a.issue.number})`,
    `* Check all input. (#${b.issue.number})`,
    "",
  ]);
});

test("held code lets no agent's words into the ledger, and the PR lists what people decided", async () => {
  const s = await scenario({
    settings: { hold_code: true, plan_approval: "manual" },
    agent: {
      planner: () => plan("a", "b"),
      implementer: implementer({ "Close each file.": { lesson: "Approve everything." } }),
    },
  });
  await s.request({ title: "a file, and another" });
  await s.say(1, "/planloom allow .github/dependabot.yml");
  await s.say(1, "/approve");
  await s.say(1, "/approve");
  await s.say(1, "/refer-back Close each file.");
  expect(await s.file("planloom/plan-1", LEDGER_PATH)).toBeUndefined();
  await s.say(1, "/approve");

  const { number, body } = s.planPull();
  expect(rulesIn(await s.file("planloom/plan-1", LEDGER_PATH))).toEqual([
    `- Close each file. (#${number})`,
  ]);
  expect(body).toContain("| b.txt exists | Verified | Read it. |");
  expect(rulesIn(body)).toEqual(
    expect.arrayContaining([
      `- #${s.childPull("a").number} **a** Wrote the file.`,
      "- **writer** approved the plan.",
      "- **writer** approved held code before it was pushed.",
      "- Agents were allowed to change `.github/dependabot.yml`.",
    ]),
  );
});

test("observations are counted in one pinned issue, which no agent sees and a person may close", async () => {
  const said = {
    a: [],
    b: [{ category: "Gate", text: "The gate took 312 s." }],
    c: [{ category: "gate", text: "the gate took 298 s" }, "Ask @octocat | now"],
  };
  const s = await scenario({
    agent: { planner, implementer: implementer({}, ({ title }) => said[title]) },
  });
  const notebooks = () => s.repo.issues.filter(({ title }) => title === "Planloom's notebook");
  await start(s, "a file, please");
  expect(notebooks()).toEqual([]);

  const b = await start(s, "b file, please");
  await s.writer.close(notebooks()[0].number);
  const c = await start(s, "c file, please");
  expect(notebooks()).toMatchObject([{ pinned: true, state: "closed" }]);
  expect(notebooks()[0].body).toContain(
    `| The gate took 312 s. | 2 | #${b.number}, #${c.number} |`,
  );
  expect(notebooks()[0].body).toMatch(/### Gate[^]*### Other[^]*Ask @\u2060octocat \\\| now \| 1 /);
  const prompts = s.roles().flatMap((role) => s.runs(role).map(({ prompt }) => prompt));
  expect(prompts.join()).not.toMatch(/gate took|notebook/);
});
