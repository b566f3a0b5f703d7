import { existsSync, realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { QaSettings } from "../../contracts/qa.ts";
import { install, toolFolder, type Tool } from "../engines/install.ts";
import { JobStopped } from "../job-stopped.ts";
import { programFolders } from "../sandbox/machine.ts";
import type { Session } from "../session.ts";

export const PLAYWRIGHT_MCP: Tool = {
  package: "@playwright/mcp",
  version: "0.0.88",
  bin: "playwright-mcp",
};

const BROWSERS = ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser"];

export interface BrowserServer {
  /** Node's arguments for it. */
  args: string[];
  /** What a sandbox must show for it to run. */
  readable: string[];
}

/** Installs Playwright's MCP server, and sets it to drive the runner's own browser. */
export async function prepareBrowser(
  { inputs, signal }: Session,
  qa: QaSettings,
): Promise<BrowserServer> {
  const { environment, toolCache } = inputs;
  const browser = findBrowser(qa.browser ? [qa.browser] : BROWSERS, environment);
  const server = await install(PLAYWRIGHT_MCP, { toolCache, runnerEnv: environment, signal });
  const args = [
    [realpathSync(server), "--headless", "--isolated", "--no-webmcp"],
    ["--browser", "chromium", "--executable-path", browser],
    // Chromium's own sandbox cannot start inside the job's, or as root.
    ["--no-sandbox"],
    ["--proxy-bypass", appAddresses(qa)],
  ].flat();
  const packages = realpathSync(resolve(toolFolder(PLAYWRIGHT_MCP, toolCache), "node_modules"));
  return { args, readable: [packages, dirname(realpathSync(browser))] };
}

function findBrowser(names: readonly string[], environment: NodeJS.ProcessEnv): string {
  const found = names
    .flatMap((name) => programFolders(environment).map((folder) => resolve(folder, name)))
    .find((path) => existsSync(path));
  if (found) return found;
  throw new JobStopped(
    "qa-start",
    `The runner has no ${names.join(" or ")}. Install Chromium or Chrome there, or give its path in qa.browser.`,
  );
}

/** The first rule takes back Chromium's own exception for all of loopback. */
function appAddresses({ url, ports }: QaSettings): string {
  const addresses = [new URL(url).port || 80, ...ports].flatMap((port) =>
    ["localhost", "127.0.0.1", "[::1]"].map((host) => `${host}:${port}`),
  );
  return ["<-loopback>", ...addresses].join();
}
