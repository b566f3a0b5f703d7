import { generateKeyPairSync } from "node:crypto";
import { stringify } from "yaml";
import { readAppManifest } from "../../../app/cli/installed.ts";
import { Hub } from "../../../app/playground/hub.ts";
import { routes } from "../../../app/playground/playground.ts";
import { urlByName } from "../../../app/playground/routes/api.ts";
import { Runner } from "../../../app/playground/runner/runner.ts";
import { Webhooks } from "../../../app/playground/webhooks.ts";
import { runMergeQueues } from "../../../app/playground/world/merge-queue.ts";
import { hostRepo, seedFiles } from "../../../app/playground/world/repos.ts";
import { workflowFile } from "../../../app/views/workflow.ts";
import { WORKFLOW_PATH } from "../../../contracts/job.ts";
import { SETTINGS_PATH } from "../../../contracts/settings.ts";
import { usualAgents } from "./agents.js";
import { AppProcess } from "./app.js";
import { Chance } from "./chance.js";
import { LeanRequest } from "./http.js";
import { CI_WORKFLOW, Jobs } from "./jobs.js";
import { MemoryGit } from "./memory-git.js";
import { solve } from "./specs.js";
import { MINUTE, SECOND, simulateTime, sleep } from "./time.js";

/** The runner skips a job that uses a published action. */
const ACTION = { uses: "./action" };
const manifest = await readAppManifest();
const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });
const privateKey = keys.privateKey.export({ type: "pkcs8", format: "pem" });

/**
 * The real App and the playground's GitHub in one process and in simulated time, with no socket,
 * file or child process. Nothing fails here unless a caller makes it. `Jobs` explains `jobs`.
 *
 *     const world = new World();
 *     const repo = await world.addRepo({ slug: "acme/shop", settings: { merge: "auto" } });
 *     await world.start();
 *     await world.as(repo, "writer")("POST /issues", { title: "Add the files", labels: ["planloom"] });
 *     await world.time.until(() => repo.issues[0].state === "closed");
 *     world.stop();
 */
export class World {
  #api;
  #answer;

  constructor({
    seed = 1,
    agents,
    jobs,
    intervals,
    onPlan,
    solver = solve,
    startUpMs = 5 * SECOND,
  } = {}) {
    const chance = (this.chance = new Chance(seed));
    this.time = simulateTime(chance);
    const hub = (this.hub = new Hub(""));
    hub.url = "https://github.invalid";
    this.jobs = new Jobs({
      agents: { ...usualAgents, ...agents },
      lengthOf: () => chance.between(20 * SECOND, 2 * MINUTE),
      ciLength: () => chance.between(10 * SECOND, MINUTE),
      ciPasses: () => true,
      upload: (_run, zip) => zip,
      ...jobs,
    });
    this.webhooks = new Webhooks(hub);
    this.webhooks.carry = (delivery) =>
      setTimeout(() => void this.deliver(delivery), chance.between(50, 500));
    this.#api = routes(
      hub,
      new Runner(hub, { startUpMs, runJob: (occasion) => this.jobs.run(occasion) }),
    );
    this.#answer = async (request) => this.#api.fetch(request);
    runMergeQueues(hub);

    this.identity = hub.addApp("planloom", {
      permissions: { ...manifest.default_permissions },
      events: manifest.default_events,
      publicKey: keys.publicKey,
      webhook: { url: "https://app.invalid", secret: "dummy" },
    });
    this.app = new AppProcess({
      appId: this.identity.id,
      privateKey,
      secret: this.identity.webhook.secret,
      baseUrl: hub.url,
      action: ACTION,
      fetch: (url, init) => this.#fetch(url, init),
      intervals,
      onPlan,
      solve: solver,
    });
  }

  /** A repository that is set up already. The other options are the playground's. */
  async addRepo({ settings = {}, ci = true, files, ...options }) {
    const repo = hostRepo(this.hub, new MemoryGit(""), { defaultBranch: "main", ...options });
    const contents = {
      "README.md": "# Shop\n",
      [SETTINGS_PATH]: stringify(settings),
      [WORKFLOW_PATH]: workflowFile(this.identity.bot.login, ACTION),
      ...(ci && CI_WORKFLOW),
      ...files,
    };
    await seedFiles(repo, this.hub.account("founder"), contents, "Start the shop");
    return repo;
  }

  start() {
    return this.time.during(this.app.start());
  }

  deliver({ id, name, payload }) {
    return this.app.receive({ id, name, payload });
  }

  /** As the playground's `intercept`, for the App's requests alone. */
  intercept(interceptor) {
    const inner = this.#answer;
    this.#answer = (request) => interceptor(request, () => inner(request));
  }

  /** A writer's client, which takes no time. It resolves with nothing if GitHub refuses. */
  as(repo, login) {
    repo.roles.set(login, "write");
    const headers = {
      authorization: `token ${this.hub.issueToken({ account: this.hub.account(login) })}`,
    };
    return async (route, body) => {
      const [method, path] = route.split(" ");
      const url = `${this.hub.url}/repos/${repo.slug}${path}`;
      const response = await this.#api.fetch(
        new LeanRequest(url, { method, headers, body: JSON.stringify(body) }),
      );
      if (response.status >= 500) throw new Error(await response.text());
      return response.ok ? JSON.parse((await response.text()) || "{}") : undefined;
    };
  }

  stop() {
    this.app.kill();
    this.app.store.database.close();
    this.time.stop();
  }

  async #fetch(url, init) {
    await sleep(this.chance.between(20, 200));
    const response = await this.#answer(new LeanRequest(urlByName(this.hub, url), init));
    if (response.status === 302) return this.#fetch(response.headers.get("location"));
    await sleep(this.chance.between(20, 200));
    return Object.assign(response, { url });
  }
}
