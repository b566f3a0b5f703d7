import type { Product } from "../../contracts/artifact.ts";
import { runAll, runSetup } from "../commands.ts";
import { engines } from "../engines/index.ts";
import { providers, requireKey } from "../proxy/providers.ts";
import type { Session } from "../session.ts";

/** Finds, with no model, what would make every paid job fail. */
export async function checkup(session: Session): Promise<Product> {
  const { settings, inputs } = session;
  await runSetup(session);
  const failure = await runAll(session, settings.gate);
  if (failure) return { gate_failure: failure };
  for (const name of new Set(
    [settings, ...Object.values(settings.roles)].flatMap((one) => one?.engine ?? []),
  )) {
    const { provider } = await engines[name]();
    if (provider) requireKey(providers[provider], inputs.environment);
  }
  return {};
}
