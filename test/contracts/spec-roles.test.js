import { expect, test } from "vitest";
import { parse } from "yaml";
import { specDrafter } from "../../contracts/roles/spec_drafter/contract.ts";
import { nextSpec } from "../../contracts/roles/spec_drafter/next-spec.ts";
import { specReviewer } from "../../contracts/roles/spec_reviewer/contract.ts";
import { diffSpecs, isConfinedTo } from "../../contracts/spec/diff.ts";
import { specFile } from "../../contracts/spec/file.ts";
import { specSchema } from "../../contracts/spec/spec.ts";
import { rejectionMessage, validate } from "../../contracts/validate.ts";
import { refunds, requirement } from "../support/agent.js";
import { planloom } from "../support/cli.js";
import { folderWith } from "../support/folders.js";

const gap = { kind: "gap", requirements: [], explanation: "Nothing speaks to it." };
const taskFor = (mode) =>
  specDrafter.task.parse({
    mode,
    spec: refunds,
    open_findings: [gap, { ...gap, kind: "unknown" }],
  });
const add = (path, value) => ({ op: "add", path, value });
const replace = (path, value) => ({ op: "replace", path, value });
const remove = (path) => ({ op: "remove", path });
const small = requirement("R3", "The system shall pay 0.", "amount == 0", "approved");

/** What a submission leads to, or the rejection. Either way the task's spec is left as it was. */
function submit(mode, sent) {
  const task = taskFor(mode);
  const validation = validate(specDrafter, JSON.stringify(sent), task);
  const outcome = validation.ok
    ? nextSpec(task, validation.result)
    : rejectionMessage(validation.findings);
  expect(task).toEqual(taskFor(mode));
  return outcome;
}

const patched = (...patch) => submit("scoped", { patch }).spec;

test("patches follow each other, and name an item by its index or its id", () => {
  const { spec } = submit("revise", {
    resolutions: {
      1: { patch: [remove("/requirements/0"), add("/requirements/-", small)] },
      2: { patch: [replace("/requirements/0/when", "true"), remove("/requirements/R3/when")] },
    },
  });
  expect(spec.requirements.map(({ id, when }) => [id, when])).toEqual([
    ["R2", "true"],
    ["R3", undefined],
  ]);
});

test("values arrive as they were sent, and a variable may have a name that Planloom uses", () => {
  const spec = patched(
    replace("/title", "[1]"),
    add("/glossary/branch", "42"),
    add("/inputs/priority", { type: "enum", values: ["1"] }),
    replace("/witnesses/W1/values", { priority: "1", approved: false }),
    replace("/inputs/amount/max", 0),
  );
  expect(spec).toMatchObject({
    title: "[1]",
    glossary: { branch: "42" },
    inputs: { amount: { max: 0 } },
    witnesses: [{ values: { priority: "1", approved: false } }],
  });
  expect(submit("amend", { spec }).spec).toEqual(spec);
  expect(specSchema.parse(parse(specFile(spec, { request: 7, version: 2 })))).toEqual(spec);
});

test.each([
  [
    remove("/requirements/R9"),
    "patch[1]: cannot remove /requirements/R9: /requirements/R9 does not",
  ],
  [add("/requirements/3", small), "/requirements/3 does not exist"],
  [replace("/requirements/-", small), "Only `add`"],
  [replace("/requirements/length", 0), "/requirements/length does not exist"],
  [add("/title/x", 1), "/title/x does not exist"],
  [add("title", "x"), "a path starts with /"],
  [add("/title", null), "needs a `value`"],
  [{ op: "test", path: "/title", value: "Refunds" }, 'the value there is "New"'],
  [{ op: "move", from: "/inputs", path: "/inputs/x" }, "nothing can go there"],
  [add("/__proto__/polluted", 1), "cannot name __proto__"],
  [add("/constructor/prototype/polluted", 1), "cannot name constructor"],
  [add("/toString/polluted", 1), "/toString does not exist"],
  [replace("/requirements/R2/when", "amout > 1"), "requirements[1].when of R2, at position 1"],
  [remove("/requirements/R2/then"), "requirements[1].then of R2"],
  [add("/version", 9), 'Unrecognized key: "version"'],
  [replace("/requirements/R2/id", "R7"), "renames R2 to R7"],
  [add("/glossary/long", "word ".repeat(10_000)), "a person can be shown 48000"],
])("a patch is rejected whole, with its place: %$", (step, said) => {
  expect(submit("scoped", { patch: [replace("/title", "New"), step] })).toContain(said);
  expect([{}.polluted, {}.toString.polluted]).toEqual([undefined, undefined]);
});

