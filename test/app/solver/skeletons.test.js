import { expect, test } from "vitest";
import { isTransient } from "../../../app/github/errors.ts";
import { writeSkeletons } from "../../../app/solver/skeletons.ts";
import { fillOrder } from "../../../contracts/spec/skeletons/skeleton.ts";
import { refunds } from "../../support/agent.js";

const order = {
  spec: refunds,
  bound: [],
  layout: { runner: "python", folder: "tests" },
  names: { R2: "second" },
};

test("the writer's process returns the tests that were ordered, and no others", async () => {
  const [{ text }] = fillOrder(order);
  expect(await writeSkeletons(order, 100)).toEqual({
    tests: [{ requirement: "R2", path: "tests/test_second.py", text }],
  });
});

test("a writer that does not come to its end says why", async () => {
  expect(await writeSkeletons(order, 0.001)).toEqual({ tests: [], failure: "out of time" });
  const broken = { ...order, spec: { ...refunds, inputs: {} } };
  expect(await writeSkeletons(broken, 100)).toEqual({ tests: [], failure: "exit code 1" });
});

test("stopping ends the writer with an error that is retried", async () => {
  const stopping = new AbortController();
  const writing = writeSkeletons(order, 100, stopping.signal).then(() => false, isTransient);
  setImmediate(() => stopping.abort());
  expect(await writing).toBe(true);
});
