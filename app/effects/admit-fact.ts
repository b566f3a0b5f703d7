import type { Logger } from "pino";
import type { Fact, Origin } from "../flow/fact.ts";
import type { Plan } from "../flow/plan.ts";
import { nameIn } from "../flow/reach/sites.ts";
import { authorsOf } from "../github/authors.ts";
import type { GitHub, RepoClient } from "../github/client.ts";
import { isTransient } from "../github/errors.ts";
import { isWriter } from "../github/repos.ts";
import type { Services } from "./context.ts";
import { OutOfReach, whereaboutsOf, withinReach } from "./reach.ts";
import { readSettings } from "./read-settings.ts";

/** Puts a fact in its plan's terms, and returns as much of it as counts, which may be nothing. */
export async function admitFact(
  services: Services,
  log: Logger,
  plan: Plan | undefined,
  arrived: Fact,
  ignore: (why: string) => undefined,
): Promise<Fact | undefined> {
  const { github } = services;
  const open = plan?.end ? undefined : plan;
  const fact = open ? underPlansName(open, arrived) : arrived;
  if (plan && (fact.type === "repos-changed" || fact.type === "effect-shelved")) {
    const unshelved = await Promise.all(
      (open?.shelf?.facts ?? []).map((one) => admitFact(services, log, plan, one, ignore)),
    );
    const now = await whereaboutsOf(services.db, plan);
    return { ...fact, now, unshelved: unshelved.filter((one) => one !== undefined) };
  }
  if (!("by" in fact)) return fact;
  const { repo } = fact.type === "labelled" ? fact.request : fact.at;
  try {
    if (open)
      return await withinReach(services, open, repo, (client, { installation }) =>
        ifByWriter({ github, installation, client }, open, fact, ignore),
      );
    const installation = "installation" in fact ? fact.installation : plan?.installation;
    if (installation === undefined) return undefined;
    return await ifByWriter(
      { github, installation, client: await github.repo(installation, repo) },
      open,
      fact,
      ignore,
    );
  } catch (error) {
    if (error instanceof OutOfReach) return { type: "fact-shelved", fact };
    if (isTransient(error)) throw error;
    log.warn({ err: error }, "A person's permission could not be read");
    return ignore("their permission could not be read");
  }
}

/** A plan keeps the names with which it started, and a fact has the name of its own day. */
function underPlansName(plan: Plan, fact: Fact & { fromRepo?: number }): Fact {
  const repo = nameIn(plan, fact.fromRepo);
  if (!repo) return fact;
  return {
    ...fact,
    ...("repo" in fact && { repo }),
    ...("at" in fact && { at: { ...fact.at, repo } }),
    ...("request" in fact && { request: { ...fact.request, repo } }),
  } as Fact;
}

/** Only writers steer. */
async function ifByWriter(
  { github, installation, client }: { github: GitHub; installation: number; client: RepoClient },
  open: Plan | undefined,
  fact: Extract<Fact, { by: string }>,
  ignore: (why: string) => undefined,
): Promise<Fact | undefined> {
  if (!(await isWriter(client, fact.by))) return ignore("they have no write access");
  if (fact.type === "labelled") return open ? fact : withAuthorship(client, fact);
  if (fact.type !== "command") return fact;
  const takesBare =
    fact.commands.every(({ bare }) => !bare) ||
    (await takesBareCommands(github, installation, client));
  const commands = fact.commands.filter(({ bare }) => takesBare || !bare);
  if (commands.length === 0) return ignore("commands need /planloom before them here");
  const readsRequest =
    fact.subject !== "pull" &&
    commands.some(({ verb }) => ["plan", "replan", "retry", "resume"].includes(verb));
  return readsRequest ? withAuthorship(client, { ...fact, commands }) : { ...fact, commands };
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
