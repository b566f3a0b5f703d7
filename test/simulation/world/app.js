import { pino } from "pino";
import { assembleApp, GITHUB_INTERVALS } from "../../../app/cli/assemble-app.ts";
import { Store } from "./store.js";

/** A dead App fails where it might hang, since all Octokits of a process share a request for a token. */
const DEAD = new Error("The process is dead.");

/** The real App as a process that can be killed, and started again on the same database. */
export class AppProcess {
  /** What it has logged as errors. */
  errors = [];
  store = new Store();
  /** Called between any two of its steps. It may call `kill`. */
  onStep = () => {};
  #options;
  #life;

  constructor(options) {
    this.#options = options;
  }

  get isUp() {
    return this.#life?.app !== undefined;
  }

  async start() {
    // A `begin` that was on its way at the kill may have followed the rollback there.
    this.store.rollBack();
    const life = (this.#life = { requests: new Set() });
    const { fetch, intervals, ...options } = this.#options;
    const survives = (step) => {
      if (life === this.#life) this.onStep(step);
      return life === this.#life;
    };
    const app = await assembleApp({
      ...options,
      db: this.store.connect((sql) => survives(sql) || Promise.reject(DEAD)),
      fetch: (/** @type {string} */ url, init) =>
        new Promise((resolve, reject) => {
          life.requests.add(reject);
          if (!survives(`request ${url}`)) return reject(DEAD);
          fetch(url, init)
            .finally(() => survives(`answer to ${url}`) && life.requests.delete(reject))
            .then(resolve, reject);
        }),
      intervals: { ...GITHUB_INTERVALS, ...intervals },
      log: pino(
        { level: "error" },
        { write: (line) => life === this.#life && this.errors.push(line) },
      ),
    }).catch((error) => (life === this.#life ? Promise.reject(error) : undefined));
    if (life === this.#life) life.app = app;
    else void app?.stop();
  }

  kill() {
    const { app, requests = [] } = this.#life ?? {};
    this.#life = undefined;
    for (const reject of requests) reject(DEAD);
    this.store.rollBack();
    // Only to end its timers: it can reach neither the store nor GitHub.
    void app?.stop();
  }

  /** Resolves with the status of its answer, or 0 if it is down. */
  async receive(event) {
    if (!this.isUp) return 0;
    return this.#life.app.receive(event).then(
      () => 200,
      () => 500,
    );
  }
}