test("copies cannot grow a spec without end", () => {
  const copy = (_, at) => ({ op: "copy", from: "/inputs", path: `/inputs/x${at}` });
  expect(submit("scoped", { patch: Array.from({ length: 60 }, copy) })).toContain("too large");
});

const excuse = (finding) => ({ finding, suppress: "Meant." });

test.each([
  ["draft", { patch: [] }, "spec: is missing"],
  ["draft", { spec: refunds, spec_id: "s" }, "spec_id: Planloom sets this"],
  ["draft", { spec: { ...refunds, outputs: {} } }, "spec.requirements[0].then: of R1"],
  ["scoped", { spec: refunds }, "spec: is not for the mode scoped"],
  ["revise", { resolutions: [excuse(1)] }, "has none for finding 2"],
  ["revise", { resolutions: [1, 2, 3].map(excuse) }, "is 3, which is no open finding"],
  ["revise", { resolutions: [1, 2, 2].map(excuse) }, "repeats 2"],
  ["revise", { resolutions: [excuse(1), { finding: 2 }] }, "[1]: needs exactly one"],
  ["revise", { resolutions: [excuse(1), { ...excuse(2), patch: [] }] }, "[1]: needs exactly one"],
  ["revise", { resolutions: [excuse(1), { finding: 2, patch: [] }] }, "change nothing"],
])("a result must fit the mode %s: %$", (mode, sent, said) => {
  expect(submit(mode, sent)).toContain(said);
});

test.each([
  [[replace("/requirements/R1/then", "true")], ["R1"], true],
  [[add("/inputs/vip", { type: "bool" }), replace("/requirements/R1/when", "vip")], ["R1"], true],
  [[add("/witnesses/-", { id: "W2", expect: "allowed", values: {} })], [], true],
  [[replace("/inputs/tier/values", ["pro", "free"])], [], true],
  [[replace("/requirements/R2/verify", "prop_test")], ["R2"], false],
  [[replace("/inputs/amount/max", 9000)], ["R1", "R2"], false],
  [[replace("/glossary/refund", "A voucher")], ["R1", "R2"], false],
  [[add("/inputs/unused", { type: "bool" })], [], false],
  [[add("/requirements/-", small)], [], false],
  [[remove("/witnesses/W1")], [], false],
])(
  "a change reaches what rests on it, and may be wider than R1: %$",
  (patch, changed, confined) => {
    const [before, after] = [patched(), patched(...patch)];
    expect(diffSpecs(before, after).requirements.changed).toEqual(changed);
    expect(isConfinedTo(["R1"], before, after)).toBe(confined);
  },
);

test.each([
  [true, "intent_entailment", "R1", undefined],
  [false, "coherence", "R1", undefined],
  [false, "intent_entailment", "R1", "findings"],
  [true, "coherence", "R1", "coherent"],
  [false, "coherence", "R9", "findings[0].requirements[0]"],
])("a review with coherent: %s and a finding of %s in %s", (coherent, kind, id, field) => {
  const sent = { coherent, findings: [{ kind, requirements: [id], explanation: "Why." }] };
  const { findings } = validate(specReviewer, sent, specReviewer.task.parse({ spec: refunds }));
  expect(findings?.[0].field).toBe(field);
});

test("`planloom validate` takes both roles", async () => {
  const cwd = folderWith({
    task: JSON.stringify(taskFor("scoped")),
    patch: JSON.stringify({ patch: [remove("/requirements/R9")] }),
    review: '{"coherent": true}',
  });
  const [drafter, reviewer] = await Promise.all([
    planloom(["validate", "spec_drafter", "patch", "--task", "task"], { cwd }),
    planloom(["validate", "spec_reviewer", "review"], { cwd }),
  ]);
  expect([drafter.exitCode, reviewer.exitCode]).toEqual([1, 0]);
  expect(drafter.stderr).toContain("patch[0]: cannot remove /requirements/R9");
});
