import { worksOf } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import { digest } from "../flow/show.ts";
import { addComment, editComment, labelsAmong, swapLabels } from "../github/issues.ts";
import { marked } from "../github/markers.ts";
import { rewriteBody } from "../github/pulls.ts";
import { loadPlan } from "../store/plans.ts";
import { pullSection, withSection } from "../views/pull.ts";
import { STATE_LABELS, stateLabel } from "../views/states.ts";
import { statusComment } from "../views/status.ts";
import type { Context, Handlers } from "./context.ts";

/** These may wait long for their turn, so each shows the plan as it is by then, and reports what it showed. */
export const showHandlers: Handlers<"show-status" | "show-label" | "show-body"> = {
  "show-status": (context, { number, body: asked, commentId }) =>
    inTurn(context, async (plan) => {
      const { client, once } = context;
      const body = plan ? statusComment(plan) : asked;
      // The marker says how far the plan had got, should the store lose that.
      if (commentId && (await editComment(client, commentId, marked(body, once.key))))
        return { commentId, digest: digest(body) };
      // An earlier attempt's comment may be found, and what that says is not known.
      const shown = once.again ? "" : digest(body);
      return { commentId: await addComment(client, number, body, once), digest: shown };
    }),

  "show-label": (context, { number, add, remove }) =>
    inTurn(context, async (plan) => {
      const label = plan ? stateLabel(plan) : add;
      // An earlier attempt may have added any of them.
      const before = context.once.again
        ? await labelsAmong(context.client, number, STATE_LABELS)
        : remove;
      const others = before.filter((name) => name !== label);
      await swapLabels(context.client, number, label, others);
      return { label };
    }),

  "show-body": (context, { number, section: asked }) =>
    inTurn(context, async (plan) => {
      const work = (plan ? worksOf(plan) : []).find(
        ({ repo, pull, end }) => repo === context.slug && pull?.number === number && !end,
      );
      const section = plan && work && work.kind !== "child" ? pullSection(plan, work) : asked;
      await rewriteBody(context.client, number, (body) => withSection(body, section));
      return { number, digest: digest(section) };
    }),
};

/** `write` gets no plan if another has taken its place meanwhile. */
function inTurn<Result>(
  { github, db, planKey, plan, once }: Context,
  write: (newest: Plan | undefined) => Promise<Result>,
): Promise<Result> {
  return github.inTurn(plan.installation, async () => {
    const newest = await loadPlan(db, planKey);
    return write(newest && once.key in newest.pending ? newest : undefined);
  });
}
