import type { Filing } from "../flow/stewardship/filing.ts";
import { blocks, bullets, fit, inline, prose, section } from "./markdown.ts";

export const OUTDATED_TITLE = "Planloom's workflow may run an outdated Action";

const EVIDENCE_SHOWN = 20;

/** The body of an issue or a pull request that an agent proposes. */
export function remedyBody(filing: Filing): string {
  const { role, issue, evidence } = filing;
  const events = evidence.slice(-EVIDENCE_SHOWN).map(({ time, request, text }) =>
    [time.slice(0, 16).replace("T", " "), request && `in #${request}`]
      .filter(Boolean)
      .join(" ")
      .concat(`: ${inline(text, 600)}`),
  );
  return blocks(
    fit(prose(issue.body), undefined, 20_000),
    section("Evidence", bullets(events)),
    "---",
    `Planloom's ${role.replace("_", " ")}, an agent, wrote this. ${nextStep(filing)}`,
  );
}

function nextStep({ change, outdated }: Filing): string {
  if (change) return "Only a person can merge it. If you close it, it is not proposed again.";
  return outdated
    ? "Merge Planloom's upgrade pull request if one is open, or else upgrade the App. Each version is flagged once."
    : "Nothing starts until a writer adds the label `planloom`. If you close it as not planned, it is not filed again.";
}
