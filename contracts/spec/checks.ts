import { when, type Finding } from "../role.ts";
import { ExpressionError, readCondition } from "./expression.ts";
import { variablesOf, type Requirement, type Spec, type Value, type Variable } from "./spec.ts";

const MAX_ROWS = 500;

/** Everything that makes a spec malformed and that its schema cannot state. */
export function checkSpec(spec: Spec): Finding[] {
  const oversized = (["inputs", "outputs", "requirements", "witnesses"] as const).flatMap((part) =>
    when(Object.keys(spec[part]).length > MAX_ROWS, part, `must have at most ${MAX_ROWS} entries.`),
  );
  if (oversized.length > 0) return oversized;

  const scope = variablesOf(spec);
  return [
    ...(["inputs", "outputs"] as const).flatMap((side) =>
      Object.entries(spec[side]).flatMap(([name, one]) => [
        ...when(
          !/^[A-Za-z_]\w*$/.test(name),
          `${side}.${name}`,
          "must be named with letters, digits and _.",
        ),
        ...when(/^(true|false|null|in)$/.test(name), `${side}.${name}`, "is a word of CEL's own."),
        ...when(
          side === "outputs" && Object.hasOwn(spec.inputs, name),
          `${side}.${name}`,
          "is an input too.",
        ),
        ...checkVariable(`${side}.${name}`, one),
      ]),
    ),
    ...checkIds("requirements", spec.requirements),
    ...spec.requirements.flatMap((one, at) => checkRequirement(`requirements[${at}]`, one, scope)),
    ...checkIds("witnesses", spec.witnesses),
    ...spec.witnesses.flatMap(({ values }, at) =>
      Object.entries(values).flatMap(([name, value]) =>
        checkValue(`witnesses[${at}].values.${name}`, value, scope.get(name)),
      ),
    ),
  ];
}

function checkVariable(field: string, { type, min, max, values }: Variable): Finding[] {
  const bounds = [min, max].filter((bound) => bound !== undefined);
  return [
    ...when(type === "enum" && !values?.length, field, "is an enum, and needs `values`."),
    ...when(type !== "enum" && values !== undefined, `${field}.values`, "is only for an enum."),
    ...when(
      (values?.length ?? 0) > MAX_ROWS,
      `${field}.values`,
      `must have at most ${MAX_ROWS} members.`,
    ),
    ...when(new Set(values).size < (values?.length ?? 0), `${field}.values`, "has a member twice."),
    ...when(
      bounds.length > 0 && type !== "int" && type !== "real",
      field,
      "is no number, and takes no `min` or `max`.",
    ),
    ...when(
      type === "int" && !bounds.every(Number.isSafeInteger),
      field,
      "needs integers of up to 15 digits as bounds.",
    ),
    ...when((min ?? -Infinity) > (max ?? Infinity), field, "has a `min` above its `max`."),
  ];
}

function checkIds(field: string, rows: readonly { id: string }[]): Finding[] {
  return rows.flatMap(({ id }, at) => [
    ...when(
      !/^[A-Za-z][\w-]*$/.test(id),
      `${field}[${at}].id`,
      "must be a letter and then letters, digits, - or _.",
    ),
    ...when(rows.findIndex((row) => row.id === id) < at, `${field}[${at}].id`, `repeats ${id}.`),
  ]);
}

function checkRequirement(
  field: string,
  one: Requirement,
  scope: ReadonlyMap<string, Variable>,
): Finding[] {
  const misread = (["when", "then"] as const).flatMap((part) => {
    try {
      readCondition(one[part] ?? "true", scope);
      return [];
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      const problem = `of ${one.id}, at position ${error.position}: ${error.message.replace(/(?<![.?])$/, ".")}`;
      return [{ field: `${field}.${part}`, problem }];
    }
  });
  return [
    ...misread,
    ...when(
      one.probe !== undefined && one.verify !== "activation",
      `${field}.probe`,
      "is only for `verify: activation`.",
    ),
  ];
}

function checkValue(field: string, value: Value, variable: Variable | undefined): Finding[] {
  if (!variable) return [{ field, problem: "is neither an input nor an output." }];
  const fits = {
    bool: typeof value === "boolean",
    int: Number.isSafeInteger(value),
    real: typeof value === "number",
    enum: variable.values?.includes(String(value)),
  }[variable.type];
  return when(
    !fits,
    field,
    variable.values
      ? `is not one of: ${variable.values.join(", ")}.`
      : `is not of type ${variable.type}.`,
  );
}
