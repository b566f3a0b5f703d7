import { expect, test } from "vitest";
import { scenario } from "../support/scenario.js";

test("through the real Action, a summoned steward answers, and pauses a role", async () => {
  const s = await scenario({
    agent: {
      steward: ({ task }) => ({
        summary: `You asked: ${task.woken_by.join()}`,
        actions: [{ kind: "pause_role", rationale: "As asked.", args: { role: "triager" } }],
      }),
    },
  });
  const number = await s.writer.open({ labels: [] });
  await s.writer.comment(number, "/planloom steward Pause the triager.");
  const [asked] = s.repo.issues;
  await s.until(() => asked.comments.length > 1);
  await s.settled();

  expect(asked.comments[1].body).toMatch(/The steward answers:.*Pause the triager\./s);
  const notebook = s.repo.issues.find(({ pinned }) => pinned);
  expect(notebook.comments.map(({ body }) => body)).toEqual([
    expect.stringContaining("triager is paused in this repository"),
  ]);
});
