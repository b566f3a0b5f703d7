import { idOf, sentTo, waitingRemarks } from "../flow/conversation/remarks.ts";
import { hasListener } from "../flow/conversation/steering.ts";
import { worksOf } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import { currentName } from "../flow/reach/sites.ts";
import type { Remark, Work } from "../flow/work-state.ts";
import { nameOf } from "./links.ts";
import { blocks, bullets, code, fit, inline, prose } from "./markdown.ts";

const SHOWN = 30;

function answerView(plan: Plan, { repo }: Work, { answer, at }: Remark): string {
  const commit =
    answer?.commit && `${at.repo === repo ? "" : `${currentName(plan, repo)}@`}${answer.commit}`;
  return blocks(
    prose(answer?.body ?? ""),
    answer?.resolved && commit ? `Changed in ${commit}.` : undefined,
  );
}

export function threadAnswer(plan: Plan, work: Work, remarks: readonly Remark[]): string {
  return fit(
    blocks(...new Set(remarks.map((remark) => answerView(plan, work, remark)))),
    work.lastRunUrl,
  );
}

export function quotedAnswers(plan: Plan, work: Work, remarks: readonly Remark[]): string {
  return fit(
    blocks(
      ...remarks.map(
        (remark) =>
          `> ${inline(remark.said.comment, 200)}\n\n@${remark.said.author} ${answerView(plan, work, remark).replace(/^(?=[^\p{L}\p{N}])/u, "\n\n")}`,
      ),
    ),
    work.lastRunUrl,
  );
}

function remarkView({ said: { author = "", file, line, comment }, url }: Remark): string {
  const place = file ? ` on ${code(line ? `${file}:${line}` : file)}` : "";
  return `${url ? `[${inline(author)}](${url})` : inline(author)}${place}: “${inline(comment, 120)}”`;
}

export function unansweredMessage(plan: Plan, remarks: readonly Remark[]): string {
  const authors = [...new Set(remarks.map(({ said }) => `@${said.author}`))].join(" ");
  const next = plan.guest
    ? ""
    : plan.end || plan.merged
      ? " Open a new request for any that still matter."
      : " Use `/add <text>` for any that still matter.";
  return fit(
    blocks(
      `${authors} no agent will act on these comments, because the work that they are about was merged or cancelled.${next}`,
      bullets(remarks.map(remarkView)),
    ),
    undefined,
  );
}

/** For the status comment: each comment that no agent has answered yet, and where it stands. */
export function waitingView(plan: Plan): string {
  const rows = worksOf(plan).flatMap((work) =>
    waitingRemarks(work).map((remark) => {
      const isSent = hasListener(work) && sentTo(work.job).some(({ id }) => id === idOf(remark));
      const state = isSent ? "Sent to the agent" : `Waiting for ${nameOf(plan, work)}`;
      return `**${state}** · batch ${remark.said.batch}${remark.change === "withdrawn" ? " · withdrawn" : ""} · ${remarkView(remark)}`;
    }),
  );
  return bullets([
    ...rows.slice(0, SHOWN),
    ...(rows.length > SHOWN ? [`and ${rows.length - SHOWN} more`] : []),
  ]);
}
