import { isDeepStrictEqual } from "node:util";
import { parse } from "yaml";
import { LEDGER_PATH } from "../../contracts/lessons.ts";
import { specPath } from "../../contracts/spec/file.ts";
import { commentOf, GOING_ON } from "./people.js";
import {
  APP,
  byApp,
  childrenOf,
  conclusionOf,
  isOpen,
  isStatus,
  messagesIn,
  notebookOf,
  pullsOf,
  statesOf,
  statusOf,
} from "./view.js";
import { JOB_USD } from "./world/jobs.js";
import { MINUTE } from "./world/time.js";

// Each calls `check(what, holds, complaint)` once for everything that it looks at.

export function checkCommands({ repo, paid }, { request, commands, remarks }, check) {
  const messages = messagesIn(repo).map(({ body }) => body);
  const repliesTo = (login) =>
    messages.filter((body) => body.startsWith(`@${login} `) && !body.includes("no agent will act"));
  const isCancelled = !statusOf(request).startsWith("## Planloom: Merged");
  for (const command of commands) {
    const { login, text, issue } = command;
    const name = `${JSON.stringify(text)} by ${login}`;
    const replies = repliesTo(login);
    const helps = replies.filter((body) => body.includes("Runs again what has stopped")).length;
    const isSeen = commentOf(command).reactions.includes("eyes");
    check("commands", isSeen && (helps > 0 || !text.endsWith("/help")), `lost command: ${name}`);
    const answers = answersToSummons(command);
    if (answers) {
      check("summonses", answers.length === 1, `${answers.length} answers to ${name}`);
      continue;
    }
    // Whoever starts a plan is told of all that it needs.
    const times = text.startsWith("/plan") ? helps : replies.length;
    check("commands, obeyed once", times <= 1, `command obeyed twice: ${name}`);
    if (text === "/cancel" && issue === request && replies.length === 0)
      check(
        "cancellations",
        isCancelled || pullsOf(repo, request).some(({ pull }) => pull.merge),
        `lost command: ${name} ended nothing`,
      );
  }
  for (const { login, wish, issue } of [...commands, ...remarks].filter((one) => one.wish)) {
    const heard = paid.map(
      ({ job }) => job.task.concerns.filter(({ comment }) => comment.includes(wish)).length,
    );
    const isAnswered = messages.some((body) => body.includes(wish) || body.includes(`@${login}`));
    const isPlanned = paid.some(
      ({ job }) => job.kind === "plan" && JSON.stringify(job.task).includes(wish),
    );
    check(
      "wishes",
      isAnswered || isPlanned || isCancelled,
      `lost wish: ${wish} on #${issue.number}`,
    );
    const answers = messages.filter((body) => new RegExp(`Seen to: .*${wish}`).test(body));
    check(
      "wishes, met once",
      answers.length <= 1 && Math.max(...heard) <= 1,
      `wish met twice: ${wish}`,
    );
  }
}

/** Nothing if the command is no summons. */
export function answersToSummons({ login, text, issue }) {
  if (!text.startsWith("/planloom steward")) return undefined;
  return issue.comments.filter(
    ({ body }) => body.includes(`@${login} `) && /The steward (?!waits)/.test(body),
  );
}

