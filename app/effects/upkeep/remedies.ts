import { blobId } from "../../../contracts/change.ts";
import { WORKFLOW_PATH } from "../../../contracts/job.ts";
import { roles } from "../../../contracts/roles/index.ts";
import { SETTINGS_PATH } from "../../../contracts/settings.ts";
import { messageOf } from "../../../contracts/text.ts";
import type { EffectInput } from "../../flow/effect.ts";
import { branchRef } from "../../flow/lookup.ts";
import { changeSettings, type ProposedChange } from "../../flow/stewardship/changes.ts";
import type { Filing, Proposed } from "../../flow/stewardship/filing.ts";
import type { RepoClient } from "../../github/client.ts";
import { isTransient } from "../../github/errors.ts";
import { fileIssue, latestFiledUnder } from "../../github/issues.ts";
import { marked } from "../../github/markers.ts";
import { requireRef } from "../../github/refs.ts";
import { readRepo, readTextFile } from "../../github/repos.ts";
import { blocks, plainTitle } from "../../views/markdown.ts";
import { pinnedVersion } from "../../views/pin.ts";
import { remedyBody } from "../../views/remedy.ts";
import type { Context, Handlers } from "../context.ts";
import { readSettingsFiles } from "../read-settings.ts";
import { propose } from "./proposals.ts";
import { tellUpkeep } from "./tell.ts";

export const remedyHandlers: Handlers<"pass-filing" | "propose-remedy"> = {
  "pass-filing": (context, { filing }) =>
    tellUpkeep(context, (site) => ({ type: "filing-passed", ...site, filing })),

  async "propose-remedy"(context, input) {
    const proposed = await proposeRemedy(context, input).catch((error: unknown) => {
      if (isTransient(error)) throw error;
      // As when issues are switched off, which is no reason to stop the repository's upkeep.
      return { refused: `GitHub refused it: ${messageOf(error)}` };
    });
    return { filing: input.filing, signature: input.signature, ...proposed };
  },
};

async function proposeRemedy(
  context: Context,
  { filing, signature, known }: EffectInput<"propose-remedy">,
): Promise<Proposed> {
  const { client, once } = context;
  const version = filing.outdated ? await deployedVersion(client) : "";
  const pattern = `pattern-${blobId(Buffer.from(signature + version)).slice(0, 12)}-`;
  const key = pattern + once.key;
  const earlier = await latestFiledUnder(client, pattern);
  // Somebody has deleted it or taken our marker out, which is an answer too.
  if (known && known > (earlier?.number ?? 0)) return { number: known, isNew: false };
  if (earlier && !hasComeBack(filing, earlier.fixedAt))
    return { number: earlier.number, isNew: once.again && earlier.key === key };

  const [title, body] = [plainTitle(filing.issue.title), remedyBody(filing)];
  if (!filing.change) {
    const { number } = await fileIssue(client, { title, body }, { key, again: false });
    return { number, isNew: true };
  }
  const repo = await readRepo(client);
  const head = await requireRef(client, branchRef(repo.defaultBranch));
  const file = await changedFile(context, head, filing.change);
  if ("refused" in file) return file;
  const number = await propose(client, repo, head, {
    branch: `planloom/proposal-${once.key}`,
    title,
    body: marked(body, key),
    files: { [file.path]: file.text },
  });
  return number ? { number, isNew: true } : { refused: "It would change nothing." };
}

/** A pattern that was fixed may be proposed again, on evidence that is all from after the fix. */
function hasComeBack({ evidence, outdated }: Filing, fixedAt: number | undefined): boolean {
  if (outdated || fixedAt === undefined) return false;
  return evidence.length > 0 && evidence.every(({ time }) => Date.parse(time) > fixedAt);
}

async function deployedVersion(client: RepoClient): Promise<string> {
  return pinnedVersion((await readTextFile(client, WORKFLOW_PATH)) ?? "", client.login);
}

async function changedFile(
  { github, plan, client }: Context,
  head: string,
  change: ProposedChange,
): Promise<{ path: string; text: string } | { refused: string }> {
  if ("setting" in change) {
    const [own, organisation] = await readSettingsFiles(github, plan.installation, client, head);
    return { path: SETTINGS_PATH, ...changeSettings(own, organisation, change) };
  }
  if (roles.every(({ name }) => name !== change.role))
    return { refused: `There is no role named ${change.role}.` };
  const path = `.github/planloom/roles/${change.role}.md`;
  // Only ever added to, so that no rule that a person wrote is lost.
  const had = (await readTextFile(client, path, head)) ?? "";
  if (had.includes(change.text)) return { refused: "The prompt says this already." };
  return { path, text: `${blocks(had.trimEnd(), change.text)}\n` };
}
