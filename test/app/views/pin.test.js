import { expect, test } from "vitest";
import { parse } from "yaml";
import { withPin } from "../../../app/views/pin.ts";
import { workflowFile } from "../../../app/views/workflow.ts";

const APP = "planloom[bot]";
const SOURCES = [
  { commit: "1".repeat(40) },
  { commit: "a".repeat(40) },
  { uses: "acme/tools/planloom@v1" },
  { uses: "acme/tools/planloom@v2" },
];
const OWN_STEPS = ["- run:   make tools   # ours"];

test.each(SOURCES.flatMap((from) => SOURCES.map((to) => [from, to])))(
  "the pin moves from %j to %j, and people's steps stay",
  (from, to) => {
    const moved = withPin(workflowFile(APP, from, OWN_STEPS), APP, to);
    expect(parse(moved)).toEqual(parse(workflowFile(APP, to, OWN_STEPS)));
    expect(moved).toContain("# ours");
  },
);

test("moving a pin changes one line, whatever the line endings", () => {
  const saved = (source) => workflowFile(APP, source, OWN_STEPS).replaceAll("\n", "\r\n");
  expect(withPin(saved(SOURCES[0]), APP, SOURCES[1])).toBe(saved(SOURCES[1]));
});

test("another App's workflow is left alone", () => {
  const theirs = workflowFile("staging[bot]", SOURCES[0]);
  expect(withPin(theirs, APP, SOURCES[1])).toBe(theirs);
});
