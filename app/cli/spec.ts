import { describeErrors } from "../../contracts/settings-layers.ts";
import { readSpecFile } from "../../contracts/spec/read-file.ts";
import { count } from "../../contracts/text.ts";
import { solveSpec } from "../solver/index.ts";
import { printJson, readNamedFile } from "./usage.ts";

export async function checkSpecFile(file: string, { json }: { json?: boolean }): Promise<boolean> {
  const reading = readSpecFile(await readNamedFile(file));
  if ("errors" in reading) {
    if (json) printJson(reading);
    else console.error(`${file} has errors:\n${describeErrors(reading.errors)}`);
    return false;
  }
  const findings = await solveSpec(reading.spec);
  if (json) printJson({ findings });
  else {
    for (const { kind, explanation } of findings) console.log(`${kind}: ${explanation}`);
    const checked = count(reading.spec.requirements.length, "requirement");
    console.log(`${file}: ${checked}, ${count(findings.length, "finding")}.`);
  }
  return findings.length === 0;
}
