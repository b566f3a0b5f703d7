import { pino } from "pino";
import { assembleApp, GITHUB_INTERVALS } from "../../../app/cli/assemble-app.ts";
import { Store } from "./store.js";

const FOR_EVER = () => new Promise(() => {});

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
    const life = (this.#life = {});
    const { fetch, intervals, ...options } = this.#options;
    // A dead process does nothing more, not even fail.
    const step = (what) => {
      if (life === this.#life) this.onStep(what);
      return life === this.#life ? undefined : FOR_EVER();
    };
    const app = await assembleApp({
      ...options,
      db: this.store.connect(step),
      fetch: async (url, init) => {
        await step(`request ${url}`);
        return fetch(url, init).finally(() => step(`answer to ${url}`));
      },
      intervals: { ...GITHUB_INTERVALS, ...intervals },
      log: pino({ level: "error" }, { write: (line) => this.errors.push(line) }),
    });
    life.app = app;
  }

  kill() {
    const app = this.#life?.app;
    this.#life = undefined;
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