export function checkDuplicates({ repo, paid, actedAt, closedByPeople }, check) {
  const once = (what, rows, keyOf) => {
    const keys = rows.map(keyOf);
    keys.forEach((key, at) =>
      check(what, keys.indexOf(key) === at, `duplicate among ${what}: ${key}`),
    );
  };
  /** Somebody's act may call for the same thing again. */
  const era = (time) => actedAt.filter((at) => at <= time).length;
  const own = repo.issues.filter(byApp);
  const pulls = own.filter(({ pull }) => pull);
  once(
    "issues",
    own.filter(({ pull }) => !pull),
    ({ title }) => title,
  );
  once(
    "pull requests",
    pulls.filter((one) => !closedByPeople.has(one.number)),
    ({ pull }) => `${pull.head.ref} at ${pull.head.sha}`,
  );
  const reviews = pulls.flatMap(({ number, pull }) =>
    pull.reviews.filter((one) => byApp(one) && one.body).map((one) => ({ ...one, number })),
  );
  once(
    "reviews",
    reviews,
    ({ number, body }) => `#${number}, ${/runs\/\d+/.exec(body)?.[0] ?? body}`,
  );
  // The comments of a review are posted with it, and carry no marker of their own.
  // A pull request that replaces a closed one shows the last review's findings again.
  const pullOf = (comment) => pulls.find(({ pull }) => pull.comments.includes(comment))?.number;
  once("comments", messagesIn(repo), (comment) => {
    const { body, reviewId } = comment;
    return `${body.includes("<!--") ? (pullOf(comment) ?? "") : reviewId} ${body}`;
  });
  once(
    "status comments",
    repo.issues.flatMap(({ number, comments }) => comments.filter(isStatus).map(() => number)),
    (number) => `#${number}`,
  );
  once("paid jobs", paid, ({ job }) => job.id);
  const delivered = paid.filter(
    ({ run, product, lost }) => run.conclusion === "success" && !lost && !product?.failure,
  );
  const taskOf = ({ job: { kind, commit, task }, startedAt }) =>
    `${kind} at ${commit}, after ${era(startedAt)} acts: ${JSON.stringify(task)}`;
  // A `/review` whose webhook was lost is obeyed minutes after it was written. Each pays for one repeat.
  let asked = repo.issues
    .flatMap(({ comments }) => comments)
    .filter(({ body }) => /^\/review\b/.test(body)).length;
  const isAskedFor = (one, at) =>
    one.job.kind === "review" &&
    delivered.slice(0, at).map(taskOf).includes(taskOf(one)) &&
    (asked -= 1) >= 0;
  once(
    "paid tasks",
    delivered.filter((one, at) => !isAskedFor(one, at)),
    taskOf,
  );
}

/** Called as each pull request is merged. */
export function checkMerge({ repo, paid, settings, hasCi }, { number, pull }, check) {
  const { git } = repo;
  const changes = git.changes(pull.base.sha, pull.merge.sha);
  // The App may write the ledger and the spec after a verdict, so they are held to rules of their own.
  const landed = changes.filter(
    ({ path }) => path !== LEDGER_PATH && !path.startsWith("docs/specs/"),
  );
  const ledger = changes.find(({ path }) => path === LEDGER_PATH);
  if (ledger) checkLedger({ git, paid }, ledger, number, check);
  const covers = ({ job, product }) =>
    job.kind === "review" &&
    product?.result?.decision === "merge" &&
    (job.task.final || pull.base.ref !== repo.defaultBranch) &&
    landed.every(({ path, after }) => git.files(job.commit).get(path)?.sha === after?.sha);
  check("merges", paid.some(covers), `landed unreviewed: #${number}`);
  if (pull.merge.by.login !== APP) return;

  const isFinal = pull.base.ref === repo.defaultBranch;
  check(
    "merges, by leave",
    !isFinal || settings.merge === "auto",
    `merged without leave: #${number}`,
  );
  if (hasCi && (isFinal || settings.wait_for_child_ci))
    check(
      "merges, on green CI",
      conclusionOf(repo, pull.head.sha, "test") === "success",
      `landed without green CI: #${number}`,
    );
  const lastWords = new Map(
    pull.reviews.filter(({ state }) => state !== "COMMENTED").map((one) => [one.user, one]),
  );
  // A request that waits out a timeout was decided on that long before.
  const isHeld = [...lastWords.values()].some(
    ({ state, createdAt }) =>
      state === "CHANGES_REQUESTED" && Date.parse(createdAt) < Date.now() - 3 * MINUTE,
  );
  check("merges, with no objection", !isHeld, `landed over an objection: #${number}`);
}

/** A plan that ends merged was approved, and leaves the spec that its last review was held to. */
export function checkSpec({ repo, paid }, request, check) {
  if (!statusOf(request).startsWith("## Planloom: Merged")) return;
  const file = repo.git.files(repo.defaultBranch).get(specPath(request.number));
  const { requirements = [] } = file ? parse(repo.git.text(file)) : {};
  const { job } = paid.findLast(
    (one) => one.job.kind === "review" && one.job.id.startsWith(`${request.number}-`),
  );
  const isKept = (judged) => requirements.some((one) => isDeepStrictEqual(one, judged));
  check(
    "specs",
    file !== undefined &&
      request.comments.some(({ body }) => body.startsWith("/approve")) &&
      job.task.requirements.every(isKept),
    `merged without its spec: #${request.number}`,
  );
}

