import { touchedBy } from "../../contracts/guarded.ts";
import type { JobOf } from "../../contracts/job.ts";
import { SECOND_OPINION, stepsOf, withFindings, type Panel } from "../../contracts/panel.ts";
import { isQuestion, type Asked } from "../../contracts/role.ts";
import { approves } from "../../contracts/roles/reviewer/checks.ts";
import {
  reviewer,
  type ReviewerTask,
  type Verdict,
} from "../../contracts/roles/reviewer/contract.ts";
import { runRole } from "../run-role.ts";
import type { Session } from "../session.ts";
import { linesIn, readChange, type Subject } from "./change.ts";
import { sideBySide, type Share } from "./fan-out.ts";
import { mergeFindings, secondOpinionFindings, withoutOwnRepo } from "./findings.ts";
import { firstReading } from "./first-reading.ts";
import { SMALL } from "./lenses.ts";
import { openReference } from "./parity.ts";
import { partsOf, showPart } from "./parts.ts";
import { challenge } from "./skeptics.ts";

/** Each is of what is left by then, so the reviewer has at least a quarter of the job. */
const SHARES = {
  lenses: { time: 0.5, money: 0.6 },
  skeptics: { time: 0.4, money: 0.35 },
  secondOpinion: { time: 0.7, money: 0.8 },
  lastSkeptics: { time: 0.9, money: 1 },
} satisfies Record<string, Share>;

/** Runs every agent of one review. What they found is left in `notes.panel`, however the job ends. */
export async function reviewChange(
  session: Session,
  job: JobOf<"review">,
): Promise<Verdict | Asked> {
  const { phases } = session.settings;
  const steps = stepsOf(job);
  const subject = await subjectOf(session, job);
  const { task, change } = subject;
  const isTrivial =
    job.trivial && linesIn(change.files) < SMALL && task.sensitive_paths.length === 0;

  const { panel, discovery } = await firstReading(session, SHARES.lenses, subject, {
    discovery: phases.discovery && !isTrivial,
    lenses: steps.lenses && !isTrivial,
    reference:
      phases.parity && (task.final || job.guest)
        ? await openReference(session, job.base)
        : undefined,
  });
  session.notes.panel = panel;
  panel.findings = await challenge(session, SHARES.skeptics, subject, panel.findings);

  const given = await runRole(session, reviewer, { ...task, discovery, ...briefingFrom(panel) });
  if (isQuestion(given)) return given;
  const own = { ...given, concerns: withoutOwnRepo(given.concerns, task.repos) };
  if (steps.secondOpinion && !isTrivial && approves(withFindings(own, panel.findings), task.fixes))
    await addSecondOpinion(session, subject, panel);
  return withFindings(own, panel.findings);
}

async function subjectOf(session: Session, job: JobOf<"review">): Promise<Subject> {
  const change = await readChange(session, job.base, job.commit);
  const paths = change.files.flatMap(({ path, from }) => (from ? [from, path] : [path]));
  const diff = showPart(change, partsOf(change)[0]);
  return { change, task: { ...job.task, ...touchedBy(paths, session.settings), diff } };
}

function briefingFrom({
  findings,
  reports,
  unread,
}: Panel): Pick<ReviewerTask, "findings" | "gaps"> {
  return {
    findings: findings.filter(({ standing }) => standing !== "refuted"),
    gaps: [
      ...reports.flatMap(({ name, gap }) => (gap ? [`${name}: ${gap}`] : [])),
      ...(unread.length > 0 ? [`No agent has read ${unread.join(", ")}.`] : []),
    ],
  };
}

/** It is told nothing of what the others thought. */
async function addSecondOpinion(session: Session, subject: Subject, panel: Panel): Promise<void> {
  const { settings } = session;
  const first = settings.roles.reviewer;
  const second = settings.roles[SECOND_OPINION];
  // A model's name means nothing to another engine.
  const isOtherEngine = second?.engine && second.engine !== (first?.engine ?? settings.engine);
  const roles = { ...settings.roles, reviewer: isOtherEngine ? second : { ...first, ...second } };

  const report = await sideBySide(
    { ...session, settings: { ...settings, roles } },
    [reviewer],
    SHARES.secondOpinion,
    (ask) => ask(reviewer, { ...subject.task, second_opinion: true }),
  );
  panel.reports.push({ name: SECOND_OPINION, gap: report.gap });
  const raised = mergeFindings(secondOpinionFindings(report, subject.task));
  const tested = await challenge(session, SHARES.lastSkeptics, subject, raised);
  panel.findings.push(...tested);
}
