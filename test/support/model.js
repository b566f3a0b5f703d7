import { once } from "node:events";
import { mkdirSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { CLAUDE_CODE } from "../../action/engines/claude.ts";
import { CODEX } from "../../action/engines/codex.ts";
import { GEMINI_CLI } from "../../action/engines/gemini.ts";
import { toolFolder } from "../../action/engines/install.ts";
import { PLAYWRIGHT_MCP } from "../../action/qa/browser.ts";
import { roles } from "../../contracts/roles/index.ts";
import { folderWith } from "./folders.js";
import { protocols } from "./protocols.js";

export const TOOLS = { claude: CLAUDE_CODE, codex: CODEX, gemini: GEMINI_CLI };

export const KEYS = {
  ANTHROPIC_API_KEY: "real-anthropic-key",
  OPENAI_API_KEY: "real-openai-key",
  GEMINI_API_KEY: "real-gemini-key",
};

export const SUBMIT_TOOL = "mcp__planloom__submit_result";
export const FEEDBACK_TOOL = "mcp__planloom__read_feedback";

const USUAL_TOKENS = { input_tokens: 10_000, output_tokens: 1000 };

/** A turn in which the model calls one tool, named as Claude Code names it. */
export function call(name, input, tokens = USUAL_TOKENS) {
  return { tool: { name, input }, tokens };
}

export function submit(result) {
  return call(SUBMIT_TOOL, result);
}

/** A turn that the API answers with an error. */
export function refusal(status, type, message, headers = {}) {
  return { status, headers, error: { type, message } };
}

const farewell = { text: "That is all.", tokens: USUAL_TOKENS };

/**
 * The APIs of Anthropic, OpenAI and Google on loopback, all playing one script. A role's script
 * lists the turns of each of its conversations; past its end, and in a role that has none, the model
 * only says goodbye. A turn may be an async function of the request, which returns the turn to play.
 */
export async function startModel(scripts) {
  const requests = [];
  async function answer(request, response) {
    const protocol = protocols.find(({ path }) => path.test(request.url));
    if (request.method !== "POST" || !protocol) return response.writeHead(404).end();
    const body = await json(request);
    const { turns, ...heard } = protocol.read(body, request);
    const role = roles.find(({ prompt }) => heard.text.includes(prompt.trim()))?.name;
    const seen = { ...heard, tools: heard.tools.toSorted(), role, body, engine: protocol.engine };
    const serial = requests.push(seen);

    const scripted = scripts[role]?.[turns];
    const turn = (typeof scripted === "function" ? await scripted(seen) : scripted) ?? farewell;
    if (turn.error) {
      response.writeHead(turn.status, { "content-type": "application/json", ...turn.headers });
      return response.end(JSON.stringify({ type: "error", error: turn.error }));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of protocol.events(turn, seen, serial))
      response.write(
        `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
      );
    return response.end();
  }

  const url = await serve((request, response) => void answer(request, response));
  return {
    url,
    env: baseUrls(url),
    requests: (role) => requests.filter((request) => !role || request.role === role),
  };
}

export function baseUrls(url) {
  return { ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: `${url}/v1`, GOOGLE_GEMINI_BASE_URL: url };
}

/** Listens on loopback until the test ends, and returns the address. */
export async function serve(listener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A runner's tool cache that already holds the three real agents and the browser's server. */
export function toolCacheWithAgents() {
  const toolCache = folderWith();
  for (const tool of [...Object.values(TOOLS), PLAYWRIGHT_MCP]) {
    const installed = toolFolder(tool, toolCache);
    mkdirSync(installed, { recursive: true });
    symlinkSync(join(import.meta.dirname, "../../node_modules"), join(installed, "node_modules"));
  }
  return toolCache;
}
