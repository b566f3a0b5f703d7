import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import * as z from "zod";
import { submissionShape } from "../../contracts/validate.ts";
import type { Answer } from "../submissions.ts";
import { readWithin } from "./confined.ts";
import type { Conversation } from "./engine.ts";
import { serveMcp, type McpServer, type McpTools } from "./mcp.ts";

export interface SubmitServer extends McpServer {
  /** For a hook after each tool call, which tells the agent when feedback waits. */
  noticeUrl: string;
}

const READ_FEEDBACK = {
  name: "read_feedback",
  description: "Returns the comments that people have sent since you began. Call it between steps.",
  inputSchema: { type: "object" },
};

const READ_LIMIT = 30_000;

const pathRequest = z.object({ path: z.string(), offset: z.int().min(0).default(0) });

const READ_PATH = {
  name: "read_path",
  description: `Lists a folder of the checkout, or returns ${READ_LIMIT} characters of a file from \`offset\`.`,
  inputSchema: z.toJSONSchema(pathRequest, { io: "input" }),
};

const hookCall = z.object({ hook_event_name: z.string() });

export async function startSubmitServer(
  conversation: Conversation,
  withReader: boolean,
): Promise<SubmitServer> {
  const list = [
    {
      name: "submit_result",
      description: "Hands in your result. Call it once, when your work is finished.",
      inputSchema: { ...submissionShape(conversation.role), type: "object" },
    },
    ...(conversation.inbox ? [READ_FEEDBACK] : []),
    ...(withReader ? [READ_PATH] : []),
  ];
  const call: McpTools["call"] = async (name, input) => {
    const { accepted, message } = await (name === READ_PATH.name && withReader
      ? readPath(conversation, input)
      : callTool(conversation, name, input));
    return { isError: !accepted, content: [{ type: "text", text: message }] };
  };
  const server = await serveMcp(
    "planloom",
    { list, call },
    { notice: (request, response) => notify(conversation, request, response) },
  );
  return { ...server, noticeUrl: `${server.url}/notice` };
}

async function callTool(
  { inbox, submit }: Conversation,
  name: string,
  input: unknown,
): Promise<Answer> {
  const feedback = await inbox?.handOver();
  if (name === READ_FEEDBACK.name)
    return { accepted: true, message: feedback ?? "No feedback is waiting." };
  if (feedback === undefined) return submit(input);
  const message = `Not taken yet, because feedback has arrived. This is no rejection. Submit again when you have dealt with it.\n\n${feedback}`;
  return { accepted: false, message };
}

async function readPath({ cwd }: Conversation, input: unknown): Promise<Answer> {
  const { path, offset } = pathRequest.parse(input);
  const text = await readWithin(cwd, path);
  if (text === undefined) return { accepted: false, message: "The checkout has no such path." };
  const end = offset + READ_LIMIT;
  const more = text.length > end ? `\n[More follows from offset ${end}.]` : "";
  return { accepted: true, message: text.slice(offset, end) + more };
}

async function notify(
  { inbox }: Conversation,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const hookSpecificOutput = {
    hookEventName: hookCall.parse(await json(request)).hook_event_name,
    additionalContext: "Feedback on your work is waiting. Call `read_feedback` before you go on.",
  };
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify(inbox?.canHandOver ? { hookSpecificOutput } : {}));
}
