import { existsSync } from "node:fs";
import { describeErrors, parseSettings } from "../../contracts/settings-layers.ts";
import { SETTINGS_PATH } from "../../contracts/settings.ts";
import { printJson, readNamedFile } from "./usage.ts";

export async function showConfig(
  named: string | undefined,
  { json, organisation }: { json?: boolean; organisation?: string },
): Promise<boolean> {
  const file = named ?? SETTINGS_PATH;
  const parsed = parseSettings(
    named || existsSync(file) ? await readNamedFile(file) : "",
    organisation === undefined ? undefined : { text: await readNamedFile(organisation) },
  );
  if (parsed.ok) {
    if (parsed.warnings.length > 0) console.error(describeErrors(parsed.warnings));
    printJson(parsed.settings);
  } else if (json) printJson({ errors: parsed.errors });
  else console.error(`${file} has errors:\n${describeErrors(parsed.errors)}`);
  return parsed.ok;
}
