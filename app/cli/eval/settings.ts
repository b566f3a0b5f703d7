import { execa } from "execa";
import { ENGINE_KEYS } from "../../../contracts/job.ts";
import { SECOND_OPINION } from "../../../contracts/panel.ts";
import { describeErrors, parseSettings } from "../../../contracts/settings-layers.ts";
import type { Settings } from "../../../contracts/settings.ts";
import { readLocalSettings } from "../local-project.ts";
import { UsageError } from "../usage.ts";

/** The settings that say who reviews and how. The rest are about the user's own code. */
export type ReviewSettings = Pick<
  Settings,
  "engine" | "agent_command" | "roles" | "prices" | "limits" | "sandbox"
> & { phases: Pick<Settings["phases"], "discovery" | "panel" | "second_opinion"> };

export async function readReviewSettings(config: string | undefined): Promise<ReviewSettings> {
  const top = await execa("git", ["rev-parse", "--show-toplevel"], { reject: false });
  const parsed = parseSettings(await readLocalSettings(top.stdout || ".", config));
  if (!parsed.ok)
    throw new UsageError(`the settings have errors:\n${describeErrors(parsed.errors)}`);
  const { engine, agent_command, roles, prices, limits, sandbox } = parsed.settings;
  const { discovery, panel, second_opinion } = parsed.settings.phases;
  const phases = { discovery, panel, second_opinion };
  return { engine, agent_command, roles, prices, limits, sandbox, phases };
}

/** A job would find a later role's key missing only after it had paid for the earlier roles. */
export function requireKeys({ engine, roles, phases }: ReviewSettings): void {
  const runs = {
    reviewer: true,
    reviewer_discovery: phases.discovery,
    lens: phases.panel,
    skeptic: phases.panel || phases.second_opinion,
    [SECOND_OPINION]: phases.second_opinion,
  };
  for (const [role] of Object.entries(runs).filter(([, isOn]) => isOn)) {
    const inherited = role === SECOND_OPINION ? roles["reviewer"]?.engine : undefined;
    const name = roles[role]?.engine ?? inherited ?? engine;
    const keys = ENGINE_KEYS[name];
    if (keys && !keys.some((key) => process.env[key]?.trim()))
      throw new UsageError(`${role} runs on ${name}, which needs a key. Set ${keys.join(" or ")}.`);
  }
}
