import type { Verb } from "../flow/conversation/parse-command.ts";
import { blocks, table } from "./markdown.ts";

const USES: Record<Verb, [typed: string, does: string]> = {
  plan: ["/plan [text]", "Plans this issue, as the label `planloom` does"],
  approve: [
    "/approve",
    "Approves the spec or the plan that is on show, or accepts a review that has a gap",
  ],
  replan: [
    "/replan <text>",
    "Makes a new plan, after amending any spec, and keeps what has landed",
  ],
  add: ["/add <text>", "Adds work to the plan"],
  "refer-back": ["/refer-back <text>", "Has an agent change this child or pull request"],
  review: ["/review", "Has an agent review this pull request"],
  answer: ["/answer <number> <text>", "Answers an agent's question. A letter picks an option"],
  retry: ["/retry", "Runs again what has stopped"],
  pause: ["/pause", "Stops the jobs of this child, or of the plan, and keeps their work"],
  resume: ["/resume", "Goes on after a pause or a stop"],
  cancel: ["/cancel", "Drops this child, or ends the plan"],
  status: ["/status", "Shows how the plan stands"],
  help: ["/help", "Shows this list"],
  amend: ["/planloom amend <text>", "Rewrites this child's task and criteria"],
  close: ["/planloom close", "Closes this child because its work is done already"],
  priority: [
    "/planloom priority <0-4>",
    "Sets how soon this child, or the plan, gets job slots. 0 is first",
  ],
  link: ["/planloom link #12", "Makes this child, or the plan, wait for the code of that issue"],
  unlink: ["/planloom unlink #12", "Ends that wait"],
  allow: ["/planloom allow <paths>", "Lets this plan change the named protected files or folders"],
  steward: ["/planloom steward <text>", "Asks the repository's steward, which answers here"],
};

export const HELP = blocks(
  table(
    ["Command", "Does"],
    Object.values(USES).map(([typed, does]) => [`\`${typed}\``, does]),
  ),
  "Each also works as `/planloom <verb>`. Only people with write access can give them.",
);
