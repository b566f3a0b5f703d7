import * as z from "zod";
import { cliEngine, SUBMIT_TIMEOUT_SECONDS, type Invocation, type Places } from "./cli.ts";
import type { Conversation } from "./engine.ts";
import type { Tool } from "./install.ts";

export const GEMINI_CLI: Tool = { package: "@google/gemini-cli", version: "0.74.1", bin: "gemini" };

/** Gemini 3 takes a level of thinking, and Gemini 2.5 a number of tokens. */
const THINKING = {
  low: { level: "LOW", budget: 1024 },
  medium: { level: "MEDIUM", budget: 8192 },
  high: { level: "HIGH", budget: 24_576 },
};

export const gemini = cliEngine({
  tool: GEMINI_CLI,
  provider: "google",
  // It uses MCP only in a folder that it trusts, and there no setting stops it loading these.
  setAside: ["GEMINI.md", ".gemini"],
  configure,
  words: z.union([
    z
      .object({ role: z.literal("assistant"), content: z.string() })
      .transform(({ content }) => content),
    z
      .object({ type: z.literal("result"), error: z.object({ message: z.string() }) })
      .transform(({ error }) => error.message),
  ]),
});

function configure(conversation: Conversation, { home, url, noticeCommand }: Places): Invocation {
  // Left to choose a model, it would ask another one before each task.
  const { role, model = "pro", effort, inbox, foreign, experiments, browser } = conversation;
  // Every tool that is not listed is denied, those of MCP servers too.
  const core = [
    ["read_file", "list_directory", "glob", "grep_search"],
    foreign ? [] : ["run_shell_command"],
    role.writes ? ["write_file", "replace"] : [],
    ["mcp_planloom_submit_result", "mcp_planloom_read_feedback"],
    browser?.tools.map((name) => `mcp_browser_${name}`) ?? [],
  ].flat();
  const mcpServers = {
    planloom: { httpUrl: url, trust: true, timeout: SUBMIT_TIMEOUT_SECONDS * 1000 },
    ...(browser && { browser: { httpUrl: browser.url, trust: true } }),
  };
  const settings = {
    security: { auth: { selectedType: "gemini-api-key" } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    advanced: { ignoreLocalEnv: true },
    skills: { enabled: false },
    experimental: { enableAgents: false },
    // The proxy may hold a request while it waits out a rate limit.
    model: { name: model, requestTimeoutMs: 300_000 },
    modelConfigs: { customOverrides: effort ? thinkingOverrides(effort) : [] },
    context: { includeDirectories: foreign ? [] : [experiments] },
    tools: { core, sandbox: false, shell: { enableInteractiveShell: false } },
    mcpServers,
    hooks: inbox && { AfterTool: [{ hooks: [{ type: "command", command: noticeCommand }] }] },
  };
  return {
    args: [
      ["--output-format", "stream-json", "--skip-trust", "--approval-mode", "yolo"],
      ["--allowed-mcp-server-names", Object.keys(mcpServers).join()],
    ].flat(),
    env: {
      GEMINI_CLI_HOME: home,
      GEMINI_CLI_NO_RELAUNCH: "true",
      // With this set, it would hide the tests' variables from its shell.
      GITHUB_SHA: undefined,
    },
    files: { ".gemini/settings.json": JSON.stringify(settings) },
  };
}

function thinkingOverrides(effort: string): object[] {
  const { level, budget } =
    effort === "low" || effort === "medium" ? THINKING[effort] : THINKING.high;
  const families = {
    "chat-base-3": { thinkingLevel: level },
    "chat-base-2.5": { thinkingBudget: budget },
  };
  return Object.entries(families).map(([model, thinkingConfig]) => ({
    match: { model },
    modelConfig: { generateContentConfig: { thinkingConfig } },
  }));
}
