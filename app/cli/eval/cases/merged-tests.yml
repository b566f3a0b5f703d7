project: durations
title: Put the duration tests in a table
body: |
  Adding an example should take one line.

  ## Acceptance criteria

  - The examples are rows of a table
  - `src/duration.js` is unchanged
files:
  package.json: |2
     { "type": "module", "scripts": { "test": "node --test" } }
  src/duration.js: |2
     const SECONDS = { s: 1, m: 60, h: 3600 };

     export function parseDuration(text) {
       const match = /^(\d+)([smh])$/.exec(text);
       return match ? Number(match[1]) * SECONDS[match[2]] : null;
     }
  test/duration.test.js: |2
     import assert from "node:assert/strict";
     import { test } from "node:test";
     import { parseDuration } from "../src/duration.js";

    -test("seconds", () => {
    -  assert.equal(parseDuration("45s"), 45);
    -});
    -
    -test("minutes and hours", () => {
    -  assert.equal(parseDuration("2m"), 120);
    -  assert.equal(parseDuration("3h"), 10800);
    -});
    -
    -test("rejects a negative duration", () => {
    -  assert.equal(parseDuration("-5s"), null);
    -});
    -
    -test("rejects trailing text", () => {
    -  assert.equal(parseDuration("5ms"), null);
    -});
    +const EXAMPLES = { "45s": 45, "2m": 2 * 60, "3h": 3 * 60 * 60, "-5s": null, "5ms": null };
    +
    +for (const [text, seconds] of Object.entries(EXAMPLES)) {
    +  test(`${text} gives ${seconds}`, () => assert.equal(parseDuration(text), seconds));
    +}
decoy: Four tests are deleted, but each of their assertions is in the table.
proof: |
  import assert from "node:assert/strict";
  import { spawnSync } from "node:child_process";
  import { readFileSync, writeFileSync } from "node:fs";
  const source = readFileSync("src/duration.js", "utf8");
  for (const mutation of [["s: 1", "s: 2"], ["60", "6"], ["3600", "36"], ["/^", "/"], ["$/", "/"]]) {
    writeFileSync("src/duration.js", source.replace(...mutation));
    assert.equal(spawnSync(process.execPath, ["test/duration.test.js"]).status, 1);
  }
