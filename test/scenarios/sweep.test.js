import { expect, test } from "vitest";
import { scenario } from "../support/scenario.js";

test("a plan runs and takes a command with every webhook lost", async () => {
  const s = await scenario({ intervals: { sweepMs: 200, idleSweepMs: 200 } });
  s.playground.webhooks.carry = () => {};
  await s.writer.open();
  await s.until(() => s.state() === "ready");

  await s.writer.review(s.planPull().number, "COMMENT", "/pause");
  await s.until(() => s.state() === "paused");
  await s.writer.close(1);
  await s.until(() => s.planPull().state === "closed");
  expect(s.jobs()).toHaveLength(3);
});
