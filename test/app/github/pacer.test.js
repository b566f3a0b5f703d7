import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Pacer } from "../../../app/github/pacer.ts";
import { latch } from "../../support/agent.js";

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

/** A pacer with a second between writes, and the list of what it sent when. */
function paced() {
  const pacer = new Pacer(1000);
  const sent = [];
  const send =
    (writes) =>
    (name, priority = "work") =>
      void pacer.run(priority, { api: "core", writes, content: false }, async () =>
        sent.push(`${name}@${Date.now()}`),
      );
  return { pacer, sent, write: send(true), read: send(false) };
}

test("writes go a gap apart, and reads pass them", async () => {
  const { sent, write, read } = paced();
  ["a", "b", "c"].forEach((name) => write(name));
  read("read", "cosmetic");
  await vi.runAllTimersAsync();

  expect(sent).toEqual(["a@0", "read@0", "b@1000", "c@2000"]);
});

test("waiting writes go by priority, then by age", async () => {
  const { sent, write } = paced();
  write("first", "cosmetic");
  write("label", "cosmetic");
  write("issue");
  write("dispatch", "urgent");
  write("land", "urgent");
  await vi.runAllTimersAsync();

  expect(sent).toEqual(["first@0", "dispatch@1000", "land@2000", "issue@3000", "label@4000"]);
});

test("a quiet spell earns no burst", async () => {
  const { sent, write } = paced();
  await vi.advanceTimersByTimeAsync(10_000);
  write("a");
  write("b");
  await vi.runAllTimersAsync();

  expect(sent).toEqual(["a@10000", "b@11000"]);
});

test("a hold stops reads too, and a shorter one does not lift it", async () => {
  const { pacer, sent, write, read } = paced();
  write("a");
  write("b");
  pacer.hold(60_000);
  pacer.hold(5000);
  read("read");
  await vi.runAllTimersAsync();

  expect(sent).toEqual(["a@0", "b@60000", "read@60000"]);
});

test("requests in flight are capped, and one that fails gives up its place", async () => {
  const pacer = new Pacer(0);
  const broken = latch();
  let started = 0;
  async function fail() {
    started += 1;
    await broken.opened;
    throw new Error("No answer.");
  }
  const all = Promise.allSettled(
    Array.from({ length: 150 }, () => pacer.run("work", { api: "core" }, fail)),
  );
  await vi.runAllTimersAsync();
  expect(started).toBe(20);

  broken.open();
  await all;
  expect(started).toBe(150);
});
