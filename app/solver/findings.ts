import { specFinding, type SpecFinding } from "../../contracts/spec/finding.ts";
import type { Spec } from "../../contracts/spec/spec.ts";
import type { Example } from "./encoding.ts";

const LIST = new Intl.ListFormat("en-GB");

export function listed(words: string[]): string {
  return LIST.format(words);
}

export function conflict(requirements: string[], example: Example): SpecFinding {
  const fault = requirements.length === 1 ? "cannot be met" : "disagree";
  const explanation = `${listed(requirements)} ${fault}${when(example)}.`;
  return { kind: "conflict", requirements, example, explanation };
}

export function vacuous(id: string): SpecFinding {
  const explanation = `${id} never applies: no values within the bounds meet its condition.`;
  return { kind: "vacuous", requirements: [id], explanation };
}

export function redundant(id: string, reasons: string[]): SpecFinding {
  const why = reasons.length > 0 ? `follows from ${listed(reasons)}` : "holds for all values";
  const explanation = `${id} adds nothing: it ${why}.`;
  return { kind: "redundant", requirements: [id], explanation };
}

export function gap(example: Example): SpecFinding {
  const explanation = `No requirement applies${when(example)}.`;
  return { kind: "gap", requirements: [], example, explanation };
}

export function wronglyAllowed(witness: string, example: Example): SpecFinding {
  const explanation = `${witness} should be forbidden, but every requirement is met${when(example)}.`;
  return { kind: "witness", requirements: [], witness, example, explanation };
}

export function wronglyForbidden(
  witness: string,
  requirements: string[],
  example: Example,
): SpecFinding {
  const obstacle =
    requirements.length > 0 ? `${listed(requirements)} cannot be met` : "a value is out of bounds";
  const explanation = `${witness} should be allowed, but ${obstacle}${when(example)}.`;
  return { kind: "witness", requirements, witness, example, explanation };
}

export function undecided(question: string, requirements: string[]): SpecFinding {
  const explanation = `The solver could not decide whether ${question}. Narrower bounds or simpler arithmetic may help.`;
  return { kind: "unknown", requirements, explanation };
}

export function unfinished(what: string): SpecFinding {
  const explanation = `The solver ${what} and did not finish, so the spec may have faults that are not listed.`;
  return { kind: "unknown", requirements: [], explanation };
}

/** By kind and then in the spec's order, less each conflict that holds a smaller one. */
export function arrange(findings: SpecFinding[], spec: Spec): SpecFinding[] {
  const conflicts = findings.filter(({ kind }) => kind === "conflict");
  const holdsAnother = (outer: SpecFinding): boolean =>
    conflicts.some(
      (inner) =>
        inner !== outer && inner.requirements.every((id) => outer.requirements.includes(id)),
    );
  const ids = [...spec.requirements, ...spec.witnesses].map(({ id }) => id);
  const rank = ({ kind, witness, requirements }: SpecFinding): string =>
    [
      specFinding.shape.kind.options.indexOf(kind),
      ...(witness ? [witness] : requirements).map((id) => ids.indexOf(id)),
    ].join(" ");
  return findings
    .filter((finding) => finding.kind !== "conflict" || !holdsAnother(finding))
    .toSorted((a, b) => rank(a).localeCompare(rank(b), "en", { numeric: true }));
}

function when(example: Example): string {
  const values = Object.entries(example).map(([name, value]) => `${name} is ${value}`);
  return values.length > 0 ? ` when ${listed(values)}` : ", whatever the input";
}
