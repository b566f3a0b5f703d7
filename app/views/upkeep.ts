import { posix } from "node:path";
import { stringify } from "yaml";
import { settingsJsonSchema } from "../../contracts/settings-json-schema.ts";
import type { SettingsNote } from "../../contracts/settings-layers.ts";
import { SETTINGS_PATH } from "../../contracts/settings.ts";
import { count } from "../../contracts/text.ts";
import { repoOf } from "../flow/lookup.ts";
import type { Plan } from "../flow/plan.ts";
import type { Upkeep } from "../flow/upkeep/upkeep.ts";
import { CHECK_PREFIX, type CheckView } from "./checks.ts";
import { blocks, bullets, code, inline, section, table } from "./markdown.ts";
import { explain } from "./stops.ts";
import type { ActionSource } from "./workflow.ts";

export const UPGRADE_TITLE = "Upgrade the Planloom Action";
export const SCHEMA_PATH = ".github/planloom/settings.schema.json";

interface Proposed {
  setup: string[];
  gate: string[];
  hosts: string[];
}

export function schemaFile(): string {
  return `${JSON.stringify(settingsJsonSchema(), null, 2)}\n`;
}

export function settingsFile({ setup, gate, hosts }: Proposed): string {
  const setting = (name: string, commands: string[]): string =>
    commands.length > 0
      ? stringify({ [name]: commands }, { lineWidth: 0 }).trimEnd()
      : `# ${name}: [make ${name === "gate" ? "test" : "install"}]`;
  return `${blocks(
    `# yaml-language-server: $schema=${posix.relative(posix.dirname(SETTINGS_PATH), SCHEMA_PATH)}`,
    `# Prepares a fresh checkout.\n${setting("setup", setup)}`,
    `# Every change must pass these before it is reviewed.\n${setting("gate", gate)}`,
    hosts.length > 0 && stringify({ sandbox: { hosts } }).trimEnd(),
    "# Your CI runs agents' code with its secrets. With this, a writer approves each change first.\n# hold_code: true",
  )}\n`;
}

/** Without `proposed`, the settings are left alone. */
export function onboardingBody(repoUrl: string, proposed: Proposed | undefined): string {
  const listed = (commands: readonly string[]): string =>
    commands.map(code).join(", ") || "None found";
  const settings = `\`${SETTINGS_PATH}\``;
  return blocks(
    "Once this is merged, put the label `planloom` on an issue, and get back one reviewed, green pull request. No agent runs before then.",
    section(
      "Before you merge",
      [
        `1. Add a model key as an [Actions secret](${repoUrl}/settings/secrets/actions) of this repository or its organisation: \`ANTHROPIC_API_KEY\`, or another engine's.`,
        proposed
          ? `2. Check \`setup\` and \`gate\` in ${settings}. They are proposed from the project's own files, and replace any that your organisation sets.`
          : `2. Check ${settings}, which is left as it is.`,
        `3. Decide whether your CI may run agents' code with its secrets. If a writer should approve each change first, set \`hold_code: true\`.`,
      ].join("\n"),
    ),
    proposed &&
      table(
        ["Setting", "Commands"],
        [
          ["`setup`", listed(proposed.setup)],
          ["`gate`", listed(proposed.gate)],
        ],
      ),
    proposed?.gate.length === 0 &&
      "Unless your organisation sets a gate, only your CI tests a change.",
    section(
      "After you merge",
      "One job runs `setup` and the gate with no model, and reports here. Labelled issues start once it passes.",
    ),
    "To leave this repository out, close this pull request. Planloom proposes it again only if an issue is labelled.",
  );
}

export function upgradeBody(source: ActionSource): string {
  const pin =
    "uses" in source ? code(source.uses) : `${source.commit}, on the branch \`planloom/action\``;
  return blocks(
    `The Planloom App has a new build of the Action. This pins ${pin}.`,
    "Jobs use the old build until this is merged. If the old one cannot read a job, the job says so and spends nothing.",
  );
}

export function checkupMessage(plan: Plan, upkeep: Upkeep, anyPush: boolean): string {
  const { stop, lastRunUrl } = upkeep;
  const run =
    lastRunUrl && stop?.cause !== "settings" ? `[The first run](${lastRunUrl})` : "The first run";
  if (!stop) {
    const hasGate = repoOf(plan, upkeep).settings.gate.length > 0;
    return `${run} has passed${hasGate ? "" : ", with no gate to run"}. Planloom is ready: put the label \`planloom\` on an issue. Any that have it already start now.`;
  }
  const { cause, detail, next } = explain(stop);
  return blocks(
    `${run}, which used no model, has failed: ${cause}`,
    detail,
    `**Next:** ${next}`,
    `${anyPush ? "A push to the default branch" : "Other pushes no longer count: only a change to the settings"}, or \`/retry\` here, repeats it. Labelled issues wait until it passes.`,
  );
}

export function settingsCheck(ok: boolean, notes: readonly SettingsNote[]): CheckView {
  const lines = notes.map(
    ({ file, line, message }) =>
      `${file === "organisation" ? "In the organisation's copy, line" : "Line"} ${line}: ${inline(message, 500)}`,
  );
  return {
    name: `${CHECK_PREFIX}settings`,
    conclusion: ok ? "success" : "failure",
    title: ok ? "The settings are valid" : `The settings have ${count(notes.length, "error")}`,
    summary: bullets(lines.slice(0, 50)) || "New plans use them once this is merged.",
  };
}
