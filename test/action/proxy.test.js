import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { failureOf } from "../../action/job-stopped.ts";
import { ModelProxy } from "../../action/proxy/model-proxy.ts";
import { Purse } from "../../action/proxy/purse.ts";
import { settingsSchema } from "../../contracts/settings.ts";
import { latch } from "../support/agent.js";
import { baseUrls, KEYS, serve } from "../support/model.js";

const MESSAGES = "/v1/messages";
const RESPONSES = "/v1/responses";
const CHAT = "/v1/chat/completions";
const GEMINI = "/v1beta/models/gemini-2.5-pro:generateContent";
const SONNET = { model: "claude-sonnet-4-6", max_tokens: 10_000 };

const sse = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`).join("");
const message = (usage) => JSON.stringify({ type: "message", usage }, null, 2);
const started = sse({
  type: "message_start",
  message: { usage: { input_tokens: 1000, output_tokens: 1 } },
});
const ended = sse({ type: "message_delta", usage: { output_tokens: 500 } });

/** A proxy in front of a provider that answers with `reply`: a body, or a function of the response. */
async function start(reply, { settings = {}, environment, ...options } = {}) {
  const received = [];
  const url = await serve(async (request, response) => {
    const nth = received.push({
      url: request.url,
      headers: request.headers,
      body: await json(request),
    });
    if (typeof reply === "string") response.end(reply);
    else await reply(response, nth);
  });
  const pricing = settingsSchema.parse(settings);
  const proxy = await ModelProxy.start({
    environment: { ...KEYS, ...baseUrls(url), ...environment },
    pricing,
    purse: new Purse(),
    usdLimit: pricing.limits.usd_per_job,
    ...options,
  });
  onTestFinished(() => proxy.close());
  const { env } = proxy;
  const dummy = env.OPENAI_API_KEY;
  const headers = { "x-api-key": dummy, "x-goog-api-key": dummy, authorization: `Bearer ${dummy}` };
  const send = (path = MESSAGES, body = {}, init = {}) =>
    fetch(`http://127.0.0.1:${proxy.port}${path}`, {
      method: "POST",
      headers,
      body: JSON.stringify({ ...SONNET, ...body }),
      ...init,
    });
  async function ask(...request) {
    const response = await send(...request);
    return { status: response.status, text: await response.text(), headers: [...response.headers] };
  }
  const failure = () => (proxy.stopped.aborted ? failureOf(proxy.stopped.reason) : undefined);
  return { proxy, usage: proxy.account.usage, received, url, send, ask, failure };
}

test("the provider gets the real key, and the agent only a dummy", async () => {
  const { proxy, ask, received } = await start("{}", {
    environment: { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: "real-token\n" },
  });
  expect((await ask(MESSAGES, {}, { headers: { "x-api-key": "another" } })).status).toBe(401);
  for (const path of [`${MESSAGES}?beta=true&other=1`, RESPONSES, GEMINI]) await ask(path);

  expect(
    received.map(({ url, headers }) => [url, headers.authorization, headers["x-goog-api-key"]]),
  ).toEqual([
    [`${MESSAGES}?beta=true`, "Bearer real-token", undefined],
    [RESPONSES, `Bearer ${KEYS.OPENAI_API_KEY}`, undefined],
    [GEMINI, undefined, KEYS.GEMINI_API_KEY],
  ]);
  expect(JSON.stringify(received)).not.toContain(proxy.env.CLAUDE_CODE_OAUTH_TOKEN);
  expect(JSON.stringify(proxy.env)).not.toMatch(/real-|ANTHROPIC_API_KEY/);
});

test("an engine reaches its own provider alone, and does not start without that key", async () => {
  const { ask, proxy } = await start("{}", { provider: "openai" });
  const headers = { "x-api-key": proxy.env.OPENAI_API_KEY };
  expect((await ask(MESSAGES, {}, { headers })).status).toBe(404);
  await expect(
    start("{}", { provider: "google", environment: { GEMINI_API_KEY: "" } }),
  ).rejects.toMatchObject({ kind: "model-key", message: "The job has no GEMINI_API_KEY." });
});

