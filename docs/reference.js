import * as z from "zod";
import { asked } from "../contracts/role.ts";
import { roles } from "../contracts/roles/index.ts";
import { amendingPlanner } from "../contracts/roles/planner/amendment.ts";
import { settingsJsonSchema } from "../contracts/settings-json-schema.ts";
import { roleSettings, SETTINGS_PATH, settingsSchema } from "../contracts/settings.ts";
import { mergeAlternatives, shapeOf } from "../contracts/shape.ts";
import { baseTask } from "../contracts/task.ts";

const NOTICE =
  "<!-- Generated from contracts/ by `npm run docs`. Edit the schemas, not this page. -->";

/** The pages of docs/reference, by file name. */
export function referencePages() {
  return {
    "settings.md": settingsPage(),
    "settings.schema.json": `${JSON.stringify(settingsJsonSchema(), null, 2)}\n`,
    "roles.md": rolesPage(),
  };
}

function settingsPage() {
  // The output side knows the defaults of settings that accept more than one spelling.
  const settings = fieldsOf(z.toJSONSchema(settingsSchema)).filter(
    ({ path, shape }) => path === "roles" || !(shape.properties || path.startsWith("roles.")),
  );
  return page(
    "# Settings",
    `Planloom reads ${code(SETTINGS_PATH)} from the default branch, over [the organisation's defaults](../settings.md). The file may be empty or missing, and one string stands for a list of one. An unknown key is an error. [\`planloom config\`](../command-line.md#config) checks the file.`,
    table(
      ["Key", "Type", "Default", "Meaning"],
      settings.map(({ path, shape }) => [
        code(path),
        typeOf(shape),
        defaultOf(shape),
        shape.description,
      ]),
    ),
    "## Settings for one role",
    `These go under \`roles.<role>\`, for any of ${roles.map(({ name }) => code(name)).join(", ")}. See [Agents](../agents.md).`,
    table(
      ["Key", "Type"],
      fieldsOf(shapeOf(roleSettings)).map(({ path, shape }) => [code(path), typeOf(shape)]),
    ),
  );
}

function rolesPage() {
  const listed = [...roles, { ...amendingPlanner, name: "amendment" }];
  return page(
    "# Roles",
    "A role takes a task and returns a result, both as JSON. `amendment` is the planner, asked to repair a plan defect. Where a result has several forms, only the fields that all of them need are marked as required. [Agents](../agents.md) says how roles run, and [`planloom validate`](../command-line.md#validate) checks a result.",
    table(
      ["Role", "Edits are kept", "May ask a question"],
      listed.map(({ name, writes, mayAsk }) => [
        `[${code(name)}](#${name})`,
        yesOrNo(writes),
        yesOrNo(mayAsk),
      ]),
    ),
    "## In every task",
    fieldTable(fieldsOf(shapeOf(baseTask))),
    "## A question",
    fieldTable(fieldsOf(shapeOf(asked))),
    ...listed.flatMap((role) => [
      `## ${role.name}`,
      "Its task adds:",
      table(
        ["Field", "Type", "Meaning"],
        Object.entries(shapeOf(role.task).properties)
          .filter(([name]) => !(name in baseTask.shape))
          .map(([name, shape]) => [code(name), typeOf(shape), shape.description]),
      ),
      "Its result:",
      fieldTable(fieldsOf(shapeOf(role.result))),
    ]),
  );
}

/** Every field at any depth, parents first. */
function fieldsOf(given, parent = "") {
  const { items, anyOf = [], properties = {}, required = [] } = mergeAlternatives(given);
  if (items) return fieldsOf(items, `${parent}[]`);
  return [
    ...anyOf.flatMap((alternative) => fieldsOf(alternative, parent)),
    ...Object.entries(properties).flatMap(([name, shape]) => {
      const path = parent ? `${parent}.${name}` : name;
      return [{ path, shape, required: required.includes(name) }, ...fieldsOf(shape, path)];
    }),
  ];
}

function fieldTable(fields) {
  return table(
    ["Field", "Type", "Required", "Meaning"],
    fields.map(({ path, shape, required }) => [
      code(path),
      typeOf(shape),
      yesOrNo(required),
      shape.description,
    ]),
  );
}

function typeOf(shape) {
  const values = "const" in shape ? [shape.const] : shape.enum;
  if (values) return values.map(code).join(", ");
  const alternatives = shape.anyOf ?? shape.oneOf;
  if (alternatives) return [...new Set(alternatives.map(typeOf))].join(" or ");
  if (shape.items) return `list of ${typeOf(shape.items)}`;
  const bounds = [
    ["at least", shape.minimum],
    ["above", shape.exclusiveMinimum],
    ["at most", shape.maximum],
  ].filter(([, bound]) => Math.abs(bound) < Number.MAX_SAFE_INTEGER);
  return [shape.type, ...bounds.map((bound) => bound.join(" "))].join(", ");
}

function defaultOf({ default: value }) {
  if (value === undefined) return "none";
  return code(typeof value === "string" ? value : JSON.stringify(value));
}

function table(head, rows) {
  return [head, head.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell = "") => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}

function page(...blocks) {
  return `${[NOTICE, ...blocks].join("\n\n")}\n`;
}

function code(text) {
  return `\`${text}\``;
}

function yesOrNo(value) {
  return value ? "yes" : "no";
}
