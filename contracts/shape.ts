import * as z from "zod";

/** The part of JSON Schema that role results use. */
export interface Shape {
  type?: string;
  description?: string;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | false;
  /** Only a map has it. */
  propertyNames?: Shape;
  required?: string[];
  items?: Shape;
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  anyOf?: Shape[];
  oneOf?: Shape[];
  /** The field that identifies an item of a list. */
  naturalKey?: string;
}

const shapes = new WeakMap<z.ZodType, Shape>();

/**
 * The JSON Schema of what `schema` accepts. Alternative objects are merged into one, because model
 * providers refuse a union at the top of a tool's input.
 */
export function shapeOf(schema: z.ZodType): Shape {
  const known = shapes.get(schema);
  if (known) return known;
  const { $schema: _dialect, ...json } = z.toJSONSchema(schema, { io: "input" });
  const shape = mergeAlternatives(json as Shape);
  shapes.set(schema, shape);
  return shape;
}

export function mergeAlternatives(shape: Shape): Shape {
  const alternatives = (shape.oneOf ?? shape.anyOf)?.map(mergeAlternatives);
  if (!alternatives?.every((alternative) => alternative.type === "object")) return shape;

  const properties: Record<string, Shape> = {};
  for (const [name, field] of alternatives.flatMap((one) => Object.entries(one.properties ?? {}))) {
    const { const: tag, ...rest } = field;
    const earlier = properties[name];
    properties[name] =
      tag === undefined
        ? (earlier ?? field)
        : { ...rest, ...earlier, enum: [...(earlier?.enum ?? []), tag] };
  }
  const required = Object.keys(properties).filter((name) =>
    alternatives.every((alternative) => alternative.required?.includes(name)),
  );
  return { type: "object", properties, required };
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function valueAt(value: unknown, [step, ...rest]: readonly PropertyKey[]): unknown {
  if (step === undefined) return value;
  const isThere = (isRecord(value) || Array.isArray(value)) && Object.hasOwn(value, step);
  return isThere ? valueAt(Reflect.get(value, step), rest) : undefined;
}
