import * as z from "zod";
import { isRecord } from "../../contracts/shape.ts";
import { cliEngine, SUBMIT_TIMEOUT_SECONDS, type Invocation, type Places } from "./cli.ts";
import type { Conversation } from "./engine.ts";
import type { Tool } from "./install.ts";

export const CODEX: Tool = { package: "@openai/codex", version: "0.183.0", bin: "codex" };

/** These call other services, cost more, or wait for a person. */
const UNWANTED_FEATURES = [
  "api_key_model_discovery",
  "apps",
  "browser_use",
  "computer_use",
  "daemon_auto_start",
  "enable_request_compression",
  "fast_mode",
  "goals",
  "image_generation",
  "plugins",
  "shell_snapshot",
  "skill_mcp_dependency_install",
  "tool_suggest",
  "unbounded_connection_retries",
];

const MCP_OPTIONS = {
  required: true,
  default_tools_approval_mode: "approve",
  tool_timeout_sec: SUBMIT_TIMEOUT_SECONDS,
};

export const codex = cliEngine({
  tool: CODEX,
  provider: "openai",
  needsReader: true,
  configure,
  words: z.union([
    z
      .object({ item: z.object({ type: z.literal("agent_message"), text: z.string() }) })
      .transform(({ item }) => item.text),
    z.object({ type: z.literal("error"), message: z.string() }).transform(({ message }) => message),
  ]),
});

function configure(conversation: Conversation, { home, url, noticeCommand }: Places): Invocation {
  const { model, effort, inbox, foreign, cwd, proxy, browser } = conversation;
  const config = {
    model,
    model_reasoning_effort: effort,
    model_provider: "planloom",
    model_providers: {
      planloom: {
        name: "Planloom",
        base_url: proxy.env["OPENAI_BASE_URL"],
        env_key: "OPENAI_API_KEY",
        wire_api: "responses",
      },
    },
    mcp_servers: {
      planloom: { url, ...MCP_OPTIONS },
      browser: browser && { url: browser.url, ...MCP_OPTIONS },
    },
    approval_policy: "never",
    // Its own sandbox cannot start inside the job's. With no shell, it has nothing to start one for.
    sandbox_mode: foreign ? "read-only" : "danger-full-access",
    // These three keep the checkout's own hooks, servers, settings and instructions from loading.
    projects: { [cwd]: { trust_level: "untrusted" } },
    project_doc_max_bytes: 0,
    skills: { include_instructions: false, bundled: { enabled: false } },
    // A login shell would lose the toolchain's PATH, and the filter the tests' variables.
    allow_login_shell: false,
    shell_environment_policy: { ignore_default_excludes: true },
    web_search: "disabled",
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    agents: { enabled: false },
    features: {
      ...Object.fromEntries(UNWANTED_FEATURES.map((name) => [name, false])),
      shell_tool: !foreign,
      view_image: !foreign,
    },
  };
  const hooks = inbox
    ? { PostToolUse: [{ hooks: [{ type: "command", command: noticeCommand }] }] }
    : {};
  return {
    // The only hooks that an untrusted project leaves are the ones written here.
    args: [
      "exec",
      "--json",
      "--strict-config",
      "--ephemeral",
      "--ignore-rules",
      ...(inbox ? ["--dangerously-bypass-hook-trust"] : []),
      "-",
    ],
    env: { CODEX_HOME: home },
    files: { "config.toml": tomlLines(config).join("\n"), "hooks.json": JSON.stringify({ hooks }) },
  };
}

/** As dotted keys. JSON's strings, numbers and booleans are also TOML's. */
function tomlLines(value: unknown, path: string[] = []): string[] {
  if (isRecord(value))
    return Object.entries(value).flatMap(([key, inner]) =>
      tomlLines(inner, [...path, JSON.stringify(key)]),
    );
  return value === undefined ? [] : [`${path.join(".")} = ${JSON.stringify(value)}`];
}
