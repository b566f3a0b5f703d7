import { diffSpecs, type Changes } from "../../contracts/spec/diff.ts";
import type { SpecFinding } from "../../contracts/spec/finding.ts";
import { shownSize, SPEC_SIZE_LIMIT } from "../../contracts/spec/size.ts";
import type { Requirement, Spec, Variable } from "../../contracts/spec/spec.ts";
import type { SuppressedFinding } from "../../contracts/spec/suppression.ts";
import { defuseSource } from "./defuse.ts";
import { blocks, bullets, inline, section, table } from "./markdown.ts";

/** Each list's share of what a comment has left beside the largest spec. */
const LIST_LIMIT = 4000;
const SENTENCE_LIMIT = 800;

/** A bullet, or the borders of a row. */
const MARKUP = 12;

const REQUIREMENT_COLUMNS = ["Id", "Statement", "Condition", "Verified by"];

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
      table(REQUIREMENT_COLUMNS, requirements.map(requirementRow)),
    ),
    section("Variables", table(["Name", "Kind", "Values"], variables)),
    section("Glossary", table(["Term", "Meaning"], terms)),
    section("Examples", table(["Id", "Case", "Must be"], examples)),
  );
}

/** Empty when there are none. They get the room that `beside`, shown in the same comment, leaves. */
export function specFindings(
  open: readonly SpecFinding[],
  suppressed: readonly SuppressedFinding[],
  beside?: Spec,
): string {
  const room = LIST_LIMIT + (beside ? Math.max(0, SPEC_SIZE_LIMIT - shownSize(beside)) / 2 : 0);
  const excused = suppressed.map(
    (one) => `${findingLine(one)}\nThe drafter's reason: ${inline(one.reason, SENTENCE_LIMIT)}`,
  );
  return blocks(
    section("Open findings", within(room, open.map(findingLine), bullets)),
    section("Suppressed findings", within(room, excused, bullets)),
  );
}

/** `version` is that of `before`. */
export function specChanges(before: Spec, after: Spec, version: number): string {
  const { title, requirements, variables, glossary, witnesses } = diffSpecs(before, after);
  const current = new Set(after.requirements.map((one) => JSON.stringify(one)));
  const replaced = before.requirements.filter((one) => !current.has(JSON.stringify(one)));
  const indirect = requirements.changed.filter((id) => replaced.every((one) => one.id !== id));
  const lines = [
    ...(title ? [`The title was: ${inline(before.title)}`] : []),
    ...changeLines("Requirements", requirements),
    ...(indirect.length > 0
      ? [`Changed only through a variable or a term: ${inline(indirect.join(", "))}`]
      : []),
    ...changeLines("Variables", variables),
    ...changeLines("Terms", glossary),
    ...changeLines("Examples", witnesses),
  ];
  const former = within(LIST_LIMIT / 2, replaced.map(requirementRow), (rows) =>
    table(REQUIREMENT_COLUMNS, rows),
  );
  return blocks(
    section(`Changes since version ${version}`, within(LIST_LIMIT / 2, lines, bullets) || "None."),
    former && `In version ${version}, these read:\n\n${former}`,
  );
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

/** Renders the items that fit, and says how many do not. */
function within<Item extends string | string[]>(
  room: number,
  items: readonly Item[],
  render: (shown: Item[]) => string,
): string {
  let used = 0;
  const shown = items.filter((item) => (used += String(item).length + MARKUP) <= room);
  const left = items.length - shown.length;
  return blocks(render(shown), left > 0 && `_And ${left} more, for which there is no room._`);
}

function requirementRow(one: Requirement): string[] {
  const then = formula(one.then);
  const condition = one.when ? `when ${formula(one.when)}<br>then ${then}` : `always ${then}`;
  return [whole(one.id), whole(one.statement), condition, proofOf(one)];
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
