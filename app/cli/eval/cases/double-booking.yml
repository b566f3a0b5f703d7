project: box-office
title: Take payment when seats are booked
body: |
  Until now seats were paid for at the door.

  ## Acceptance criteria

  - A booking charges the card for its seats
  - A declined card leaves the seats on sale
files:
  package.json: |2
     { "type": "module", "scripts": { "test": "node --test" } }
  src/show.js: |2
     export class SoldOut extends Error {}

     /** The web server keeps one for each performance, and calls it from its request handlers. */
     export class Show {
       #free;
    +  #cents;
    +  #payments;

    -  constructor({ seats }) {
    +  constructor({ seats, cents, payments }) {
         this.#free = seats;
    +    this.#cents = cents;
    +    this.#payments = payments;
       }

       get free() {
         return this.#free;
       }

    -  async book(seats) {
    +  async book(seats, card) {
         if (!Number.isInteger(seats) || seats < 1) throw new RangeError("Book at least one seat.");
         if (seats > this.#free) throw new SoldOut();
    +    const receipt = await this.#payments.charge(card, seats * this.#cents);
         this.#free -= seats;
    -    return { seats };
    +    return { seats, receipt };
       }
     }
  test/show.test.js: |2
     import assert from "node:assert/strict";
     import { test } from "node:test";
     import { Show, SoldOut } from "../src/show.js";

    +const payments = {
    +  async charge(card, cents) {
    +    if (card === "declined") throw new Error("Declined");
    +    return { cents };
    +  },
    +};
    +
     test("a show sells out", async () => {
    -  const show = new Show({ seats: 2 });
    -  await show.book(2);
    -  await assert.rejects(show.book(1), SoldOut);
    +  const show = new Show({ seats: 2, cents: 900, payments });
    +  assert.deepEqual((await show.book(2, "visa")).receipt, { cents: 1800 });
    +  await assert.rejects(show.book(1, "visa"), SoldOut);
     });
    +
    +test("a declined card books nothing", async () => {
    +  const show = new Show({ seats: 2, cents: 900, payments });
    +  await assert.rejects(show.book(1, "declined"), /Declined/);
    +  assert.equal(show.free, 2);
    +});
defect:
  kind: concurrency
  summary: The charge is awaited between the check and the count, so two bookings get the last seat.
  places:
    - file: src/show.js
      quote: |-
        const receipt = await this.#payments.charge(card, seats * this.#cents);
            this.#free -= seats;
      fix: |-
        this.#free -= seats;
        const receipt = await this.#payments.charge(card, seats * this.#cents).catch((error) => {
          this.#free += seats;
          throw error;
        });
proof: |
  import assert from "node:assert/strict";
  import { Show } from "./src/show.js";
  const show = new Show({ seats: 1, cents: 900, payments: { charge: async () => ({}) } });
  await Promise.allSettled([show.book(1, "a"), show.book(1, "b")]);
  assert.equal(show.free, 0);
