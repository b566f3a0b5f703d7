import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { isScreenshot, SCREENSHOT_LIMITS, type TestRun } from "../../contracts/qa.ts";
import { isQuestion } from "../../contracts/role.ts";
import { qaTester, type TesterTask } from "../../contracts/roles/qa_tester/contract.ts";
import { serveMcp } from "../engines/mcp.ts";
import { JobStopped, unlessSilent } from "../job-stopped.ts";
import { runRole } from "../run-role.ts";
import type { Session } from "../session.ts";

/** These run code outside the page, touch the runner's files, or lose the page before its screenshot. */
const WITHHELD = new Set([
  "browser_run_code_unsafe",
  "browser_file_upload",
  "browser_drop",
  "browser_close",
]);

export interface Tested {
  result: TestRun["result"];
  /** PNGs in base64, ending with the page as the tester left it. */
  pictures: string[];
}

/** Gives one test to a fresh agent, with the browser's tools. */
export async function runTester(
  session: Session,
  playwright: Client,
  task: TesterTask,
): Promise<Tested> {
  const list = (await playwright.listTools()).tools.filter(({ name }) => !WITHHELD.has(name));
  const tools = list.map(({ name }) => name);
  const pictures: string[] = [];
  async function call(name: string, input: Record<string, unknown>): Promise<CallToolResult> {
    if (!tools.includes(name)) throw new Error(`There is no tool ${name}.`);
    // Given a file's name, a tool would write where the agent cannot read, and return nothing.
    const { filename: _unused, ...rest } = input;
    const answer = (await playwright.callTool({ name, arguments: rest })) as CallToolResult;
    for (const part of answer.content)
      if (part.type === "image" && isScreenshot(part.data)) pictures.push(part.data);
    return answer;
  }

  // No agent is paid to find out that the browser cannot start.
  const { isError, content } = await call("browser_snapshot", {});
  if (isError) {
    const said = content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
    throw new JobStopped("qa-start", `The browser did not start.\n${said}`);
  }
  const server = await serveMcp("browser", { list, call });
  try {
    const browser = { ...server, tools };
    const result = await runRole({ ...session, browser }, qaTester, task).catch(unlessSilent);
    // The result stands even if the browser has died since.
    await call("browser_take_screenshot", { type: "png" }).catch(() => undefined);
    return {
      result: isQuestion(result) ? undefined : result,
      pictures: [...new Set(pictures)].slice(-SCREENSHOT_LIMITS.perTest),
    };
  } finally {
    server.close();
    await playwright.callTool({ name: "browser_close" }).catch(() => undefined);
  }
}
