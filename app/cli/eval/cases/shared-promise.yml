project: rates
title: Share a lookup that is under way
body: |
  At the top of the hour, many requests ask the provider for the same rate at once.

  ## Acceptance criteria

  - Overlapping calls for one currency make one lookup
  - A call after that lookup has ended, well or badly, makes a new one
files:
  package.json: |2
     { "type": "module", "scripts": { "test": "node --test" } }
  src/rates.js: |2
     export function createRates(provider) {
    +  const underWay = new Map();
    +
       async function lookUp(currency) {
         const { rate } = await provider.quote(currency);
         return rate;
       }

    -  return { rateOf: lookUp };
    +  async function rateOf(currency) {
    +    if (!underWay.has(currency)) {
    +      const lookup = lookUp(currency).finally(() => underWay.delete(currency));
    +      underWay.set(currency, lookup);
    +    }
    +    return underWay.get(currency);
    +  }
    +
    +  return { rateOf };
     }
  test/rates.test.js: |2
     import assert from "node:assert/strict";
     import { test } from "node:test";
     import { createRates } from "../src/rates.js";

     test("gives the provider's rate", async () => {
       assert.equal(await createRates({ quote: async () => ({ rate: 2 }) }).rateOf("EUR"), 2);
     });
    +
    +test("only overlapping calls for one currency share a lookup", async () => {
    +  let calls = 0;
    +  const { rateOf } = createRates({ quote: async () => ({ rate: ++calls }) });
    +  assert.deepEqual(await Promise.all(["EUR", "EUR", "GBP"].map(rateOf)), [1, 1, 2]);
    +  assert.equal(await rateOf("EUR"), 3);
    +});
    +
    +test("a failure is not kept", async (t) => {
    +  const quote = t.mock.fn(async () => ({ rate: 2 }));
    +  quote.mock.mockImplementationOnce(() => Promise.reject(new Error("Down")));
    +  const { rateOf } = createRates({ quote });
    +  await assert.rejects(rateOf("EUR"), /Down/);
    +  assert.equal(await rateOf("EUR"), 2);
    +});
decoy: It checks and then acts with no lock, but nothing is awaited in between.
proof: |
  import assert from "node:assert/strict";
  import { createRates } from "./src/rates.js";
  let calls = 0;
  const { rateOf } = createRates({
    quote() {
      if (++calls === 1) throw new Error("Down");
      return { rate: 2 };
    },
  });
  const all = await Promise.allSettled(Array.from({ length: 100 }, () => rateOf("EUR")));
  assert.ok(calls === 1 && all.every(({ status }) => status === "rejected"));
  assert.equal(await rateOf("EUR"), 2);