test.each([200, 400])(
  "a key that an answer of %i repeats is taken out, even in two pieces",
  async (status) => {
    const key = KEYS.ANTHROPIC_API_KEY;
    const { ask } = await start(async (response) => {
      response.writeHead(status, { "x-echo": key, "content-type": `text/plain; k=${key}` });
      response.write(`data: "${key.slice(0, 7)}`);
      await sleep(20);
      response.end(`${key.slice(7)}"\n\n`);
    });
    const { text, headers } = await ask();
    expect([text, headers.join().includes(key)]).toEqual(['data: "***"\n\n', false]);
  },
);

test("a redirect is neither followed nor passed on", async () => {
  const { ask, received } = await start((response) =>
    response.writeHead(307, { location: "/elsewhere" }).end(),
  );
  const { headers } = await ask(MESSAGES, {}, { redirect: "manual" });
  expect([received.length, headers.join().includes("elsewhere")]).toEqual([1, false]);
});

const link = "https://example.invalid/a";
const saying = (block) => [{ role: "user", content: [block] }];

test.each([
  ["/v1/files", {}],
  ["/v1/messages/batches", {}],
  ["/v1/responses/resp_1/cancel", {}],
  ["/v1beta/models/gemini-2.5-pro:batchGenerateContent", {}],
  ["/v1beta/models/..%2Ffiles:generateContent", {}],
  [MESSAGES, { tools: [{ type: "web_fetch_20250910", name: "web_fetch" }] }],
  [MESSAGES, { tools: [{ type: "not_yet_invented" }] }],
  [MESSAGES, { mcp_servers: [{ url: link }] }],
  [MESSAGES, { messages: saying({ type: "image", source: { type: "url", url: link } }) }],
  [`${MESSAGES}/count_tokens`, { messages: saying({ source: { type: "url", url: link } }) }],
  [MESSAGES, { speed: "fast" }],
  [MESSAGES, { model: 5 }],
  [RESPONSES, { tools: [{ type: "web_search" }] }],
  [
    RESPONSES,
    { input: [{ type: "additional_tools", tools: [{ type: "mcp", server_url: link }] }] },
  ],
  [RESPONSES, { input: saying({ type: "input_image", image_url: link }) }],
  [RESPONSES, { input: saying({ type: "input_file", file_url: link }) }],
  [RESPONSES, { background: true }],
  [RESPONSES, { service_tier: "priority" }],
  [CHAT, { messages: saying({ type: "image_url", image_url: { url: link } }) }],
  [CHAT, { model: "gpt-5-search-api" }],
  [CHAT, { n: 100 }],
  [GEMINI, { tools: [{ functionDeclarations: [], urlContext: {} }] }],
  [GEMINI, { tools: { google_search: {} } }],
  [GEMINI, { contents: [{ parts: [{ file_data: { file_uri: link } }] }] }],
])("%s with %j is not forwarded", async (path, body) => {
  const { ask, received, failure } = await start("{}");
  expect((await ask(path, body)).text).toContain("Planloom's model proxy");
  expect([received, failure()]).toEqual([[], undefined]);
});

test.each([
  [MESSAGES, { messages: saying({ type: "tool_use", input: { type: "url", n: 3 } }) }],
  [RESPONSES, { tools: [{ type: "function", parameters: { properties: { prompt: {} } } }] }],
  [RESPONSES, { background: false, input: saying({ image_url: "data:image/png;base64,AA" }) }],
  [GEMINI, { contents: [{ parts: [{ functionCall: { args: { tools: "x", fileUri: link } } }] }] }],
])("%s with %j is forwarded unchanged", async (path, body) => {
  const { ask, received } = await start("{}");
  await ask(path, body);
  expect(received[0].body).toEqual({ ...SONNET, ...body });
});

const cached = { cached_tokens: 4000 };
const geminiChunk = (promptTokenCount, finishReason) => ({
  candidates: [{ finishReason }],
  usageMetadata: {
    promptTokenCount,
    cachedContentTokenCount: 4000,
    candidatesTokenCount: 200,
    thoughtsTokenCount: 300,
  },
});

