import { SETTINGS_PATH } from "../../../contracts/settings.ts";
import { putCheck } from "../../github/checks.ts";
import { changesFile } from "../../github/diffs.ts";
import { settingsCheck } from "../../views/upkeep.ts";
import type { Handler } from "../context.ts";
import { readSettings } from "../read-settings.ts";

/** GitHub takes no more in one request. */
const MOST_ANNOTATIONS = 50;

export const checkSettings: Handler<"check-settings"> = async (
  { github, client, plan, once },
  { number, head },
) => {
  if (!(await changesFile(client, number, SETTINGS_PATH))) return { checked: false };
  const read = await readSettings(github, plan.installation, client, head);
  const notes = read.ok ? read.warnings : read.errors;
  const annotations = notes
    .filter(({ file }) => file === "repository")
    .slice(0, MOST_ANNOTATIONS)
    .map(({ line, message }) => ({
      path: SETTINGS_PATH,
      line,
      message,
      level: read.ok ? ("warning" as const) : ("failure" as const),
    }));
  await putCheck(client, head, { ...settingsCheck(read.ok, notes), annotations }, undefined, once);
  return { checked: true };
};
