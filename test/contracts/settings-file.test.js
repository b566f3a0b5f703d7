import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { settingsJsonSchema } from "../../contracts/settings-json-schema.ts";
import { parseSettings } from "../../contracts/settings-layers.ts";

test.each(["\n", "\r\n", "\r"])("lines may end in %j", (end) => {
  const source = ["# Ours", "gate: npm test", "limits:", "  children: 3", ""].join(end);

  expect(parseSettings(source).settings).toMatchObject({
    gate: ["npm test"],
    limits: { children: 3 },
  });
});

test.each([
  ["limits:\n\tchildren: 3\n\trefer_backs: 2\n", 2, "Use plain spaces here, not a tab."],
  ["```yaml\ngate: npm test\n```\n", 1, "the fence belongs to Markdown"],
  ["# Ours\nengine: codex.\n", 2, "Did you mean codex?"],
])("the first error in %j names its cause", (source, line, cause) => {
  expect(parseSettings(source).errors[0]).toEqual({
    file: "repository",
    line,
    message: expect.stringContaining(cause),
  });
});

test("no-break spaces from a web page are read as spaces", () => {
  expect(parseSettings("gate:\u00A0npm\u00A0test").settings.gate).toEqual(["npm test"]);
});

test("maps merge, lists replace, protections add up, and rules apply to the whole", () => {
  const text =
    "agent_command: run\ngate: [a, b]\nsetup: a\nprotected_paths: x\nroles: {planner: {model: m}}\nprices: {m: {input: 1, output: 2}}";
  const own =
    "engine: command\ngate: c\nsetup: []\nprotected_paths: y\nroles: {planner: {effort: low}}\nprices: {m: {input: 3}}";

  expect(parseSettings(own, { text }).settings).toMatchObject({
    agent_command: "run",
    gate: ["c"],
    setup: [],
    protected_paths: ["x", "y"],
    roles: { planner: { model: "m", effort: "low" } },
    prices: { m: { input: 3, output: 2 } },
  });
  expect(parseSettings("", { text: "engine: command" }).errors[0].message).toMatch(
    /^agent_command/,
  );
  expect(parseSettings("gate: a", { text: "\ngates: a" }).errors).toMatchObject([
    { file: "organisation", line: 2 },
  ]);
});

test("only the organisation, or a file that stands alone, raises a shared cap", () => {
  const own =
    "limits:\n  parallel_jobs: 30\n  usd_per_day: 900\n  minutes_per_day: 5\n  usd_per_job: 50";
  const { settings, warnings } = parseSettings(own, { text: "limits: {parallel_jobs: 40}" });

  expect(settings.limits).toMatchObject({
    parallel_jobs: 30,
    usd_per_day: 300,
    minutes_per_day: 5,
    usd_per_job: 50,
  });
  expect(warnings).toMatchObject([{ file: "repository", line: 3 }]);
  expect(parseSettings(own).settings.limits.usd_per_day).toBe(900);
});

test("a confidential file gives its numbers, switches and choices, and none of its words", () => {
  const text =
    "engine: codex\nhold_code: true\ngate: hush\nsandbox: {env: A=hush, ports: [5432]}\nroles: {planner: {model: hush}}\nprices: {hush: {input: 1, output: 1}}";
  const read = parseSettings("", { text, confidential: true });
  const broken = parseSettings("", { text: "hush: 1", confidential: true });

  expect(read.settings).toMatchObject({
    engine: "codex",
    hold_code: true,
    sandbox: { ports: [5432] },
  });
  expect(read.warnings.map(({ line }) => line)).toEqual([3, 4, 5, 6]);
  expect(broken.errors).toMatchObject([{ file: "organisation", line: 1 }]);
  expect(JSON.stringify([read, broken])).not.toContain("hush");
});

const fitsSchema = new Ajv().compile(settingsJsonSchema());

test.each([
  ["", true],
  ["gate: npm test\nsetup:\nlimits:\nsandbox: {ports: 5432, env: A=1}", true],
  ["gate: [true]\nprotected_paths: [2024]\nroles: {planner: {effort: low}, reviewer: }", true],
  ["gates: a", false],
  ["limits: {children: 0}", false],
  ["roles: {planer: {}}", false],
  ["sandbox: {hosts: 'https://example.com'}", false],
  ["prices: {m: {input: free}}", false],
])("the JSON Schema and the parser agree on %j", (source, valid) => {
  expect([fitsSchema(parse(source)), parseSettings(source).ok]).toEqual([valid, valid]);
});
