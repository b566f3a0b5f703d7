import type { Panel } from "../../contracts/panel.ts";
import { lens, lensWith } from "../../contracts/roles/lens/contract.ts";
import type { ReviewerTask } from "../../contracts/roles/reviewer/contract.ts";
import { reviewerDiscovery } from "../../contracts/roles/reviewer_discovery/contract.ts";
import type { Session } from "../session.ts";
import type { Subject } from "./change.ts";
import { sideBySide, type Share } from "./fan-out.ts";
import { lensFindings, mergeFindings } from "./findings.ts";
import { CORRECTNESS, readLenses, sightOf, type Lens } from "./lenses.ts";
import { PARITY, type Reference } from "./parity.ts";
import { partsOf, showPart, type Part } from "./parts.ts";

/** About a million tokens for each lens. What lies beyond is reported as unread. */
const MOST_PARTS = 20;

/** One lens on one part of the diff. */
interface Reading {
  name: string;
  through: Lens | (Reference & { name: string });
  part: Part;
}

interface Wishes {
  discovery: boolean;
  lenses: boolean;
  reference?: Reference;
}

/** Runs the scout and the lenses, none of which needs another's result. */
export async function firstReading(
  session: Session,
  share: Share,
  { task, change }: Subject,
  wishes: Wishes,
): Promise<{ panel: Panel; discovery?: ReviewerTask["discovery"] }> {
  const parts = partsOf(change);
  const readings = await chooseReadings(session, task, parts, wishes);
  const roles = [
    ...(wishes.discovery ? [reviewerDiscovery] : []),
    ...(readings.length > 0 ? [lens] : []),
  ];
  const [scouted, ...reported] =
    roles.length === 0
      ? []
      : await sideBySide(session, roles, share, (ask) =>
          Promise.all([
            wishes.discovery ? ask(reviewerDiscovery, task) : undefined,
            ...readings.map(async ({ name, through, part }) => {
              const own = { ...task, lens: through.name, diff: showPart(change, part) };
              const report = await ("compare" in through
                ? through.compare(ask, own)
                : ask(lensWith(through.brief), own));
              return { name, part, gap: report.gap, findings: lensFindings(report, own) };
            }),
          ]),
        );
  if (scouted?.gap) session.notes.gaps = [reviewerDiscovery.name];

  // The reviewer is shown the first part itself.
  const read = new Set([parts[0], ...reported.filter(({ gap }) => !gap).map(({ part }) => part)]);
  const unread = parts.filter((part) => !read.has(part)).flat();
  const panel = {
    reports: reported.map(({ name, gap }) => ({ name, gap })),
    findings: mergeFindings(reported.flatMap(({ findings }) => findings)),
    unread: [...new Set(unread.map(({ path }) => path))],
    summarised: change.files.filter((file) => file.summarised).map(({ path }) => path),
  };
  return { panel, discovery: scouted?.result };
}

/** With no lenses, the parts that the reviewer has no room for are still read, for correctness. */
async function chooseReadings(
  { inputs, settings }: Session,
  task: ReviewerTask,
  parts: readonly Part[],
  wishes: Wishes,
): Promise<Reading[]> {
  const lenses = wishes.lenses ? await readLenses(inputs.defaultCheckout) : [CORRECTNESS];
  const parity = wishes.reference ? [{ ...wishes.reference, name: PARITY }] : [];
  return [...lenses, ...parity].flatMap((through) =>
    parts.slice(0, MOST_PARTS).flatMap((part, at) => {
      const name =
        parts.length > 1 ? `${through.name}, part ${at + 1} of ${parts.length}` : through.name;
      const isWanted =
        "compare" in through ||
        (wishes.lenses ? through.isWanted(sightOf(part, task, settings)) : at > 0);
      return isWanted ? [{ name, through, part }] : [];
    }),
  );
}
