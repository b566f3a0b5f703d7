import * as z from "zod";
import { list, text } from "../fields.ts";
import { probe } from "../probe.ts";
import { obligationsField } from "./skeletons/obligation.ts";

const variable = z.strictObject({
  type: z.enum(["bool", "int", "real", "enum"]),
  min: z.number().optional().describe("For a number, its least value."),
  max: z.number().optional().describe("For a number, its greatest value."),
  values: z.array(z.string()).optional().describe("For an enum, its members."),
});
export type Variable = z.infer<typeof variable>;

export const requirement = z
  .strictObject({
    id: text("`R1`, `R2` and so on. It stays the same from version to version."),
    statement: text("One sentence in EARS form: “When …, the system shall …”."),
    when: text(
      "The condition under which it applies, in CEL. Left out, it always does.",
    ).optional(),
    // oxlint-disable-next-line unicorn/no-thenable -- the format's own name, and never a function
    then: text("What must then be true, in CEL."),
    verify: z.enum(["review", "prop_test", "benchmark", "activation"]).default("review"),
    probe: probe.optional().describe("For `activation`: what proves it once the plan is merged."),
  })
  .meta({ naturalKey: "id" });
export type Requirement = z.infer<typeof requirement>;

const value = z.union([z.boolean(), z.number(), z.string()]);
export type Value = z.infer<typeof value>;

const witness = z
  .strictObject({
    id: text("`W1`, `W2` and so on."),
    expect: z.enum(["allowed", "forbidden"]),
    values: z.record(z.string(), value).describe("By the name of an input or an output."),
  })
  .meta({ naturalKey: "id" });

export const specSchema = z.strictObject({
  title: text("What the spec is about."),
  glossary: z.record(z.string(), z.string()).default({}).describe("What each term means."),
  inputs: z.record(z.string(), variable).default({}).describe("What the system is given."),
  outputs: z.record(z.string(), variable).default({}).describe("What the system decides."),
  requirements: z.array(requirement).min(1, "must not be empty"),
  witnesses: list(witness, "Examples that the requirements must allow, or must forbid."),
});
export type Spec = z.infer<typeof specSchema>;

/** What a task carries of its plan's spec. */
export const specFields = {
  requirements: z
    .array(requirement)
    .optional()
    .describe("The requirements of the approved spec that this work answers for."),
  glossary: specSchema.shape.glossary.unwrap().optional().describe("What the spec's terms mean."),
  inputs: specSchema.shape.inputs
    .unwrap()
    .optional()
    .describe("The inputs that requirements name."),
  outputs: specSchema.shape.outputs.unwrap().optional().describe("The outputs that they name."),
  obligations: obligationsField,
};

export function variablesOf({
  inputs,
  outputs,
}: Pick<Spec, "inputs" | "outputs">): Map<string, Variable> {
  return new Map(Object.entries({ ...inputs, ...outputs }));
}

/** A planner may name a part of a requirement: `R2.a` means `R2`. */
export function requirementIdIn(reference: string): string {
  return reference.trim().replace(/\..*/, "");
}
