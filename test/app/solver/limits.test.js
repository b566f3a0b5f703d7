import { readFileSync } from "node:fs";
import { getPriority } from "node:os";
import { expect, test, vi } from "vitest";
import { isTransient } from "../../../app/github/errors.ts";
import { solveSpec } from "../../../app/solver/index.ts";
import { readSpecFile } from "../../../contracts/spec/read-file.ts";

/** Fourteen guests in thirteen seats: no search proves that quickly. R1 is plainly vacuous. */
const guests = Array.from({ length: 14 }, (_, at) => `g${at}`);
const apart = guests.flatMap((one, at) => guests.slice(0, at).map((other) => `${one} != ${other}`));
const { spec: hard } = readSpecFile(`
title: Seating
outputs: { ${guests.map((name) => `${name}: { type: int, min: 1, max: 13 }`).join(", ")} }
requirements:
  - { id: R1, statement: Never., when: g0 > 13, then: g1 == 1 }
  - { id: R2, statement: Nobody shares a seat., then: ${apart.join(" && ")} }
`);

function solvers() {
  return readFileSync(`/proc/self/task/${process.pid}/children`, "utf8")
    .split(" ")
    .filter((pid) => pid && readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("solver.js"))
    .map(Number);
}

async function runningSolver() {
  await vi.waitFor(() => expect(solvers()).toHaveLength(1), 10_000);
  return solvers()[0];
}

const unknown = (words) => ({ kind: "unknown", explanation: expect.stringContaining(words) });

/** At its low priority, the solver gets a tenth of a core while other tests run. */
const PATIENT = { timeout: 600_000 };

test("a question that is too hard is unknown", PATIENT, async () => {
  expect(await solveSpec(hard, { seconds: 600 })).toMatchObject([
    { kind: "vacuous" },
    { ...unknown("whether R2 can always be met"), requirements: ["R2"] },
  ]);
});

test("running out of time is unknown, and keeps what was found", PATIENT, async () => {
  const witnesses = guests.map((id) => ({ id, expect: "forbidden", values: { [id]: 1 } }));
  let findings = [];
  // Each of the witnesses takes longer than it takes to reach the first finding.
  for (let seconds = 3; findings.length < 2; seconds *= 2) {
    findings = await solveSpec({ ...hard, witnesses }, { seconds });
    expect(findings).toContainEqual(
      expect.objectContaining(unknown(`took more than ${seconds} seconds`)),
    );
  }
  expect(findings[0]).toMatchObject({ kind: "vacuous", requirements: ["R1"] });
});

test("running out of memory is unknown", async () => {
  expect((await solveSpec(hard, { megabytes: 2 })).at(-1)).toMatchObject(
    unknown("needed more than 2 MB"),
  );
});

test("the process has no variables and a low priority, and its death is unknown", async () => {
  const findings = solveSpec(hard);
  const pid = await runningSolver();
  const variables = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0");
  expect(variables.filter((one) => one && !one.startsWith("NODE_CHANNEL_"))).toEqual([]);
  expect(getPriority(pid)).toBeGreaterThanOrEqual(10);
  process.kill(pid, "SIGKILL");
  expect((await findings).at(-1)).toMatchObject(unknown("crashed (SIGKILL)"));
});

test("checks take turns, and stopping ends them all with an error that is retried", async () => {
  const stopping = new AbortController();
  const checks = [1, 2, 3].map(() =>
    solveSpec(hard, { signal: stopping.signal }).then(() => false, isTransient),
  );
  await runningSolver();
  stopping.abort();
  expect(await Promise.all(checks)).toEqual([true, true, true]);
  expect(solvers()).toEqual([]);
});
