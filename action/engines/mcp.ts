import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type CallToolResult,
} from "@modelcontextprotocol/sdk/types.js";

export interface McpTools {
  list: readonly { name: string }[];
  call(name: string, input: Record<string, unknown>): Promise<CallToolResult>;
}

export interface McpServer {
  port: number;
  url: string;
  close(): void;
}

type Route = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** Serves tools on loopback, at an address that only the agent is told. `below` adds paths under it. */
export async function serveMcp(
  name: string,
  tools: McpTools,
  below: Record<string, Route> = {},
): Promise<McpServer> {
  const path = `/${randomUUID()}`;
  const routes = new Map<string, Route>([
    [path, (...call) => answer(name, tools, ...call)],
    ...Object.entries(below).map(([step, route]) => [`${path}/${step}`, route] as const),
  ]);
  const http = createServer((request, response) => {
    const route = routes.get(request.url ?? "");
    if (!route) response.writeHead(404).end();
    else if (request.method !== "POST") response.writeHead(405).end();
    else route(request, response).catch(() => response.destroy());
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const { port } = http.address() as AddressInfo;
  return {
    port,
    url: `http://127.0.0.1:${port}${path}`,
    close: () => http.close().closeAllConnections(),
  };
}

async function answer(
  name: string,
  tools: McpTools,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  // The low-level server, because the high-level one would reject the near misses that we accept.
  const server = new Server({ name, version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.list }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }) =>
    tools.call(params.name, params.arguments ?? {}),
  );
  const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  await transport.handleRequest(request, response);
}