test.each([
  ["a streamed message", MESSAGES, "claude-sonnet-4-6", started + ended, [1000, 500, 0, 0], 0.0105],
  [
    "a whole message, with both kinds of cache",
    MESSAGES,
    "claude-haiku-4-5-20251001",
    message({
      input_tokens: 1000,
      output_tokens: 500,
      cache_read_input_tokens: 4000,
      cache_creation_input_tokens: 3000,
      cache_creation: { ephemeral_1h_input_tokens: 1000 },
    }),
    [1000, 500, 4000, 3000],
    0.0084,
  ],
  [
    "a streamed response",
    RESPONSES,
    "gpt-5.5",
    sse(
      { response: { usage: null } },
      {
        response: {
          usage: { input_tokens: 5000, output_tokens: 500, input_tokens_details: cached },
        },
      },
    ),
    [1000, 500, 4000, 0],
    0.022,
  ],
  [
    "a chat completion",
    CHAT,
    "gpt-5.5",
    JSON.stringify({
      usage: { prompt_tokens: 5000, completion_tokens: 500, prompt_tokens_details: cached },
    }),
    [1000, 500, 4000, 0],
    0.022,
  ],
  [
    "Gemini's running totals",
    GEMINI,
    "",
    sse(geminiChunk(5000), geminiChunk(5000, "STOP")),
    [1000, 500, 4000, 0],
    0.00675,
  ],
  [
    "a long prompt in a list of chunks",
    GEMINI,
    "",
    JSON.stringify([geminiChunk(304_000, "STOP")]),
    [300_000, 500, 4000, 0],
    0.7585,
  ],
  [
    "a model that the settings price",
    MESSAGES,
    "claude-opus-5",
    started + ended,
    [1000, 500, 0, 0],
    0.002,
  ],
  [
    "a count of tokens",
    `${MESSAGES}/count_tokens`,
    "claude-opus-5",
    '{"input_tokens":9}',
    [0, 0, 0, 0],
    0,
  ],
])("%s is metered and relayed", async (_, path, model, reply, tokens, usd) => {
  const settings = { prices: { "claude-opus-5": { input: 1, output: 2 } } };
  const { ask, usage } = await start(reply, { settings });
  expect((await ask(path, { model })).text).toBe(reply);
  expect([
    usage.input_tokens,
    usage.output_tokens,
    usage.cache_read_tokens,
    usage.cache_write_tokens,
  ]).toEqual(tokens);
  expect(usage.usd).toBeCloseTo(usd, 8);
});

test("a streamed chat completion is made to report its usage", async () => {
  const { ask, received } = await start("{}");
  await ask(CHAT, { stream: true, stream_options: { include_usage: false } });
  expect(received[0].body.stream_options).toEqual({ include_usage: true });
});

test("an agent that hangs up still pays for the whole answer", async () => {
  const gone = latch();
  const { proxy, send, usage } = await start(async (response) => {
    response.write(started);
    await gone.opened;
    response.end(ended);
  });
  await (await send()).body.cancel();
  const closed = proxy.close();
  await sleep(50);
  gone.open();
  await closed;
  expect(usage).toMatchObject({ input_tokens: 1000, output_tokens: 500 });
});

test("an answer that outlasts its run is charged by its length", async () => {
  const { proxy, send, usage } = await start((response) =>
    response.write(sse({ delta: "x".repeat(900) })),
  );
  await send(RESPONSES, { input: "y".repeat(30_000) });
  await proxy.close();
  expect([Math.round(usage.input_tokens / 100), usage.output_tokens, proxy.fault]).toEqual([
    100,
    300,
    undefined,
  ]);
});

test("parallel requests overlap while they fit, and pass the cap by less than one of them", async () => {
  let open = 0;
  let most = 0;
  const { ask, usage, failure, received } = await start(
    async (response) => {
      most = Math.max(most, ++open);
      await sleep(100);
      open -= 1;
      response.end(message({ input_tokens: 1, output_tokens: 10_000 }));
    },
    { settings: { limits: { usd_per_job: 1 } } },
  );
  await Promise.all(Array.from({ length: 40 }, () => ask()));
  expect([received.length, most > 1, failure().cause]).toEqual([7, true, "spend-limit"]);
  expect(usage.usd).toBeCloseTo(1.05);
});

