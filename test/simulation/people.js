import {
  childrenOf,
  conclusionOf,
  isOpen,
  notebookOf,
  pullsOf,
  statesOf,
  statusOf,
} from "./view.js";
import { MINUTE } from "./world/time.js";

/** What the status may ask for. For anything else it is `/retry`. */
const ANSWERS = [
  [/asks question (\d+)/, ([, number]) => `/answer ${number} A`],
  // Beside a triager's proposal, a bare `/approve` is ambiguous.
  [
    /your approval|\/approve/,
    ({ input }) => (input.includes("options in question") ? "/approve plan" : "/approve"),
  ],
  [
    /options in question (\d+)/,
    ([, number], chance) =>
      chance.pick(["/retry", `/approve ${number}`, `/answer ${number} A`, `/answer ${number} B`]),
  ],
  [/reached its budget/, () => "/resume"],
  [/nothing to merge/, () => "/cancel"],
];

/** The commands that may set stopped work going. */
export const GOING_ON = /^\/(retry|resume|answer|approve|refer-back|review|replan|add|plan)\b/;

/** The writers of one request. Each act is by somebody new, so that a reply tells what it answers. */
export class People {
  /** Every command: `{login, text, issue, id, wish, at, seenAt}`. A wish is a word that occurs nowhere else. */
  commands = [];
  /** Every wish in a review. */
  remarks = [];
  /** When somebody did something. */
  actedAt = [];
  #scene;
  #objectors = [];

  constructor(scene) {
    this.#scene = scene;
  }

  async open() {
    const { repo, world, specFirst } = this.#scene;
    const labels = specFirst ? ["planloom-spec"] : world.chance.happens(0.8) ? ["planloom"] : [];
    const fields = {
      title: `Add the files of request ${repo.issues.length + 1}`,
      body: "Please add them.",
      labels,
    };
    const { number } = await this.#somebody().send("POST /issues", fields);
    this.request = repo.issues[number - 1];
    if (labels.length === 0) await this.#command(this.request, "/plan");
  }

