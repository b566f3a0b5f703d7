import type { ProbotOctokit } from "probot";
import { count } from "../../contracts/text.ts";
import { missingPermissions } from "../github/permissions.ts";
import { fault, ok, orWell, warning, type Verdict } from "./finding.ts";

export interface Manifest {
  default_permissions: Record<string, "read" | "write">;
  default_events: string[];
}

export interface Grant {
  permissions: Record<string, string | undefined>;
  events: string[];
}

const RECENT_MS = 24 * 3_600_000;

export function checkRegistration(app: Grant, manifest: Manifest): Verdict[] {
  const fix = "Add these under “Permissions & events” in the App's settings on GitHub.";
  return orWell(
    shortfall(app, manifest, "The App lacks", fix),
    "The App has the permissions and events of app.yml.",
  );
}

/** What is added to an App reaches an installation only when its owner accepts it. */
export function checkInstallation(
  installation: Grant & { html_url: string; suspended_at: string | null },
  app: Grant,
  { default_permissions: permissions, default_events: events }: Manifest,
): Verdict[] {
  const { html_url: url, suspended_at: suspended } = installation;
  const offered = {
    default_permissions: Object.fromEntries(
      Object.entries(permissions).filter(
        ([name, level]) => missingPermissions(app.permissions, { [name]: level }).length === 0,
      ),
    ),
    default_events: events.filter((name) => app.events.includes(name)),
  };
  const fix = `Have an owner review the App's request at ${url}.`;
  return orWell(
    [
      suspended !== null && fault("The installation is suspended.", `Unsuspend it at ${url}.`),
      ...shortfall(installation, offered, "The installation has not accepted", fix),
    ],
    "The installation has accepted what the App asks for.",
  );
}

function shortfall(
  grant: Grant,
  wanted: Manifest,
  lacks: string,
  fix: string,
): (Verdict | false)[] {
  const permissions = missingPermissions(grant.permissions, wanted.default_permissions);
  const events = wanted.default_events.filter((name) => !grant.events.includes(name));
  return [
    permissions.length > 0 && fault(`${lacks} permissions: ${permissions.join(", ")}.`, fix),
    events.length > 0 && fault(`${lacks} events: ${events.join(", ")}.`, fix),
  ];
}

export async function checkDeliveries(octokit: ProbotOctokit): Promise<Verdict[]> {
  // GitHub's own filter for failures leaves out those that had no answer at all.
  const { data } = await octokit.rest.apps.listWebhookDeliveries({ per_page: 100 });
  const recent = data.filter(({ delivered_at: at }) => Date.now() - Date.parse(at) < RECENT_MS);
  const arrived = recent.filter(({ status_code: code }) => code >= 200 && code < 300);
  const lost = recent.filter(({ guid }) => !arrived.some((one) => one.guid === guid));
  const [latest] = lost;
  if (recent.length === 0) return [ok("GitHub has sent no webhook in the last day.")];
  if (!latest) return [ok(`The last ${count(recent.length, "webhook")} arrived.`)];

  const message = `${lost.length} of the last ${count(recent.length, "webhook")} failed, most recently at ${latest.delivered_at}: ${latest.status}.`;
  if (latest !== recent[0])
    return [warning(`${message} Later ones arrived.`, "See that the App keeps running.")];
  return [
    fault(
      message,
      [400, 401].includes(latest.status_code)
        ? "Set WEBHOOK_SECRET to the secret in the App's settings on GitHub."
        : "Start `planloom serve`, and see that the webhook URL in the App's settings reaches it.",
    ),
  ];
}
