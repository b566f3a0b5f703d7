import { expect, test } from "vitest";
import { planloom } from "../../support/cli.js";
import { folderWith } from "../../support/folders.js";

const config = (content, ...args) =>
  planloom(["config", ...args], { cwd: folderWith({ ".github/planloom.yml": content }) });

const BROKEN = "# Ours\r\ngates: npm test\r\nlimits:\r\n  children: many\r\n";

test("a missing file and an empty one both give the defaults", async () => {
  const [missing, empty] = await Promise.all([planloom(["config"]), config("")]);

  expect(missing).toMatchObject({ exitCode: 0, stderr: "", stdout: empty.stdout });
  expect(JSON.parse(empty.stdout)).toMatchObject({ engine: "claude", limits: { children: 50 } });
});

test("a file saved on Windows, with single strings for lists, is read as meant", async () => {
  const { exitCode, stdout } = await config("\uFEFFsetup: npm ci\r\ngate: |\r\n  a\r\n  b\r\n");

  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ setup: ["npm ci"], gate: ["a\nb"] });
});

test("every error is given with its line, and a slip with the word that was meant", async () => {
  const { exitCode, stdout, stderr } = await config(BROKEN);

  expect([exitCode, stdout]).toEqual([1, ""]);
  expect(stderr.split("\n")).toEqual([
    ".github/planloom.yml has errors:",
    "line 2: gates is not a setting. Did you mean gate?",
    expect.stringMatching(/^line 4: limits\.children: .*number/),
  ]);
});

test("with --json, the errors are JSON", async () => {
  const { exitCode, stdout } = await config(BROKEN, "--json");

  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout).errors.map(({ line }) => line)).toEqual([2, 4]);
});

test("a named file that is missing is wrong usage", async () => {
  expect(await planloom(["config", "absent.yml", "--json"])).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining("cannot read absent.yml"),
  });
});

test("a file is taken at its word, unless the organisation's is named too", async () => {
  const cwd = folderWith({ "own.yml": "limits: {parallel_jobs: 50}", "org.yml": "gate: make" });
  const [alone, layered] = await Promise.all([
    planloom(["config", "own.yml"], { cwd }),
    planloom(["config", "own.yml", "--organisation", "org.yml"], { cwd }),
  ]);

  expect(JSON.parse(alone.stdout).limits.parallel_jobs).toBe(50);
  expect(JSON.parse(layered.stdout)).toMatchObject({
    gate: ["make"],
    limits: { parallel_jobs: 10 },
  });
  expect(layered.stderr).toMatch(/^line 1: limits.parallel_jobs is lowered to 10/);
});
