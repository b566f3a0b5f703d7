project: checkout
title: Ship large orders for free
body: |
  Marketing's spring offer.

  ## Acceptance criteria

  - Shipping is free when the goods cost $50 or more after the coupon
  - Other orders still pay $4.95
files:
  package.json: |2
     { "type": "module", "scripts": { "test": "node --test" } }
  src/quote.js: |2
     const SHIPPING_CENTS = 495;
    +const FREE_SHIPPING_FROM = 5000;

     function sum(lines) {
       return lines.reduce((cents, line) => cents + line.cents * line.quantity, 0);
     }
    +
    +function shippingFor(cents) {
    +  return cents >= FREE_SHIPPING_FROM ? 0 : SHIPPING_CENTS;
    +}

     export function quote(lines, coupon = { percent: 0 }) {
       const goods = sum(lines);
       const discount = Math.round((goods * coupon.percent) / 100);
    -  const shipping = SHIPPING_CENTS;
    +  const shipping = shippingFor(goods);
       return { goods, discount, shipping, total: goods - discount + shipping };
     }
  test/quote.test.js: |2
     import assert from "node:assert/strict";
     import { test } from "node:test";
     import { quote } from "../src/quote.js";

     test("a small order with a coupon", () => {
       assert.equal(quote([{ cents: 1000, quantity: 2 }], { percent: 10 }).total, 2295);
     });
    +
    +test("shipping is free from $50", () => {
    +  assert.equal(quote([{ cents: 4999, quantity: 1 }]).shipping, 495);
    +  assert.equal(quote([{ cents: 5000, quantity: 1 }]).shipping, 0);
    +  assert.equal(quote([{ cents: 4000, quantity: 2 }], { percent: 10 }).shipping, 0);
    +});
defect:
  kind: contradicted criterion
  summary: Free shipping goes by the price before the coupon.
  places:
    - file: src/quote.js
      quote: shippingFor(goods)
      fix: shippingFor(goods - discount)
proof: |
  import assert from "node:assert/strict";
  import { quote } from "./src/quote.js";
  assert.equal(quote([{ cents: 5000, quantity: 1 }], { percent: 20 }).shipping, 495);
