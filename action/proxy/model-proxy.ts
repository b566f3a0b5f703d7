import { randomUUID } from "node:crypto";
import { once, setMaxListeners } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { MODEL_KEYS } from "../../contracts/job.ts";
import { JobStopped, ProviderDown } from "../job-stopped.ts";
import { Account } from "./account.ts";
import { readCall, Refusal, type Call } from "./call.ts";
import { Meter } from "./meter.ts";
import type { Pricing } from "./prices.ts";
import type { Provider } from "./provider.ts";
import { keyOf, type ProviderName, providers, requireKey } from "./providers.ts";
import type { Purse } from "./purse.ts";
import { describeError, send, type Upstream } from "./upstream.ts";

const PATIENCE_MS = 45_000;

/** How long an answer that is still on its way when the run ends has to report its usage. */
const GRACE_MS = 1500;

export interface ProxyOptions {
  environment: NodeJS.ProcessEnv;
  /** The one provider that the agent needs. Without it, each that has a key is open. */
  provider?: ProviderName;
  pricing: Pricing;
  purse: Purse;
  /** No request starts once the purse has paid this much. */
  usdLimit: number;
  patienceMs?: number;
}

/** Stands between one run of an agent and the providers, with the keys and the job's money. */
export class ModelProxy {
  readonly account: Account;
  /** Why the latest request failed, if that would explain a run with no result. */
  fault: JobStopped | undefined;
  readonly #dummy = `planloom-${randomUUID()}`;
  readonly #providers: Provider[];
  readonly #upstream: Upstream;
  readonly #stop = new AbortController();
  readonly #cut = new AbortController();
  readonly #exchanges = new Set<Promise<void>>();
  readonly #server = createServer((request, response) => {
    const exchange = this.#answer(request, response)
      .catch((error: unknown) => this.#fail(error, response))
      .finally(() => this.#exchanges.delete(exchange));
    this.#exchanges.add(exchange);
  });

  private constructor(options: ProxyOptions) {
    const { environment, provider, patienceMs = PATIENCE_MS } = options;
    this.account = new Account(options.pricing, options.purse, options.usdLimit);
    this.#providers = provider ? [providers[provider]] : Object.values(providers);
    this.#upstream = { environment, patienceMs, signal: this.#cut.signal };
    setMaxListeners(0, this.#cut.signal);
  }

  static async start(options: ProxyOptions): Promise<ModelProxy> {
    if (options.provider) requireKey(providers[options.provider], options.environment);
    const proxy = new ModelProxy(options);
    await once(proxy.#server.listen(0, "127.0.0.1"), "listening");
    return proxy;
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  /** Aborts, with a `JobStopped`, when the job can ask a model nothing more. */
  get stopped(): AbortSignal {
    return this.#stop.signal;
  }

  /** The agent's base URLs, and a dummy in place of each key in use. */
  get env(): NodeJS.ProcessEnv {
    const env: NodeJS.ProcessEnv = Object.fromEntries(MODEL_KEYS.map((name) => [name, undefined]));
    for (const provider of this.#providers) {
      env[provider.baseVariable] = `http://127.0.0.1:${this.port}${provider.basePath}`;
      const key = keyOf(provider, this.#upstream.environment);
      if (key) env[key.variable] = this.#dummy;
    }
    return env;
  }

  /** When this returns, the account is final. */
  async close(): Promise<void> {
    this.#server.close().closeAllConnections();
    const timer = setTimeout(() => this.#cut.abort(), GRACE_MS);
    await Promise.all(this.#exchanges);
    clearTimeout(timer);
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(request.url ?? "/", "http://proxy");
    const provider = this.#providers.find(({ endpoints }) => endpoints.test(url.pathname));
    if (!provider || request.method !== "POST")
      throw new Refusal(404, "Only requests to a model are forwarded.");
    const shown = provider.keys.map(({ header }) => request.headers[header]);
    if (![...shown, url.searchParams.get("key")].some((one) => one?.includes(this.#dummy)))
      throw new Refusal(401, "This is not the run's key.");

    const call = await readCall(provider, url, request);
    if (!(await this.account.reserve(call)))
      throw new JobStopped("spend-limit", "The job's money is spent.");
    await this.#relay(call, response);
  }

  async #relay(call: Call, response: ServerResponse): Promise<void> {
    const meter = new Meter(call);
    let billed = false;
    try {
      this.stopped.throwIfAborted();
      if (response.destroyed) return;
      const reply = await send(call, this.#upstream, (working) => (billed = working && !call.free));
      response.writeHead(reply.status, { "content-type": reply.contentType }).flushHeaders();
      // Read to the end even if the agent has hung up, because the end says what it cost.
      for await (const line of reply.lines) {
        if (reply.status < 300) meter.read(line);
        else this.#noteError(call, reply.status, line);
        response.write(line);
      }
      response.end();
    } catch (error) {
      meter.broken ||= response.headersSent && !this.#cut.signal.aborted;
      throw error;
    } finally {
      this.account.settle(call, billed ? meter.end() : undefined);
      // The agent tries such an answer again by itself.
      if (billed && meter.broken)
        this.fault = new ProviderDown(`${call.provider.name} broke off its answer.`);
      else if (billed) this.fault = undefined;
    }
  }

  /** An API that gave no answer at all would give a fresh conversation none either. */
  #noteError(call: Call, status: number, text: string): void {
    if (this.account.usage.turns > 0 || call.free) return;
    this.fault = new JobStopped(
      status === 403 ? "model-key" : "crash",
      describeError(call, status, text),
    );
    if (status === 403) this.#stop.abort(this.fault);
  }

  #fail(error: unknown, response: ServerResponse): void {
    if (error instanceof JobStopped) this.#stop.abort(error);
    if (response.headersSent || !(error instanceof JobStopped || error instanceof Refusal)) {
      response.destroy();
      return;
    }
    const code = error instanceof Refusal ? error.status : 403;
    const message = `Planloom's model proxy: ${error.message}`;
    // One shape that the clients of all three APIs can read.
    const body = { type: "error", error: { type: "invalid_request_error", code, message } };
    response.writeHead(code, { "content-type": "application/json" }).end(JSON.stringify(body));
  }
}
