import { EventEmitter, once } from "node:events";
import type { Call } from "./call.ts";

/** What all the agents of one job have spent, and what their open requests may yet cost. */
export class Purse {
  #spent = 0;
  readonly #open = new Map<Call, number>();
  readonly #events = new EventEmitter().setMaxListeners(0);

  get spent(): number {
    return this.#spent;
  }

  /**
   * Returns false once `limit` is spent. Requests run side by side only while the worst case of
   * them all fits, so the limit is passed by no more than one request's cost.
   */
  async reserve(call: Call, worst: number, limit: number): Promise<boolean> {
    while (this.#spent < limit) {
      const promised = this.#open.values().reduce((sum, usd) => sum + usd, this.#spent);
      if (this.#open.size === 0 || promised + worst <= limit) {
        this.#open.set(call, worst);
        return true;
      }
      await once(this.#events, "settled");
    }
    return false;
  }

  settle(call: Call, usd: number): void {
    this.pay(usd);
    this.#open.delete(call);
    this.#events.emit("settled");
  }

  pay(usd: number): void {
    this.#spent += usd;
  }
}
