import { expect, test } from "vitest";
import { scenario } from "../support/scenario.js";

test("through the real Action, a bad row is told of and then dropped, and a twin is not filed", async () => {
  const s = await scenario({
    settings: { stewardship: { triage: false, steward: false }, phases: { dedupe: true } },
    agent: {
      planner: () => ({ nonsense: true }),
      dedupe: ({ task }) => ({
        duplicates: task.title === "Do it again" ? [{ issue: 1, overlap: "The same." }] : [],
      }),
      recognizer({ task }) {
        const real = task.events.map(({ id }) => id);
        const filing = (title, evidence) => ({
          kind: "file_issue",
          rationale: "Three plans failed.",
          evidence,
          args: { title, text: "The planner sends nonsense." },
        });
        return {
          actions: [
            filing("Invented", ["x", "y"]),
            filing("Do it again", real),
            filing("Mend the planner", real),
          ],
          findings: [{ pattern: "Nonsense", times: 3 }],
        };
      },
    },
  });
  for (const title of ["One", "Two", "Three"]) await s.request({ title });
  const proposals = () => s.repo.issues.filter(({ body }) => body.includes("planloom:pattern-"));
  await s.until(() => proposals().length > 0);
  await s.settled();

  expect(proposals().map(({ title }) => title)).toEqual(["Mend the planner"]);
  expect(s.runs("recognizer").map(({ rejection }) => /findings\[0\]/.test(rejection))).toEqual([
    false,
    true,
    true,
  ]);
  expect(s.repo.issues.find(({ pinned }) => pinned).body).toContain("Nonsense");
});
