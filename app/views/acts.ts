import type { SeenItem, StewardshipRole } from "../../contracts/stewardship.ts";
import type { Plan } from "../flow/plan.ts";
import type { Act } from "../flow/stewardship/act.ts";
import { blocks, inline } from "./markdown.ts";

/** No login has a space in it, so this is never taken for a person. */
export function roleName(role: StewardshipRole): string {
  return `Planloom's ${role.replace("_", " ")}`;
}

/** An act as an order, such as "retry #12". It holds none of the agent's own text. */
export function inWords(
  { request }: { request: { number: number } },
  { issue, operation }: Pick<Act, "issue" | "operation">,
): string {
  const it = issue === request.number ? `the plan for #${issue}` : `#${issue}`;
  switch (operation.verb) {
    case "close":
      return `close ${it} as done already`;
    case "replan":
      return `plan #${request.number} anew`;
    case "link":
      return `make ${it} wait for #${operation.other}`;
    case "unlink":
      return `stop ${it} waiting for #${operation.other}`;
    case "move":
      return `make ${it} wait for ${operation.after.length > 0 ? `only ${issues(operation.after)}` : "nothing"}`;
    case "priority":
      return `give ${it} priority ${operation.level}`;
    default:
      return `${operation.verb} ${it}`;
  }
}

/** What an agent did, why, and how to undo it. `seen` is the plan as it was before. */
export function actMessage(plan: Plan, act: Act, seen: readonly SeenItem[]): string {
  const { role, operation, rationale, approvedBy, issue } = act;
  const who = approvedBy
    ? `${inline(approvedBy)} took the advice of ${roleName(role)}`
    : `${roleName(role)} decided`;
  const before = seen.find((item) => item.issue === issue);
  return blocks(
    `**${who} to ${inWords(plan, act)}.** ${inline(rationale, 600)}`,
    "text" in operation && `It told the planner: ${inline(operation.text, 1000)}`,
    `To undo that, comment ${undoing(plan, act, before)}.`,
  );
}

function undoing({ request }: Plan, { issue, operation }: Act, before?: SeenItem): string {
  const isRequest = issue === request.number;
  const there = isRequest ? "here" : `on #${issue}`;
  switch (operation.verb) {
    case "retry":
      return `\`/pause\` ${there}`;
    case "cancel":
    case "close":
      return isRequest ? "`/plan` here" : "`/add <what it was to do>` here";
    case "amend":
      return `\`/planloom amend <text>\` ${there}`;
    case "replan":
      return "`/replan <text>` here";
    case "link":
      return `\`/planloom unlink #${operation.other}\` ${there}`;
    case "unlink":
      return `\`/planloom link #${operation.other}\` ${there}`;
    case "priority":
      return `\`/planloom priority ${before?.priority}\` ${there}`;
    case "move": {
      const was = before?.waits_for ?? [];
      const steps = Object.entries({
        unlink: operation.after.filter((other) => !was.includes(other)),
        link: was.filter((other) => !operation.after.includes(other)),
      }).flatMap(([verb, all]) => (all.length > 0 ? `\`/planloom ${verb} ${issues(all)}\`` : []));
      return `${steps.join(" and ")} ${there}`;
    }
  }
}

function issues(numbers: readonly number[]): string {
  return numbers.map((number) => `#${number}`).join(", ");
}
