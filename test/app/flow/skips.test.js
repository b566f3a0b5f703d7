import { expect, test } from "vitest";
import { readRequest } from "../../../app/flow/planning/request.ts";
import { readSkips } from "../../../app/flow/planning/skips.ts";

test.each([
  "Skip: qa, docs",
  "Add it.\r\nskip : QA and Documentation.\r\nThanks",
  "**Skip:** `qa` / `docs`",
  "- **Skip**: qa docs (no UI)",
  "Skip phases: docs; qa",
  "Skip qa & docs",
  "Skip：qa，docs",
  "Skip: qa\nSkip: docs",
  "Skip:\r\n- qa\r\n- docs\r\n\r\nAdd it.",
  "### Skip\n\n- [x] QA\n- [ ] parity\n- [X] Docs\n\n### Notes",
  "### Skip phases\n\nqa, docs",
])("%j skips QA and the docs", (body) => {
  expect(readSkips(body)).toMatchObject({ phases: ["docs", "qa"], unknown: [] });
});

test.each([
  "```\nSkip: qa\n```",
  "    Skip: qa",
  "> Skip: qa",
  "> They wrote:\nSkip: qa",
  "`Skip: qa`",
  "<!--\nSkip: qa\n-->",
  "~~Skip: qa~~",
  "- [ ] Skip: qa",
  "Do not skip: qa",
  "Skip docs that are empty.",
  "Skip: rows that have no price",
  "Skip: N/A",
  "### Skip\n\n_No response_",
])("%j skips nothing", (body) => {
  expect(readSkips(body)).toMatchObject({ phases: [], unknown: [] });
});

test("names of two words are read, unknown ones reported, and the line is no criterion", () => {
  const body = "## Acceptance criteria\n- It works\nSkip: plan review, 2nd-opinion, dcos";
  expect(readSkips(body)).toMatchObject({
    phases: ["plan_review", "second_opinion"],
    unknown: ["dcos"],
  });
  expect(readRequest({ body }).criteria).toEqual(["It works"]);
});
