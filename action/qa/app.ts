import { once } from "node:events";
import { createServer, type AddressInfo, type Socket } from "node:net";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { QaSettings } from "../../contracts/qa.ts";
import { JobStopped } from "../job-stopped.ts";
import { logOutput } from "../log.ts";
import type { Session } from "../session.ts";
import type { BrowserServer } from "./browser.ts";
import { stageArguments } from "./stage.ts";

export interface App {
  settings: QaSettings;
  browser: BrowserServer;
}

/** Starts the app and a browser beside it for as long as `work` runs. No `result` if it did not start. */
export async function withApp<Result>(
  session: Session,
  { settings, browser }: App,
  work: (playwright: Client) => Promise<Result>,
): Promise<{ result?: Result; log: string }> {
  const listener = createServer();
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const { port } = listener.address() as AddressInfo;
  const { start, url, ready_seconds: readySeconds } = settings;
  const { env, launch } = session.sandbox.commands(session);
  const finished = new AbortController();
  const exit = launch(
    process.execPath,
    stageArguments({ start, url, readySeconds, port, server: browser.args }),
    {
      cwd: session.workspace.path,
      env,
      signal: AbortSignal.any([session.signal, finished.signal]),
      ports: [port],
      readable: browser.readable,
    },
  );
  let result: Result | undefined;
  try {
    const socket = await Promise.race([
      new Promise<Socket>((resolve) => listener.once("connection", resolve)),
      exit.then(() => undefined),
    ]);
    if (socket) result = await work(await connect(socket));
  } finally {
    listener.close();
    finished.abort();
    logOutput(start, (await exit).log);
  }
  session.signal.throwIfAborted();
  return { result, log: (await exit).log };
}

async function connect(socket: Socket): Promise<Client> {
  const client = new Client({ name: "planloom", version: "1" });
  socket.on("error", () => {}).on("close", () => void client.close());
  // Despite its name, this transport serves either end of any pair of streams.
  await client.connect(new StdioServerTransport(socket, socket)).catch(() => {
    throw new JobStopped("qa-start", "Playwright's MCP server did not start. See the job's log.");
  });
  return client;
}