test("two runs of one job share its cap", async () => {
  const shared = { purse: new Purse(), usdLimit: 1 };
  const reply = message({ input_tokens: 1, output_tokens: 10_000 });
  const runs = [await start(reply, shared), await start(reply, shared)];
  await Promise.all(Array.from({ length: 40 }, (_, at) => runs[at % 2].ask()));
  expect(runs[0].usage.usd + runs[1].usage.usd).toBeCloseTo(1.05);
});

test("a model with no price is capped by tokens, and charged their share of the job's dollars", async () => {
  const { ask, usage, failure, received, proxy } = await start(started + ended, {
    settings: { limits: { usd_per_job: 4, unpriced_tokens_per_job: 7000 } },
  });
  for (let turn = 0; turn < 3; turn += 1) await ask(MESSAGES, { model: "constructor" });
  expect([received.length, usage.usd, failure().cause]).toEqual([2, 4, "spend-limit"]);
  expect([...proxy.account.unpriced]).toEqual(["constructor"]);
});

test.each([
  [401, "Incorrect key real-an***key"],
  [400, '{"error":{"details":[{"reason":"API_KEY_INVALID"}]}}'],
  [429, '{"error":{"code":"insufficient_quota"}}'],
  [403, "Revoked"],
])("%i with %s stops the job for its key, at once and for free", async (status, body) => {
  const { ask, failure, received, usage } = await start((response) =>
    response.writeHead(status).end(body),
  );
  await ask();
  await ask();
  expect([failure().cause, received.length, usage.usd]).toEqual(["model-key", 1, 0]);
  expect(failure().detail).not.toContain("real-");
});

test("a short outage is waited out, unseen by the agent", async () => {
  const { ask, failure, usage } = await start((response, nth) =>
    nth === 1 ? response.writeHead(529).end() : response.end(started + ended),
  );
  expect([(await ask()).status, failure(), usage.turns]).toEqual([200, undefined, 1]);
});

const inAnHour = () => new Date(Date.now() + 3_600_000);

test.each([
  ["seconds", () => ({ "retry-after": "3600" })],
  ["a date", () => ({ "retry-after": inAnHour().toUTCString() })],
  [
    "a duration",
    () => ({
      "x-ratelimit-remaining-tokens": "0",
      "x-ratelimit-reset-tokens": "59m59.5s",
      "x-ratelimit-remaining-requests": "9",
      "x-ratelimit-reset-requests": "5h",
    }),
  ],
  [
    "a time",
    () => ({
      "anthropic-ratelimit-tokens-remaining": "0",
      "anthropic-ratelimit-tokens-reset": inAnHour().toISOString(),
    }),
  ],
  [
    "a subscription's reset",
    () => ({
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": Math.round(inAnHour() / 1000),
    }),
  ],
  ["its body", () => ({}), '{"error":{"details":[{"retryDelay": "3600s"}]}}'],
])(
  "a rate limit that gives its end as %s stops the job until then",
  async (_, headers, body = "") => {
    const { ask, failure, received } = await start((response) =>
      response.writeHead(429, headers()).end(body),
    );
    await ask();
    expect([failure().cause, received.length]).toEqual(["provider", 1]);
    expect((failure().retry_at - Date.now()) / 60_000).toBeCloseTo(60, 0);
  },
);

test("a provider that keeps dropping the connection stops the job, with nothing charged", async () => {
  const { ask, failure, received, usage } = await start((response) => response.destroy(), {
    patienceMs: 1400,
  });
  await ask();
  expect([failure().cause, failure().retry_at, received.length, usage.usd]).toEqual([
    "provider",
    undefined,
    2,
    0,
  ]);
});

test("an error in the middle of a stream is the provider's fault until an answer comes whole", async () => {
  const overloaded = sse({ type: "error", error: { type: "overloaded_error" } });
  const { ask, proxy, usage } = await start((response, nth) =>
    response.end(started + (nth === 1 ? overloaded : ended)),
  );
  await ask();
  expect(proxy.fault.kind).toBe("provider");
  await ask();
  expect([proxy.fault, usage.input_tokens]).toEqual([undefined, 2000]);
});
