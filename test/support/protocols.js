const MCP = "mcp__planloom__";

const messages = {
  engine: "claude",
  path: /^\/v1\/messages(\?|$)/,
  read(body, { headers }) {
    const blocks = body.messages.flatMap(({ content }) => content);
    return {
      model: body.model,
      effort: body.output_config?.effort,
      key: headers["x-api-key"] ?? headers.authorization,
      text: blocks.map((block) => (typeof block === "string" ? block : block.text)).join("\n"),
      tools: (body.tools ?? []).filter((tool) => !tool.defer_loading).map(({ name }) => name),
      toolResults: blocks.filter(({ type }) => type === "tool_result"),
      turns: body.messages.filter(({ role }) => role === "assistant").length,
    };
  },
  events({ tool, text, tokens }, { model }, serial) {
    const message = { id: `msg_${serial}`, type: "message", role: "assistant", model, content: [] };
    const [content_block, delta] = tool
      ? [
          { type: "tool_use", name: tool.name, id: `toolu_${serial}`, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(tool.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text },
        ];
    return [
      { type: "message_start", message: { ...message, usage: { ...tokens, output_tokens: 0 } } },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      {
        type: "message_delta",
        delta: { stop_reason: tool ? "tool_use" : "end_turn" },
        usage: { output_tokens: tokens.output_tokens },
      },
      { type: "message_stop" },
    ];
  },
};

/** Codex's current models call their tools from JavaScript, inside the one tool `exec`. */
function codexScript({ name, input }) {
  const lines = input.content?.trimEnd().replace(/^/gm, "+");
  const [tool, given] = {
    Bash: ["exec_command", { cmd: input.command }],
    Read: [`${MCP}read_path`, { path: input.file_path }],
    Write: [
      "apply_patch",
      `*** Begin Patch\n*** Add File: ${input.file_path}\n${lines}\n*** End Patch`,
    ],
  }[name] ?? [name, input];
  return `text(await tools.${tool}(${JSON.stringify(given)}));`;
}

const responses = {
  engine: "codex",
  path: /^\/v1\/responses$/,
  read(body, { headers }) {
    const offered = JSON.stringify(body.input.filter(({ tools }) => tools));
    const toolResults = body.input
      .filter(({ type }) => type === "custom_tool_call_output")
      .map(({ output }) => ({ content: output }));
    return {
      model: body.model,
      effort: body.reasoning?.effort,
      key: headers.authorization,
      text: body.input
        .flatMap(({ content }) => content ?? [])
        .map(({ text }) => text)
        .join("\n"),
      tools: [...offered.matchAll(/### `(\w+)`/g)].map(([, name]) => name),
      toolResults,
      turns: toolResults.length,
    };
  },
  events({ tool, text, tokens }, _, serial) {
    const id = `resp_${serial}`;
    const item = tool
      ? {
          type: "custom_tool_call",
          call_id: `call_${serial}`,
          namespace: "functions",
          name: "exec",
          input: codexScript(tool),
        }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text }] };
    const usage = { ...tokens, total_tokens: tokens.input_tokens + tokens.output_tokens };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id, usage } },
    ];
  },
};

const GEMINI_TOOLS = { Bash: "run_shell_command", Read: "read_file", Write: "write_file" };

const generateContent = {
  engine: "gemini",
  path: /^\/v1beta\/models\/.+:streamGenerateContent\?alt=sse$/,
  read(body, { headers, url }) {
    const parts = body.contents.flatMap((content) => content.parts);
    const toolResults = parts.flatMap(({ functionResponse: result }) =>
      result ? [{ content: result.response }] : [],
    );
    return {
      model: /models\/(.+):/.exec(url)[1],
      effort: body.generationConfig?.thinkingConfig?.thinkingLevel?.toLowerCase(),
      key: headers["x-goog-api-key"],
      text: parts.map(({ text }) => text).join("\n"),
      tools: (body.tools ?? [])
        .flatMap((tool) => tool.functionDeclarations)
        .map(({ name }) => name),
      toolResults,
      turns: toolResults.length,
    };
  },
  events({ tool, text, tokens }) {
    const name = tool && (GEMINI_TOOLS[tool.name] ?? tool.name.replaceAll("__", "_"));
    const part = tool ? { functionCall: { name, args: tool.input } } : { text };
    return [
      {
        candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
        usageMetadata: {
          promptTokenCount: tokens.input_tokens,
          candidatesTokenCount: tokens.output_tokens,
        },
      },
    ];
  },
};

/** How each API words a request, and one turn of the script as a stream. */
export const protocols = [messages, responses, generateContent];
