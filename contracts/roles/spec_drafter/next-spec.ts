import { when, type Finding } from "../../role.ts";
import { checkSpec } from "../../spec/checks.ts";
import { diffSpecs, isUnchanged } from "../../spec/diff.ts";
import { patchSpec, type Patched } from "../../spec/patch.ts";
import { shownSize, SPEC_SIZE_LIMIT } from "../../spec/size.ts";
import type { Spec } from "../../spec/spec.ts";
import type { SuppressedFinding } from "../../spec/suppression.ts";
import type { DrafterResult, DrafterTask } from "./contract.ts";

const ANSWERS = { draft: "spec", amend: "spec", revise: "resolutions", scoped: "patch" } as const;
const FIELDS = [...new Set(Object.values(ANSWERS))];

type Given = Pick<DrafterTask, "mode" | "spec" | "open_findings">;
type Resolutions = NonNullable<DrafterResult["resolutions"]>;

/** `suppressed` holds only what this result suppresses. */
export type NextSpec =
  | { ok: true; spec: Spec; suppressed: SuppressedFinding[] }
  | { ok: false; findings: Finding[] };

/** The spec that a result leads to, or every reason why the current one stands. */
export function nextSpec(task: Given, result: DrafterResult): NextSpec {
  const field = ANSWERS[task.mode];
  const misshapen = FIELDS.flatMap((name) =>
    name === field
      ? when(!result[name], name, `is missing. The mode is ${task.mode}.`)
      : when(!!result[name], name, `is not for the mode ${task.mode}. Send \`${field}\` alone.`),
  );
  if (misshapen.length > 0) return { ok: false, findings: misshapen };

  const next = build(task, result);
  if (!next.ok) return next;
  const findings = [...checkSize(field, next.spec), ...checkIdsKept(field, task.spec, next.spec)];
  if (findings.length > 0) return { ok: false, findings };
  const suppressed = (result.resolutions ?? []).flatMap(({ finding, suppress: reason }) => {
    const found = task.open_findings[finding - 1];
    return found && reason ? [{ ...found, reason }] : [];
  });
  return { ...next, suppressed };
}

/** What can be checked with no task. */
export function checkAlone(result: DrafterResult): Finding[] {
  const { spec, resolutions = [] } = result;
  const sent = FIELDS.filter((name) => result[name]);
  return [
    ...when(sent.length !== 1, "", "needs exactly one of spec, resolutions and patch."),
    ...(spec ? [...checkWhole(spec), ...checkSize("spec", spec)] : []),
    ...checkResolutions(resolutions),
  ];
}

function build(task: Given, { spec, patch, resolutions = [] }: DrafterResult): Patched {
  if (spec) return unless(checkWhole(spec), spec);
  if (!task.spec)
    return { ok: false, findings: [{ field: "", problem: "The task has no spec to patch." }] };
  if (patch) return patchSpec(task.spec, [["patch", patch]], "patch");
  return revise(task.spec, task.open_findings.length, resolutions);
}

function revise(current: Spec, open: number, resolutions: Resolutions): Patched {
  const numbers = resolutions.map(({ finding }) => finding);
  const missing = Array.from({ length: open }, (_, at) => at + 1).filter(
    (number) => !numbers.includes(number),
  );
  const findings = [
    ...checkResolutions(resolutions),
    ...numbers.flatMap((number, at) =>
      when(number > open, `resolutions[${at}].finding`, `is ${number}, which is no open finding.`),
    ),
    ...when(missing.length > 0, "resolutions", `has none for finding ${missing.join(", ")}.`),
  ];
  if (findings.length > 0) return { ok: false, findings };

  const patches = resolutions.map(
    ({ patch = [] }, at) => [`resolutions[${at}].patch`, patch] as const,
  );
  const next = patchSpec(current, patches, "resolutions");
  if (!next.ok) return next;
  const isIdle =
    resolutions.some(({ patch }) => patch) && isUnchanged(diffSpecs(current, next.spec));
  return unless(
    when(isIdle, "resolutions", "has patches that change nothing. Fix or suppress each finding."),
    next.spec,
  );
}

function unless(findings: Finding[], spec: Spec): Patched {
  return findings.length > 0 ? { ok: false, findings } : { ok: true, spec };
}

function checkWhole(spec: Spec): Finding[] {
  return checkSpec(spec).map(({ field, problem }) => ({ field: `spec.${field}`, problem }));
}

function checkResolutions(resolutions: Resolutions): Finding[] {
  return resolutions.flatMap(({ finding, patch, suppress }, at) => [
    ...when(!patch === !suppress, `resolutions[${at}]`, "needs exactly one of patch and suppress."),
    ...when(
      resolutions.findIndex((one) => one.finding === finding) < at,
      `resolutions[${at}].finding`,
      `repeats ${finding}.`,
    ),
  ]);
}

function checkSize(field: string, spec: Spec): Finding[] {
  const size = shownSize(spec);
  return when(
    size > SPEC_SIZE_LIMIT,
    field,
    `makes a spec of about ${size} characters, and a person can be shown ${SPEC_SIZE_LIMIT}. Shorten it, or ask whether the request can be split.`,
  );
}

/** Children, tests and verdicts cite requirements by id. */
function checkIdsKept(field: string, before: Spec | undefined, after: Spec): Finding[] {
  const statements = new Map(after.requirements.map(({ id, statement }) => [id, statement]));
  const earlier = new Map(before?.requirements.map(({ id, statement }) => [id, statement]));
  return [...earlier].flatMap(([id, statement]) => {
    const moved = after.requirements.find(
      (one) => one.statement === statement && earlier.get(one.id) !== statement,
    );
    return when(
      moved !== undefined && statements.get(id) !== statement,
      field,
      `renames ${id} to ${moved?.id}. A requirement keeps its id.`,
    );
  });
}
