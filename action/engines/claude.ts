import * as z from "zod";
import { cliEngine, type Invocation, type Places } from "./cli.ts";
import type { Conversation } from "./engine.ts";
import type { Tool } from "./install.ts";

export const CLAUDE_CODE: Tool = {
  package: "@anthropic-ai/claude-code",
  version: "2.1.361",
  bin: "claude",
};

export const claude = cliEngine({
  tool: CLAUDE_CODE,
  provider: "anthropic",
  configure,
  words: z
    .object({ type: z.literal("result"), result: z.string() })
    .transform(({ result }) => result),
});

function configure(conversation: Conversation, { home, url, noticeUrl }: Places): Invocation {
  const { role, model, effort, inbox, foreign, experiments, browser } = conversation;
  const shell = foreign ? [] : ["Bash"];
  const tools = ["Read", "Grep", "Glob", ...shell, ...(role.writes ? ["Write", "Edit"] : [])];
  const edits = role.writes ? ["Edit(./**)", `Edit(/${experiments}/**)`] : [];
  const notice = [{ hooks: [{ type: "http", url: noticeUrl }] }];
  const hooks = inbox && { PostToolUse: notice, PostToolUseFailure: notice };
  const mcpServers = {
    planloom: { type: "http", url },
    ...(browser && { browser: { type: "http", url: browser.url } }),
  };
  const served = Object.keys(mcpServers).map((name) => `mcp__${name}`);
  const args = [
    ["--print", "--output-format", "stream-json", "--verbose"],
    // These two keep the checkout's own hooks, servers, settings and instructions from loading.
    ["--strict-mcp-config", "--setting-sources", ""],
    ["--mcp-config", JSON.stringify({ mcpServers })],
    ["--permission-mode", "dontAsk", "--tools", tools.join(",")],
    ["--allowedTools", [...shell, ...served, ...edits].join(",")],
    ["--settings", JSON.stringify({ hooks, sandbox: { enabled: false } })],
    // `--restricted` confines the file tools to the checkout.
    foreign ? ["--restricted"] : ["--add-dir", experiments],
    model ? ["--model", model] : [],
    effort ? ["--effort", effort] : [],
  ].flat();
  const env = {
    CLAUDE_CONFIG_DIR: home,
    // After a `cd` for an experiment, its edits would otherwise land outside the checkout.
    CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: "1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_AUTOUPDATER: "1",
  };
  return { args, env };
}
