import { usage, type Usage } from "../../contracts/artifact.ts";
import type { Call } from "./call.ts";
import { costOf, priceOf, type Pricing } from "./prices.ts";
import type { Tokens } from "./provider.ts";
import type { Purse } from "./purse.ts";

/** What one run has spent. */
export class Account {
  readonly usage: Usage = usage.parse({});
  /** The models that were charged by tokens, for want of a price. */
  readonly unpriced = new Set<string>();
  readonly #pricing: Pricing;
  readonly #purse: Purse;
  readonly #usdLimit: number;

  constructor(pricing: Pricing, purse: Purse, usdLimit: number) {
    this.#pricing = pricing;
    this.#purse = purse;
    this.#usdLimit = usdLimit;
  }

  /** Returns false once the money is gone. */
  reserve(call: Call): Promise<boolean> {
    return this.#purse.reserve(call, costOf(call.model, call.most, this.#pricing), this.#usdLimit);
  }

  /** Ends a reservation. Without `tokens`, the provider did no work. */
  settle(call: Call, tokens?: Tokens): void {
    const usd = tokens ? costOf(call.model, tokens, this.#pricing) : 0;
    if (tokens) {
      this.usage.turns += 1;
      this.usage.input_tokens += tokens.input;
      this.usage.output_tokens += tokens.output;
      this.usage.cache_read_tokens += tokens.cacheRead;
      this.usage.cache_write_tokens += tokens.cacheWrite;
      this.usage.usd += usd;
      if (!priceOf(call.model, this.#pricing)) this.unpriced.add(call.model);
    }
    this.#purse.settle(call, usd);
  }
}
