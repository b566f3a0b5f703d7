import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { groups, median, printTable, repeat, sum, thousands } from "./figures.js";
import { bareEnvironment, scratchFolder } from "./inputs.js";
import { specsOf } from "./specs.js";

const BUILT = join(import.meta.dirname, "../../dist/planloom.js");
const RUNS = 3;

export async function benchSpec() {
  const file = join(scratchFolder(), "spec.yml");
  const rows = [];
  for (const spec of [specsOf(10)[0], ...specsOf(100)]) {
    writeFileSync(file, stringify(spec));
    const runs = await repeat(RUNS, () => check(file));
    const kinds = groups(runs[0].findings, ({ kind }) => kind);
    rows.push({
      Spec: spec.title,
      Requirements: spec.requirements.length,
      Outputs: Object.keys(spec.outputs).length,
      Findings: kinds.map(([kind, all]) => `${all.length} ${kind}`).join(", ") || "None",
      "Median (ms)": thousands(median(runs.map(({ ms }) => ms))),
      "Processor (ms)": thousands(median(runs.map(({ processorMs }) => processorMs))),
    });
  }
  printTable("`planloom spec`, from start to exit", rows);
}

/** The shell's `times` counts the solver's process too. */
async function check(file) {
  const command = [process.execPath, BUILT, "spec", file, "--json"];
  const { stdout, stderr, durationMs } = await execa(
    "sh",
    ["-c", '"$@"; times >&2', "sh", ...command],
    {
      extendEnv: false,
      env: bareEnvironment(),
    },
  );
  const seconds = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)].map(([, m, s]) => m * 60 + Number(s));
  return {
    findings: JSON.parse(stdout).findings,
    ms: durationMs,
    processorMs: sum(seconds) * 1000,
  };
}
