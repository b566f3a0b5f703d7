import * as z from "zod";

/** A fault in a spec, found by the solver or, for the last two kinds, by the spec reviewer. */
export const specFinding = z.object({
  kind: z.enum([
    "conflict",
    "vacuous",
    "redundant",
    "gap",
    "witness",
    "unknown",
    "coherence",
    "intent_entailment",
  ]),
  requirements: z.array(z.string()),
  /** The id of the witness that comes out the wrong way. */
  witness: z.string().optional(),
  example: z.record(z.string(), z.union([z.boolean(), z.number(), z.string()])).optional(),
  /** As a plain sentence. */
  explanation: z.string(),
});
export type SpecFinding = z.infer<typeof specFinding>;
