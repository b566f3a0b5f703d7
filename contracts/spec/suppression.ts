import * as z from "zod";
import { list } from "../fields.ts";
import { specFinding } from "./finding.ts";

export const suppressedFinding = specFinding.extend({ reason: z.string() });
export type SuppressedFinding = z.infer<typeof suppressedFinding>;

export const suppressedField = list(
  suppressedFinding,
  "Findings that the drafter has let stand, each with its reason. A person will read them.",
);
