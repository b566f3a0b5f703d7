import type { SettingsNote } from "../../contracts/settings-layers.ts";
import { ORGANISATION_REPO, SETTINGS_PATH } from "../../contracts/settings.ts";
import { readSettings } from "../effects/read-settings.ts";
import type { GitHub, RepoClient } from "../github/client.ts";
import { ignoring } from "../github/errors.ts";
import { readTextFile } from "../github/repos.ts";
import { fault, ok, orWell, warning, type Verdict } from "./finding.ts";

export async function checkSettings(
  github: GitHub,
  installation: number,
  client: RepoClient,
): Promise<Verdict[]> {
  const read = await readSettings(github, installation, client);
  const placeOf = ({ file, line }: SettingsNote): string =>
    `line ${line} of ${SETTINGS_PATH}${file === "organisation" ? ` in ${client.at.owner}/${ORGANISATION_REPO}` : ""}`;
  if (!read.ok)
    return read.errors.map((error) => fault(error.message, `Correct ${placeOf(error)}.`));
  return orWell(
    [
      ...read.warnings.map((note) => warning(note.message, `See ${placeOf(note)}.`)),
      read.settings.gate.length === 0 &&
        warning(
          "There is no gate, so no change is tested before review.",
          `Set \`gate\` in ${SETTINGS_PATH}.`,
        ),
    ],
    "The settings are valid.",
  );
}

export async function checkDefaults(
  github: GitHub,
  installation: number,
  owner: string,
): Promise<Verdict[]> {
  const slug = `${owner}/${ORGANISATION_REPO}`;
  const client = await github.repo(installation, slug);
  const [installed, text] = await Promise.all([
    github.installationIn(slug).catch(ignoring(404)),
    readTextFile(client, SETTINGS_PATH),
  ]);
  if (installed)
    return [ok(text === undefined ? `${slug} sets no defaults.` : `Defaults come from ${slug}.`)];
  return [
    text === undefined
      ? warning(
          `The organisation's defaults cannot be read: ${slug} has none, or the App is not installed on it.`,
          `If you keep defaults there, add ${slug} to the installation.`,
        )
      : warning(
          `Defaults come from ${slug}, but running plans do not hear when they change.`,
          `Add ${slug} to the installation.`,
        ),
  ];
}
