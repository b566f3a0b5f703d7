/** What a plan cannot run without. `app.yml` asks for these. */
export const NEEDED_PERMISSIONS: Readonly<Record<string, "read" | "write">> = {
  actions: "write",
  checks: "write",
  contents: "write",
  issues: "write",
  pull_requests: "write",
  metadata: "read",
  statuses: "read",
};

export function missingPermissions(
  granted: Record<string, string | undefined>,
  wanted = NEEDED_PERMISSIONS,
): string[] {
  return Object.entries(wanted)
    .filter(([name, level]) => granted[name] !== "write" && granted[name] !== level)
    .map(([name, level]) => `${name} (${level})`);
}
