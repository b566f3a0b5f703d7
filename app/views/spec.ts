import { diffSpecs, type Changes } from "../../contracts/spec/diff.ts";
import type { SpecFinding } from "../../contracts/spec/finding.ts";
import type { Requirement, Spec, Variable } from "../../contracts/spec/spec.ts";
import type { SuppressedFinding } from "../../contracts/spec/suppression.ts";
import { defuseSource } from "./defuse.ts";
import { blocks, bullets, inline, section, table } from "./markdown.ts";

/** Each list's share of what a comment has left beside the largest spec. */
const LIST_LIMIT = 4000;
const SENTENCE_LIMIT = 800;

const PROOFS = {
  review: "review",
  prop_test: "property test",
  benchmark: "benchmark",
  activation: "after the merge",
};

const FAULTS = {
  conflict: "Conflict",
  vacuous: "Never applies",
  redundant: "Redundant",
  gap: "Gap",
  witness: "Example fails",
  unknown: "Not decided",
  coherence: "Words and formula differ",
  intent_entailment: "Misses the request",
};

/** All of it, with nothing cut: the drafter's check refuses a spec that would not fit. */
export function specTables({
  title,
  requirements,
  inputs,
  outputs,
  glossary,
  witnesses,
}: Spec): string {
  const rules = requirements.map((one) => [
    whole(one.id),
    whole(one.statement),
    conditionOf(one),
    proofOf(one),
  ]);
  const variables = Object.entries({ input: inputs, output: outputs }).flatMap(([side, declared]) =>
    Object.entries(declared).map(([name, one]) => [formula(name), side, rangeOf(one)]),
  );
  const terms = Object.entries(glossary).map((cells) => cells.map(whole));
  const examples = witnesses.map(({ id, expect, values }) => [
    whole(id),
    Object.entries(values)
      .map(([name, value]) => formula(`${name} = ${String(value)}`))
      .join(", "),
    expect,
  ]);
  return blocks(
    section(
      `Requirements: ${whole(title)}`,
      table(["Id", "Statement", "Condition", "Verified by"], rules),
    ),
    section("Variables", table(["Name", "Kind", "Values"], variables)),
    section("Glossary", table(["Term", "Meaning"], terms)),
    section("Examples", table(["Id", "Case", "Must be"], examples)),
  );
}

/** Empty when there are none. */
export function specFindings(
  open: readonly SpecFinding[],
  suppressed: readonly SuppressedFinding[],
): string {
  const excused = suppressed.map(
    (one) => `${findingLine(one)}\nThe drafter's reason: ${inline(one.reason, SENTENCE_LIMIT)}`,
  );
  return blocks(
    section("Open findings", boundedList(open.map(findingLine))),
    section("Suppressed findings", boundedList(excused)),
  );
}

/** `version` is that of `before`. */
export function specChanges(before: Spec, after: Spec, version: number): string {
  const { title, requirements, variables, glossary, witnesses } = diffSpecs(before, after);
  const earlier = new Map(before.requirements.map((one) => [one.id, one]));
  const later = new Map(after.requirements.map((one) => [one.id, JSON.stringify(one)]));
  const details = [...requirements.removed, ...requirements.changed].flatMap((id) => {
    const was = earlier.get(id);
    if (!was) return [];
    return JSON.stringify(was) === later.get(id)
      ? `${whole(id)} reads as before, but a variable or term that it uses has changed.`
      : `${whole(id)} was: ${whole(was.statement)} (${conditionOf(was, " ")}; ${proofOf(was)})`;
  });
  const lines = [
    ...(title ? [`The title was: ${inline(before.title)}`] : []),
    ...changeLines("Requirements", requirements),
    ...changeLines("Variables", variables),
    ...changeLines("Terms", glossary),
    ...changeLines("Examples", witnesses),
    ...details,
  ];
  return blocks(section(`Changes since version ${version}`, boundedList(lines) || "None."));
}

function changeLines(subject: string, changes: Changes): string[] {
  return (["added", "removed", "changed"] as const)
    .filter((how) => changes[how].length > 0)
    .map((how) => `${subject} ${how}: ${inline(changes[how].join(", "), SENTENCE_LIMIT)}`);
}

function findingLine({ kind, requirements, explanation }: SpecFinding): string {
  const where = requirements.length > 0 ? ` (${inline(requirements.join(", "))})` : "";
  return `**${FAULTS[kind]}**${where}: ${inline(explanation, SENTENCE_LIMIT)}`;
}

/** Says how many it leaves out. */
function boundedList(lines: readonly string[]): string {
  let used = 0;
  const shown = lines.filter((line) => (used += line.length + 5) <= LIST_LIMIT);
  const left = lines.length - shown.length;
  return bullets(left > 0 ? [...shown, `_And ${left} more, for which there is no room._`] : shown);
}

function conditionOf({ when, then }: Requirement, separator = "<br>"): string {
  return when
    ? `when ${formula(when)}${separator}then ${formula(then)}`
    : `always ${formula(then)}`;
}

function proofOf({ verify, probe = {} }: Requirement): string {
  const probes = Object.entries(probe).map(([kind, target]) => `${kind} ${formula(target)}`);
  return [PROOFS[verify], ...probes].join(": ");
}

function rangeOf({ type, min, max, values }: Variable): string {
  if (values) return values.map(formula).join(", ");
  const bounds = [min !== undefined && `from ${min}`, max !== undefined && `up to ${max}`];
  return [type, ...bounds.filter(Boolean)].join(" ");
}

function whole(text: string): string {
  return inline(text, Infinity);
}

/** Code for a table's cell. Lines stay apart, since a comment in CEL or a shell ends with its line. */
function formula(source: string): string {
  return source
    .split(/[\r\n]+/)
    .filter((line) => line.trim() !== "")
    .map((line) => {
      const ticks = "`".repeat(
        Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)) + 1,
      );
      const edge = ticks.length > 1 ? " " : "";
      // The joiner keeps a backslash from undoing the pipe's escape.
      const escaped = defuseSource(line.trim())
        .replaceAll("\\|", "\\\u2060|")
        .replaceAll("|", "\\|");
      return [ticks, escaped, ticks].join(edge);
    })
    .join("<br>");
}
