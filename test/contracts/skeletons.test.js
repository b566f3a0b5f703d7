import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { chooseLayout } from "../../app/flow/spec/layout.ts";
import { Project } from "../../app/flow/upkeep/toolchains/project.ts";
import { helperPath, testPath } from "../../contracts/spec/skeletons/layout.ts";
import { writeSkeleton } from "../../contracts/spec/skeletons/skeleton.ts";
import { specSchema } from "../../contracts/spec/spec.ts";
import { specsOf } from "../bench/specs.js";

const ODD = 'p"ro\\ */ é😀\n';

const spec = specSchema.parse(
  parse(`
title: Refunds
inputs:
  amount: { type: int, min: -100000, max: 100000 }
  type: { type: enum, values: [free, ${JSON.stringify(ODD)}] }
  self: { type: bool }
  rate: { type: real, min: 0, max: 1 }
  count: { type: int }
outputs:
  approved: { type: bool }
  fee: { type: int, min: -20000, max: 20000 }
  class: { type: enum, values: [low, high] }
  cost: { type: real }
requirements:
  - id: R1
    statement: ${JSON.stringify(`Ends no string: ${ODD} """ \`\${x}\` {y} %d \u2028`)}
    when: type == "free" && !self
    then: 'approved == (amount <= 5000 || (amount == 7777 && count * 3 + amount == 10000))'
  - id: R2
    statement: Rounds toward zero.
    then: 'fee == (self ? amount / 7 : -(amount % 1000)) && cost == amount * 0.1 + rate && cost - rate - amount * 0.1 == 0'
  - id: R3
    statement: Has an output in its condition.
    when: class == "high"
    then: rate > 0.25 || type in [${JSON.stringify(ODD)}]
  - { id: R4, statement: Keeps its bounds., then: fee >= -30000 }
`),
);

/** Each helper is right, but for the fault that the variable FAULT names. */
const FAULTS = {
  below: /broken: input.*amount\W+5000\b/,
  above: /broken: input.*amount\W+5001\b/,
  lucky: /broken: input.*amount\W+7777\b.*count\W+741\b/,
  floor: /broken: input.*amount\W+-\d+/,
  rate: /broken: input.*rate\W+0\.25\b/,
  never: /condition never held/,
  bounds: /fee is not as the spec declares it/,
};

const JAVASCRIPT = `function run({ amount, count, self, rate }) {
  const is = (fault) => process.env.FAULT === fault;
  return {
    approved: amount <= 5000 - is("below") + is("above") || (amount === 7777 && count === 741 && !is("lucky")),
    fee: is("bounds") ? 20001 : self ? (is("floor") ? Math.floor : Math.trunc)(amount / 7) : -(amount % 1000),
    class: !is("never") && (is("rate") ? rate >= 0.25 : rate > 0.25) ? "high" : "low",
    cost: amount / 10 + rate,
  };
}`;

const PYTHON = `import math, os
def run(input):
    amount, rate, fault = input["amount"], input["rate"], os.environ["FAULT"]
    share = amount // 7 if fault == "floor" else int(amount / 7)
    return {
        "approved": amount <= 5000 - (fault == "below") + (fault == "above") or (amount, input["count"]) == (7777, 741) and fault != "lucky",
        "fee": 20001 if fault == "bounds" else share if input["self"] else -int(math.fmod(amount, 1000)),
        "class": "high" if fault != "never" and (rate >= 0.25 if fault == "rate" else rate > 0.25) else "low",
        "cost": amount / 10 + rate,
    }
`;

const only = (id, fields) =>
  ({ R1: ["approved"], R2: ["fee", "cost"], R3: ["class"], R4: ["fee"] })[id]
    .map((name) => `${name}: ${fields[name]}`)
    .join(", ");

const GO = (name, id) => `package spectest_test
import "os"
func ${name}_run(in ${name}_input) ${name}_output {
	n := map[string]int64{os.Getenv("FAULT"): 1}
	fee, class := -(in.amount % 1000), "low"
	if in.self { fee = in.amount / 7 }
	if in.self && in.amount%7 < 0 { fee -= n["floor"] }
	if n["bounds"] == 1 { fee = 20001 }
	if n["never"] == 0 && (in.rate > 0.25 || in.rate == 0.25 && n["rate"] == 1) { class = "high" }
	_, _ = class, in.type_
	return ${name}_output{${only(id, {
    approved: `in.amount <= 5000-n["below"]+n["above"] || in.amount == 7777 && in.count == 741 && n["lucky"] == 0`,
    fee: "fee",
    class: "class",
    cost: "float64(in.amount)/10 + in.rate",
  })}}
}
`;

const RUST = (_name, id) => `pub fn run(i: super::Input) -> super::Output {
    let is = |fault: &str| std::env::var("FAULT").unwrap() == fault;
    super::Output { ${only(id, {
      approved: `i.amount <= 5000 - is("below") as i64 + is("above") as i64 || (i.amount == 7777 && i.count == 741 && !is("lucky"))`,
      fee: `if is("bounds") { 20001 } else if !i.self_ { -(i.amount % 1000) } else if is("floor") { i.amount.div_euclid(7) } else { i.amount / 7 }`,
      class: `if !is("never") && (i.rate > 0.25 || i.rate == 0.25 && is("rate")) { "high" } else { "low" }.into()`,
      cost: "i.amount as f64 / 10.0 + i.rate",
    })} }
}
`;

const manifest = (fields) => ({ "package.json": JSON.stringify(fields) });
const bin = (name) => resolve("node_modules/.bin", name);

const PROJECTS = {
  "TypeScript under Vitest": {
    files: { ...manifest({ scripts: { test: "vitest run" } }), "tsconfig.json": "{}" },
    helper: () => `export ${JAVASCRIPT}`,
    command: [bin("vitest"), "run", "--no-isolate", "--maxWorkers=1", "--no-cache"],
    faults: ["above"],
    checks: (paths) => [
      [bin("oxfmt"), "--check", ...paths],
      [bin("oxlint"), "--deny-warnings", ...paths],
      [bin("tsc"), "--noEmit"],
    ],
  },
  "CommonJS under Node": {
    files: manifest({ scripts: { test: "node --test" } }),
    helper: () => `exports.run = ${JAVASCRIPT}`,
    command: ["node", "--test"],
  },
  Python: {
    files: { "requirements.txt": "" },
    helper: () => PYTHON,
    command: ["python3", "-m", "unittest"],
  },
  "Python under pytest": {
    files: { "pytest.ini": "[pytest]\ntestpaths = checks\n" },
    helper: () => PYTHON,
    command: ["pytest", "--tb=short"],
    faults: ["below"],
  },
  Go: {
    files: { "go.mod": "module shop\n\ngo 1.16\n" },
    helper: GO,
    command: ["go", "test", "-count=1", "./..."],
    checks: (paths) => [["sh", "-c", `! gofmt -d ${paths.join(" ")} 2>&1 | grep .`]],
  },
  Rust: {
    files: {
      "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "",
    },
    helper: RUST,
    command: ["cargo", "test", "--offline", "--no-fail-fast", "--tests"],
  },
};

const layoutOf = (files, settings) =>
  chooseLayout(new Project(Object.keys(files), files), { gate: [], ...settings });

describe.each(Object.entries(PROJECTS))("%s", async (_title, project) => {
  const { files, helper, command, checks, faults = Object.keys(FAULTS) } = project;
  const probe = await execa(command[0], [command[0] === "go" ? "version" : "--version"], {
    reject: false,
  });

  test.skipIf(probe.failed)(
    "the usual test command passes right code, and names the input on which wrong code fails",
    async () => {
      const cwd = mkdtempSync(join(tmpdir(), "planloom-skeleton-"));
      onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
      const layout = layoutOf(files);
      const written = { ...files };
      const paths = spec.requirements.map((requirement) => {
        const name = `spec_1_${requirement.id.toLowerCase()}`;
        written[testPath(layout, name)] = writeSkeleton(spec, requirement, layout, name);
        written[helperPath(layout, name)] =
          `${layout.runner === "vitest" ? "// @ts-nocheck\n" : ""}${helper(name, requirement.id)}`;
        return testPath(layout, name);
      });
      for (const [path, text] of Object.entries(written)) {
        mkdirSync(dirname(join(cwd, path)), { recursive: true });
        writeFileSync(join(cwd, path), text);
      }
      if (layout.runner === "vitest")
        symlinkSync(resolve("node_modules"), join(cwd, "node_modules"));
      const run = ([file, ...args], FAULT = "") =>
        execa(file, args, { cwd, env: { FAULT, NO_COLOR: "1" }, all: true, reject: false });

      for (const one of [command, ...(checks?.(paths) ?? [])]) {
        const { failed, all } = await run(one);
        expect(failed ? `${one}: ${all}` : "passed").toBe("passed");
      }
      for (const fault of faults)
        expect(await run(command, fault)).toMatchObject({
          failed: true,
          all: expect.stringMatching(FAULTS[fault]),
        });
    },
    180_000,
  );
});

test("a condition that no input is found for gets no test, until an example shows one", () => {
  const requirement = parse(`{ id: R9, statement: Rare., then: approved,
    when: amount * 7 + count * 11 == 9970 && amount * 13 - count * 5 == 11650 }`);
  const write = (witnesses) =>
    writeSkeleton({ ...spec, witnesses }, requirement, { runner: "python", folder: "." }, "r9");

  expect(write([])).toBeUndefined();
  expect(write([{ values: { amount: 1000, count: 270 } }])).toContain("[1000, 270,");
});

test("a test visits the boundaries of other requirements too", () => {
  const text = writeSkeleton(spec, spec.requirements[3], { runner: "python", folder: "." }, "r4");
  // `amount` is the first input.
  for (const amount of [5000, 5001, 7777]) expect(text).toContain(`[0, ${amount}]`);
});

test("a test stays short in a spec with many inputs", () => {
  const wide = specSchema.parse(specsOf(100).find(({ title }) => title === "Chained switches"));
  const text = writeSkeleton(wide, wide.requirements[1], { runner: "python", folder: "." }, "r2");
  expect(text.length).toBeLessThan(15_000);
});

test.each([
  [
    "src/x.spec.ts",
    {
      ...manifest({ devDependencies: { vitest: "4" } }),
      "vite.config.ts": `test: { exclude: ["e2e/**/*.test.ts"], include: ["src/**/*.spec.ts"] }`,
    },
  ],
  [
    "src/x.spec.ts",
    {
      ...manifest({
        scripts: { test: "jest" },
        jest: { rootDir: "src", testRegex: ".*\\.spec\\.ts$", transform: { ts: "ts-jest" } },
      }),
      "tsconfig.json": "",
    },
  ],
  ["test/unit/x.test.mjs", manifest({ scripts: { test: "node --test test/unit/*.test.mjs" } })],
  ["tests/test_x.py", { "pyproject.toml": "[project]", tests: "" }],
  ["core/tests/x.rs", { "Cargo.toml": '[workspace]\nmembers = ["crates/*", "core"]' }],
  [
    "test/x.test.js",
    { "go.mod": "", ...manifest({ scripts: { test: "mocha" } }) },
    { gate: ["npm test"] },
  ],
  ["api/x_test.go", { "Cargo.toml": "" }, { spec_tests: { runner: "go", folder: "api" } }],
  ["benchmarks/x", { "pom.xml": "" }],
])("a project's files and settings put a test at %s", (path, files, settings = {}) => {
  expect(testPath(layoutOf(files, settings), "x")).toBe(path);
});
