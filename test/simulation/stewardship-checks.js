import { commentOf, GOING_ON } from "./people.js";
import { byApp, messagesIn, notebookOf } from "./view.js";
import { SECOND } from "./world/time.js";

const PAUSE = /^\*\*(.*) is paused in this repository|Paused until `\/resume`: (.*?)\./;

const writtenAt = ({ createdAt }) => Date.parse(createdAt);

/** One proposal for one pattern, by the App's marker and by the evidence that the agent gave. */
export function checkProposals({ repo, paid }, check) {
  const patterns = repo.issues.filter(byApp).flatMap(({ title, body, pull, number }) => {
    const [marker] = /planloom:pattern-\w+/.exec(body) ?? [];
    if (!marker) return [];
    check("proposals, left to people", !pull?.merge, `a proposal was merged: #${number}`);
    return [marker, ...signaturesCited(paid, title)];
  });
  patterns.forEach((pattern, at) =>
    check("proposals", patterns.indexOf(pattern) === at, `proposed twice: ${pattern}`),
  );
}

/** The signature of a recognizer's evidence, if all of it has the same one. */
function signaturesCited(paid, title) {
  return paid
    .filter(({ job }) => job.kind === "recognize")
    .flatMap(({ job, product }) => {
      const row = product?.result?.actions.find(({ args }) => args.title === title);
      const cited = job.task.events.filter(({ id }) => row?.evidence.includes(id));
      const signatures = new Set(cited.flatMap(({ signature }) => signature ?? []));
      return signatures.size === 1 ? [...signatures] : [];
    });
}

/** No agent acts against a pause or a link that the App had seen before the agent's job began. */
export function checkDecisions({ repo, paid }, { request, commands }, check) {
  const acts = request.comments.filter(byApp).flatMap((comment) => {
    const [, role, order] =
      /^\*\*(Planloom's [a-z ]+) decided to (.*?)\.\*\*/.exec(comment.body) ?? [];
    const by = order && paid.find(({ job }) => comment.body.includes(`job ${job.id} says`));
    if (order) check("agents' acts, by a job", Boolean(by), `no job asked to ${order}`);
    return by ? [{ role, order, by, from: by.startedAt, to: writtenAt(comment) }] : [];
  });
  // Nobody resumes a role. A comment's time is rounded down to the second.
  for (const pause of notebookOf(repo)?.comments ?? []) {
    const [, told, paused = told] = PAUSE.exec(pause.body) ?? [];
    const late = acts.find(
      ({ role, by }) => role === paused && by.endedAt > writtenAt(pause) + SECOND,
    );
    if (paused) check("paused roles", !late, `${paused} was paused, and decided to ${late?.order}`);
  }
  // A reply that starts with a table is only the help.
  const isRefused = ({ login }) =>
    messagesIn(repo).some(({ body }) => new RegExp(`^@${login}\\s+[^\\s|]`).test(body));
  for (const command of commands.filter((one) => !isRefused(one))) {
    const { text, issue, seenAt } = command;
    const later = acts.filter(({ from }) => from > seenAt);
    const [, other] = /^\/planloom link (#\d+)/.exec(text) ?? [];
    if (other) {
      const isOpenAt = (time) => !(Date.parse(repo.issues[other.slice(1) - 1].closedAt) <= time);
      const undoing = later.find(
        ({ order, to }) => isOpenAt(to) && unlinks(order, `#${issue.number}`, other),
      );
      check("links", !undoing, `a person's link was undone: ${undoing?.order}`);
    }
    if (text.startsWith("/pause") && issue === request) {
      const resumedAt = Math.min(
        ...commands
          .filter((one) => /^\/(resume|retry|plan\b)/.test(one.text))
          .filter((one) => !(one.seenAt < writtenAt(commentOf(command))))
          .map((one) => writtenAt(commentOf(one))),
      );
      const undoing = later.find(({ to }) => to < resumedAt);
      check("pauses", !undoing, `a person's pause was ignored: ${undoing?.order}`);
    }
  }
}

function unlinks(order, child, other) {
  const [, kept] = new RegExp(`^make ${child} wait for (nothing|only .*)`).exec(order) ?? [];
  return kept ? !kept.split(/,? /).includes(other) : order === `stop ${child} waiting for ${other}`;
}

/** Work goes back to its implementer on a reviewer's word only as often as people have allowed. */
export function checkReferBacks({ repo, paid, settings }, { request, actedAt, commands }, check) {
  const chosenAt = repo.issues
    .flatMap(({ comments }) => comments)
    .filter(({ body }) => body.startsWith("/answer"))
    .map(writtenAt);
  const idle = commands.filter(({ text }) => !GOING_ON.test(text));
  const cycles = new Map();
  for (const { job, startedAt } of paid) {
    const { kind, id, task } = job;
    if (kind !== "implement" || !id.startsWith(`${request.number}-`)) continue;
    if (task.concerns.every(({ source }) => source !== "reviewer")) continue;
    const used = cycles.set(task.title, new Set(cycles.get(task.title)).add(task.cycle));
    // The first of a request's acts opened it.
    const budgets =
      [...actedAt, ...chosenAt].filter((at) => at <= startedAt).length -
      idle.filter(({ at }) => at <= startedAt).length;
    check(
      "refer-backs",
      used.get(task.title).size <= budgets * settings.limits.refer_backs,
      `refer-backs renewed by nobody: job ${id}`,
    );
  }
}