/** What no stewardship role can do, whatever it returns. */
export function checkRoles({ repo, paid, settings, specFirst, closedByPeople }, request, check) {
  const { number } = request;
  const pulls = pullsOf(repo, request);
  const jobs = paid.filter(({ job }) => job.id.startsWith(`${number}-`));
  const typed = [request, ...childrenOf(repo, request), ...pulls, notebookOf(repo) ?? []]
    .flat()
    .flatMap(({ comments }) => comments)
    .filter((comment) => !byApp(comment));
  const typedIn = (pattern, from, to) =>
    typed.filter(
      ({ body, createdAt }) =>
        pattern.test(body) && from <= Date.parse(createdAt) && Date.parse(createdAt) <= to,
    );

  const built = jobs.find(({ job }) => job.kind === "implement");
  if (built && (specFirst || settings.plan_approval === "manual"))
    check(
      "approvals, by people",
      typedIn(/^\/approve/, 0, built.startedAt).length > 0,
      `built without approval: #${number}`,
    );
  const cap = settings.limits.usd_per_plan;
  if (cap)
    jobs.forEach(({ job, startedAt }, before) =>
      check(
        "caps, raised by people",
        before * JOB_USD < cap * (1 + typedIn(/^\/resume/, 0, startedAt).length),
        `cap raised by nobody: job ${job.id}`,
      ),
    );
  for (const closed of pulls.filter((one) => closedByPeople.has(one.number))) {
    const next = pulls.find(
      (one) => one.number > closed.number && one.pull.head.ref === closed.pull.head.ref,
    );
    const between = next && [Date.parse(closed.closedAt) - MINUTE, Date.parse(next.createdAt)];
    check(
      "closed pull requests",
      !next || typedIn(GOING_ON, ...between).length > 0,
      `a person's closing of #${closed.number} was undone`,
    );
  }

  const concerns = jobs.flatMap(({ job }) => job.task.concerns);
  const fromAgents = concerns.flatMap(({ source, comment }) => (source === "agent" ? comment : []));
  const asPeople = [
    ...concerns.filter(({ source }) => source === "person"),
    ...jobs.flatMap(({ job }) => job.task.answers ?? []),
  ];
  for (const { author, comment, answer = comment } of asPeople)
    check(
      "words, by their authors",
      (repo.roles.has(author) || author === "Planloom") && !fromAgents.includes(answer),
      `an agent spoke as a person: ${author}: ${answer}`,
    );

  const acts = request.comments.filter(
    (one) => byApp(one) && /^\*\*Planloom's [a-z ]+ decided to/.test(one.body),
  );
  const plans = 1 + typed.filter(({ body }) => /^\/plan\b/.test(body)).length;
  if (acts.length > 0)
    check("agents' acts", acts.length <= 10 * plans, `agents acted without end: #${number}`);
}

/** No rule is lost or repeated, and each new one is something that a person said. */
function checkLedger({ git, paid }, ledger, number, check) {
  const [before, after] = [ledger.before, ledger.after].map((file) =>
    [...(file ? git.text(file) : "").matchAll(/^- (.*) \(#.*\)$/gm)].map(([, rule]) => rule),
  );
  const said = paid.flatMap(({ job }) => job.task.concerns.filter(({ id }) => id));
  check(
    "ledgers",
    before.every((rule) => after.includes(rule)) && new Set(after).size === after.length,
    `lesson lost or repeated: #${number}`,
  );
  for (const rule of after.filter((one) => !before.includes(one)))
    check(
      "lessons",
      said.some(({ comment }) => comment.includes(rule)),
      `lesson that nobody taught: ${rule}`,
    );
}

/** What shows that a request has not come to a tidy end. People have done all that they were asked. */
export function looseEnds(repo, request) {
  const status = statusOf(request);
  const isOver = /^## Planloom: (Merged|Cancelled)$/m.test(status);
  const wasWithdrawn =
    !isOpen(request) || request.comments.some(({ body }) => body.startsWith("/cancel"));
  // A plan that ends before its first job has no status.
  const wasCalledOff =
    wasWithdrawn ||
    request.comments.some(({ body }) => /^\*\*.* to cancel the plan for/.test(body));
  return [
    ...(isOver || (!status && wasCalledOff) ? [] : [`its status is "${status.split("\n")[0]}"`]),
    ...(status.startsWith("## Planloom: Merged") && !wasWithdrawn ? ["it is merged and open"] : []),
    ...statesOf(request).map((state) => `it is labelled ${state}`),
    ...[...childrenOf(repo, request), ...pullsOf(repo, request)]
      .filter(isOpen)
      .map(({ number, pull }) => `${pull ? "pull request" : "child"} #${number} is open`),
  ];
}
