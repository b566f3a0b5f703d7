import type { PanelFinding } from "../../contracts/panel.ts";
import { skeptic, type Vote } from "../../contracts/roles/skeptic/contract.ts";
import { clip } from "../../contracts/text.ts";
import type { Session } from "../session.ts";
import type { Change, Subject } from "./change.ts";
import { sideBySide, type Share } from "./fan-out.ts";
import { partsOf, showPart } from "./parts.ts";

const SKEPTICS = { blocker: 3, major: 2, minor: 0 };

const EVIDENCE_LIMIT = 1000;

/** Has skeptics try to refute each finding, and returns the findings with their new standing. */
export async function challenge(
  session: Session,
  share: Share,
  { task, change }: Subject,
  findings: PanelFinding[],
): Promise<PanelFinding[]> {
  if (findings.every(({ severity }) => SKEPTICS[severity] === 0)) return findings;
  return sideBySide(session, [skeptic], share, (ask) =>
    Promise.all(
      findings.map(async (finding) => {
        const own = skeptic.task.parse({ ...task, finding, diff: diffFor(change, finding) });
        const reports = await Promise.all(
          Array.from({ length: SKEPTICS[finding.severity] }, () => ask(skeptic, own)),
        );
        return judged(
          finding,
          reports.flatMap(({ result }) => result ?? []),
        );
      }),
    ),
  );
}

/** A skeptic who gave no answer still counts among those whose majority is needed. */
function judged(finding: PanelFinding, votes: readonly Vote[]): PanelFinding {
  const asked = SKEPTICS[finding.severity];
  if (asked === 0) return finding;
  const against = votes.filter(({ real }) => !real);
  const isRefuted =
    finding.severity === "blocker"
      ? against.filter(({ confidence }) => confidence === "high").length === asked
      : against.length > asked / 2;
  if (isRefuted) return { ...finding, standing: "refuted", evidence: evidenceOf(against) };

  const confirming = votes.filter(({ real }) => real);
  const isTested = confirming.length > 0 || votes.length === asked;
  return {
    ...finding,
    standing: isTested && finding.standing !== "unverified" ? "upheld" : "unverified",
    evidence: evidenceOf([...confirming, ...against]),
  };
}

function evidenceOf([first]: readonly Vote[]): string | undefined {
  return first && clip(first.evidence, EVIDENCE_LIMIT);
}

/** The patch of the finding's own file, if it names one that changed. */
function diffFor(change: Change, { file }: PanelFinding): string {
  const files = change.files.filter(({ path }) => path === file);
  const [part] = partsOf(files.length > 0 ? { ...change, files } : change);
  return showPart(change, part);
}
