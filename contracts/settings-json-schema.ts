import * as z from "zod";
import { settingsSchema } from "./settings.ts";

type Schema = z.core.JSONSchema.JSONSchema;

/** For editors. It leaves out what depends on another file, such as the need for `agent_command`. */
export function settingsJsonSchema(): Schema {
  // The output side knows the defaults of settings that accept more than one spelling.
  const { $schema, ...settings } = z.toJSONSchema(settingsSchema, { target: "draft-7" });
  return { $schema, title: "Planloom settings", ...asTyped(settings) };
}

/** Any key may be left out or left empty, and one item stands for a list of one. */
function asTyped({ required: _required, ...schema }: Schema): Schema {
  const { description, default: fallback, ...rest } = schema;
  const { properties, additionalProperties: others, items } = rest;
  if (properties) {
    rest.properties = Object.fromEntries(
      Object.entries(properties).map(([key, field]) => [key, asTyped(field as Schema)]),
    );
  }
  if (typeof others === "object") rest.additionalProperties = asTyped(others);
  const item = items as Schema | undefined;
  // In a list of commands or paths, `true` and `2024` are read as they are typed.
  if (item?.type === "string" && !item.pattern)
    rest.items = { anyOf: [item, { type: "number" }, { type: "boolean" }] };
  return {
    description,
    default: fallback,
    anyOf: [rest, ...(item ? [item] : []), { type: "null" }],
  };
}
