import { stripVTControlCharacters } from "node:util";
import { pino } from "pino";
import { Probot } from "probot";
import { count } from "../../contracts/text.ts";
import { diagnose } from "../doctor/diagnose.ts";
import { isFault, type Finding } from "../doctor/finding.ts";
import { GitHub, PlainOctokit } from "../github/client.ts";
import { GITHUB_INTERVALS } from "./assemble-app.ts";
import { actionIn, privateKeyIn, readEnvironment } from "./environment.ts";
import { readAppManifest } from "./installed.ts";
import { printJson, UsageError } from "./usage.ts";

export async function doctor(
  slug: string | undefined,
  { json }: { json?: boolean },
): Promise<boolean> {
  if (slug !== undefined && !/^[\w-]+\/(?!\.\.?$)[\w.-]+$/.test(slug))
    throw new UsageError(`name the repository as OWNER/REPO, not as ${JSON.stringify(slug)}.`);
  const env = readEnvironment();
  const privateKey = privateKeyIn(env);
  if (!env.APP_ID || !privateKey)
    throw new UsageError(
      "set APP_ID and PRIVATE_KEY (or PRIVATE_KEY_PATH), or run this in the folder of `planloom serve`.",
    );

  const probot = await new Probot({
    appId: env.APP_ID,
    privateKey,
    baseUrl: env.GITHUB_API_URL,
    log: pino({ level: "silent" }),
    Octokit: PlainOctokit,
  }).ready();
  const patient = {
    octokit: await probot.auth(),
    github: new GitHub(probot, GITHUB_INTERVALS.writeGapMs),
    manifest: await readAppManifest(),
    action: actionIn(env),
    onJobStarted: (url: string) => console.error(`Waiting for ${url}`),
  };
  const findings: Finding[] = [];
  for await (const batch of diagnose(patient, slug)) {
    for (const finding of batch) {
      if (!json) print(finding, findings.at(-1));
      findings.push(finding);
    }
  }
  patient.github.close();

  const faults = findings.filter(isFault).length;
  if (json) printJson({ ok: faults === 0, findings });
  else console.log(`\n${faults === 0 ? "No faults" : count(faults, "fault")}.`);
  return faults === 0;
}

function print(finding: Finding, previous: Finding | undefined): void {
  if (finding.subject !== previous?.subject) console.log(finding.subject);
  const notes =
    finding.status === "ok" ? [] : [finding.detail?.trimEnd() || [], `Fix: ${finding.fix}`];
  const text = [finding.message, ...notes].flat().join("\n");
  // A command's log must not steer the terminal.
  const plain = stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
  console.log(`  ${finding.status.padEnd(9)}${plain.replaceAll("\n", `\n${" ".repeat(11)}`)}`);
}
