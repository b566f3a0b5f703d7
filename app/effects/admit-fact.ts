import type { Logger } from "pino";
import type { Fact, Origin } from "../flow/fact.ts";
import type { Plan } from "../flow/plan.ts";
import { authorsOf } from "../github/authors.ts";
import type { GitHub, RepoClient } from "../github/client.ts";
import { isTransient } from "../github/errors.ts";
import { isWriter } from "../github/repos.ts";
import type { Services } from "./context.ts";
import { readSettings } from "./read-settings.ts";

/** Only writers steer. Returns as much of a fact as counts, which may be nothing. */
export async function admitFact(
  { github }: Services,
  log: Logger,
  plan: Plan | undefined,
  fact: Fact,
): Promise<Fact | undefined> {
  if (!("by" in fact)) return fact;
  const installation = "installation" in fact ? fact.installation : plan?.installation;
  if (installation === undefined) return undefined;
  try {
    const client = await github.repo(
      installation,
      fact.type === "labelled" ? fact.request.repo : fact.at.repo,
    );
    if (!(await isWriter(client, fact.by))) return undefined;
    if (fact.type === "labelled")
      return plan && !plan.end ? fact : await withAuthorship(client, fact);
    if (fact.type !== "command") return fact;
    const takesBare =
      fact.commands.every(({ bare }) => !bare) ||
      (await takesBareCommands(github, installation, client));
    const commands = fact.commands.filter(({ bare }) => takesBare || !bare);
    if (commands.length === 0) return undefined;
    const readsRequest =
      fact.subject !== "pull" &&
      commands.some(({ verb }) => ["plan", "replan", "retry", "resume"].includes(verb));
    return readsRequest
      ? await withAuthorship(client, { ...fact, commands })
      : { ...fact, commands };
  } catch (error) {
    if (isTransient(error)) throw error;
    log.warn({ err: error }, "A person's permission could not be read");
    return undefined;
  }
}

async function withAuthorship<Start extends Origin>(
  client: RepoClient,
  fact: Start,
): Promise<Start> {
  const authors = await authorsOf(client, fact.request.number);
  const others = authors?.filter((login) => login !== fact.by);
  const writers = await Promise.all((others ?? []).map((login) => isWriter(client, login)));
  const outside = !others || writers.includes(false);
  // A webhook carries the text that the writer saw. The sweep has only the text as it is now.
  if (!fact.swept || !outside) return { ...fact, outside };
  const editors = await authorsOf(client, fact.request.number, fact.saidAt);
  return { ...fact, outside, altered: !editors?.every((login) => login === fact.by) };
}

/** Read anew each time, since a command may come where there is no plan to hold the settings. */
async function takesBareCommands(
  github: GitHub,
  installation: number,
  client: RepoClient,
): Promise<boolean> {
  const parsed = await readSettings(github, installation, client);
  return !parsed.ok || parsed.settings.bare_commands;
}
