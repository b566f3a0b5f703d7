import {
  type OrganisationFile,
  parseSettings,
  type ResolvedSettings,
} from "../../contracts/settings-layers.ts";
import { ORGANISATION_REPO, SETTINGS_PATH } from "../../contracts/settings.ts";
import type { GitHub, RepoClient } from "../github/client.ts";
import { readTextFile, readVisibility } from "../github/repos.ts";

const BY_AUDIENCE = ["private", "internal", "public"];

/** A repository's settings, at `ref` or on its default branch, over its organisation's. */
export async function readSettings(
  github: GitHub,
  installation: number,
  client: RepoClient,
  ref?: string,
): Promise<ResolvedSettings> {
  return parseSettings(...(await readSettingsFiles(github, installation, client, ref)));
}

export async function readSettingsFiles(
  github: GitHub,
  installation: number,
  client: RepoClient,
  ref?: string,
): Promise<[own: string, organisation?: OrganisationFile]> {
  if (client.at.repo.toLowerCase() === ORGANISATION_REPO)
    return [(await readTextFile(client, SETTINGS_PATH, ref)) ?? ""];

  const organisation = await github.repo(installation, `${client.at.owner}/${ORGANISATION_REPO}`);
  const [own = "", text = ""] = await Promise.all([
    readTextFile(client, SETTINGS_PATH, ref),
    readTextFile(organisation, SETTINGS_PATH),
  ]);
  const confidential = text !== "" && (await hasMoreReaders(client, organisation));
  return [own, { text, confidential }];
}

async function hasMoreReaders(one: RepoClient, other: RepoClient): Promise<boolean> {
  const [first, second] = await Promise.all([readVisibility(one), readVisibility(other)]);
  return BY_AUDIENCE.indexOf(first) > BY_AUDIENCE.indexOf(second);
}
