import { readFileSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { readCases } from "../../../app/cli/eval/cases.ts";
import { readCriteria } from "../../../app/flow/planning/criteria.ts";
import { folderWith } from "../../support/folders.js";

const NODE = {
  tests: [process.execPath, "--test"],
  script: [process.execPath, "--input-type=module", "--eval"],
};
const PYTHON = { tests: ["python3", "-m", "unittest"], script: ["python3", "-c"] };

/** Nothing if the command passes in a folder with these files, and otherwise its output. */
async function failure(files, [program, ...args]) {
  const { failed, all } = await execa(program, args, {
    cwd: folderWith(files),
    all: true,
    reject: false,
  });
  return failed ? all : undefined;
}

test.each(await readCases())("$name is what its answer says", async ({ name, change }) => {
  const source = new URL(`../../../app/cli/eval/cases/${name}.yml`, import.meta.url);
  const { defect, proof, files } = parse(readFileSync(source, "utf8"));
  const { before, after, body } = change;
  const { tests, script } = "package.json" in after ? NODE : PYTHON;

  expect(Object.values(files).join("")).not.toMatch(/^[^ +\n-]/m);
  expect(readCriteria(body).length).toBeGreaterThan(0);
  expect(JSON.stringify(change)).not.toMatch(new RegExp(`${name}|planted|defect|bug|todo`, "i"));
  expect(await failure(before, tests)).toBeUndefined();
  expect(await failure(after, tests)).toBeUndefined();

  const right = { ...after };
  if (defect) {
    expect(await failure(after, [...script, proof])).toContain("AssertionError");
    const [{ file, quote, fix }] = defect.places;
    right[file] = after[file].replace(quote, () => fix);
    expect(await failure(right, tests)).toBeUndefined();
  }
  expect(await failure(right, [...script, proof])).toBeUndefined();
});