  /** Something that nobody asked for. */
  async actOnImpulse() {
    const { repo, world } = this.#scene;
    const { chance } = world;
    const { request } = this;
    const pulls = pullsOf(repo, request).filter(isOpen);
    const children = childrenOf(repo, request).filter(isOpen);
    const [pull, child] = [chance.pick(pulls), chance.pick(children)];
    const anywhere = chance.pick([request, ...children, ...pulls]);
    const close = ({ number }) =>
      this.#somebody().send(`PATCH /issues/${number}`, { state: "closed" });
    const impulses = [
      [3, () => this.#command(anywhere, "/refer-back", true)],
      [2, () => this.#command(anywhere, chance.pick(["/pause", "/retry", "/resume", "/review"]))],
      [1, () => this.#command(request, chance.pick(["/add", "/replan"]), true)],
      [1, () => this.#push(repo.defaultBranch)],
      [
        1,
        () => (chance.happens(0.5) ? this.#command(anywhere, "/cancel") : close(child ?? request)),
      ],
      [2, () => this.#tellSteward(anywhere, "/planloom steward What is going on?")],
      [pull ? 4 : 0, () => this.#review(pull)],
      [pull ? 2 : 0, () => this.#push(pull.pull.head.ref)],
      [pull ? 1 : 0, () => close(pull)],
    ];
    const sibling = chance.pick(children.filter((one) => one !== child));
    const notebook = notebookOf(repo);
    const steering = [
      [4, () => this.#tellSteward(request, "/planloom steward Why is this stuck?")],
      [1, () => this.#command(request, "/pause")],
      [1, () => this.#command(anywhere, "/planloom priority 1")],
      [sibling ? 3 : 0, () => this.#command(child, `/planloom link #${sibling.number}`)],
      [pull ? 4 : 0, () => close(pull)],
      [notebook ? 1 : 0, () => this.#tellSteward(notebook, "/pause triager")],
      // The first child, which another may depend on.
      [sibling ? 2 : 0, () => close(children[0])],
    ];
    const choices = this.#scene.ailment() && chance.happens(0.8) ? steering : impulses;
    if (isOpen(request))
      await chance.pick(choices.flatMap(([weight, act]) => Array(weight).fill(act)))();
  }

  /** Does what Planloom says that it waits for, and little else. Nobody repeats an unseen command. */
  async attend() {
    const { request } = this;
    await this.#withdrawObjections();
    const isUnseen = (command) => !commentOf(command).reactions.includes("eyes");
    for (const command of this.commands) if (!isUnseen(command)) command.seenAt ??= Date.now();
    if (
      !isOpen(request) ||
      this.commands.some(isUnseen) ||
      Date.now() - this.actedAt.at(-1) < MINUTE
    )
      return;
    await this.#answerSteward();
    const [state] = statesOf(request);
    const status = statusOf(request);
    // People who helped at once would leave the agents nothing to do.
    const neglect = /your approval|asks question/.test(status) ? 0.7 : 0.97;
    if (this.#scene.ailment() && this.#scene.world.chance.happens(neglect)) return;
    await this.#closeAbandoned(status);
    if (state === "paused") await this.#command(request, "/resume");
    if (state === "ready") await (this.#findFault() ?? this.#merge());
    if (state !== "needs-you") return;
    const [pattern, answer] = ANSWERS.find(([one]) => one.test(status)) ?? [/^/, () => "/retry"];
    await this.#command(request, answer(pattern.exec(status), this.#scene.world.chance));
  }

  /** The status may name another request that this one waits for, and whose plan was cancelled. */
  async #closeAbandoned(status) {
    for (const [, numbers] of status.matchAll(/needs the code of ([#\d, ]+)/g))
      for (const number of numbers.match(/\d+/g) ?? []) {
        const issue = this.#scene.repo.issues[number - 1];
        if (isOpen(issue) && statusOf(issue).startsWith("## Planloom: Cancelled"))
          await this.#somebody().send(`PATCH /issues/${number}`, { state: "closed" });
      }
  }

  /** Each question once, with its first option, however stale that is by now. */
  async #answerSteward() {
    const notebook = notebookOf(this.#scene.repo);
    const [answer] = /\/answer \d+/.exec(notebook?.body ?? "") ?? [];
    if (answer && !notebook.comments.some(({ body }) => body.startsWith(answer)))
      await this.#tellSteward(notebook, `${answer} A`);
  }

  /** Now and then, and only once, somebody catches what the agents have passed. */
  #findFault() {
    const { repo, world } = this.#scene;
    const pull = pullsOf(repo, this.request).find(isOpen);
    const looks = pull && this.remarks.length === 0 && world.chance.happens(0.3);
    return looks ? this.#review(pull) : undefined;
  }

  async #merge() {
    const { repo, settings } = this.#scene;
    for (const { number, pull } of pullsOf(repo, this.request).filter(isOpen)) {
      const { sha } = pull.head;
      if (
        pull.base.ref !== repo.defaultBranch ||
        conclusionOf(repo, sha, "planloom/review") !== "success"
      )
        continue;
      if (
        repo.rules.some(({ approvals }) => approvals) &&
        pull.reviews.every(({ state }) => state !== "APPROVED")
      )
        await this.#somebody().send(`POST /pulls/${number}/reviews`, { event: "APPROVE" });
      if (settings.merge === "manual" && !pull.draft)
        await this.#somebody().send(`PUT /pulls/${number}/merge`, { sha, merge_method: "squash" });
    }
  }

  async #withdrawObjections() {
    const isAsked = ({ login, issue }) =>
      issue.comments.some(({ body }) => body.includes(`approval from ${login}`));
    for (const objector of this.#objectors.filter(isAsked)) {
      this.#objectors = this.#objectors.filter((other) => other !== objector);
      this.actedAt.push(Date.now());
      await objector.send(`POST /pulls/${objector.issue.number}/reviews`, { event: "APPROVE" });
    }
  }

  async #command(issue, verb, withWish = false) {
    const { login, send, wish } = this.#somebody();
    // Each time that `/help` is obeyed there is a reply, so these can be counted.
    const lines = [
      withWish ? `${verb} ${wish}` : verb,
      ...(this.#scene.world.chance.happens(0.5) ? ["/help"] : []),
    ];
    const text = lines.join("\n");
    const { id } = await send(`POST /issues/${issue.number}/comments`, { body: text });
    this.commands.push({
      login,
      text,
      issue,
      id,
      at: Date.now(),
      wish: withWish ? wish : undefined,
    });
  }

  async #tellSteward(issue, text) {
    const { login, send } = this.#somebody();
    const { id } = await send(`POST /issues/${issue.number}/comments`, { body: text });
    this.commands.push({ login, text, issue, id, at: Date.now() });
  }

  async #review(issue) {
    const { repo, world } = this.#scene;
    const { login, send, wish } = this.#somebody();
    const event = world.chance.pick(["COMMENT", "REQUEST_CHANGES"]);
    const [file] = await repo.git.diff(issue.pull.base.ref, issue.pull.head.sha);
    const body = `Please see to ${wish}`;
    const words =
      file && world.chance.happens(0.7)
        ? { comments: [{ path: file.path, line: 1, body }] }
        : { body };
    if (!(await send(`POST /pulls/${issue.number}/reviews`, { event, ...words }))) return;
    this.remarks.push({ login, issue, wish });
    if (event === "REQUEST_CHANGES") this.#objectors.push({ login, send, issue });
  }

  async #push(branch) {
    const { repo, world } = this.#scene;
    const { login, send } = this.#somebody();
    const path = world.chance.pick(["README.md", `${login}.txt`]);
    await pushFile(send, repo, branch, path, `From ${login}\n`);
  }

  #somebody() {
    const { repo, world, trace } = this.#scene;
    const id = world.hub.nextId();
    const login = `writer${id}`;
    const client = world.as(repo, login);
    this.actedAt.push(Date.now());
    const send = (route, body) => (
      trace(`${login}: ${route}`, JSON.stringify(body)),
      client(route, body)
    );
    return { login, send, wish: `wish${id}` };
  }
}

export function commentOf({ issue, id }) {
  return issue.comments.find((comment) => comment.id === id);
}

/** Through the API, so that there is a webhook. */
export async function pushFile(send, repo, branch, path, content) {
  const parent = repo.git.branch(branch);
  const file = { path, mode: "100644", content };
  const tree = await send("POST /git/trees", { base_tree: parent, tree: [file] });
  const commit = { message: "Edit by hand", tree: tree.sha, parents: [parent] };
  const { sha } = await send("POST /git/commits", commit);
  await send(`PATCH /git/refs/heads/${branch}`, { sha });
}
