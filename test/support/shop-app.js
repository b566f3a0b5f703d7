import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export const QA = { start: "node server.mjs", url: "http://localhost:4173" };

/** Serves `cart.html`. Its second port stands for a service that is no part of the app. */
export const SHOP = {
  "cart.html": "<h1>Tea shop</h1>",
  "server.mjs": `
    import { readFileSync } from "node:fs";
    import { createServer } from "node:http";
    const [port = 4173, other = 0] = process.argv.slice(2).map(Number);
    const page = readFileSync("cart.html");
    const service = createServer((_, response) => response.end("The other service"));
    service.listen(other, "127.0.0.1", () =>
      createServer(({ url }, response) => {
        const location = "http://127.0.0.1:" + service.address().port;
        if (url === "/away") response.writeHead(302, { location }).end();
        else response.setHeader("content-type", "text/html").end(page);
      }).listen(port, "127.0.0.1"),
    );`,
};

export function cartPage(price) {
  return `<h1>Tea shop</h1><button id="tea" value="3">Add tea</button><p id="sum">Total: $0</p>
    <script>let total = 0; tea.onclick = () => (sum.textContent = "Total: $" + (total += ${price}));</script>`;
}

export const CART_TEST = {
  id: "two-teas",
  steps: ["Open the shop.", "Press “Add tea” twice."],
  expected: "The total reads $6.",
};

/** Calls a tool of the browser that a scripted tester was given, and returns what it says. */
export async function browserOf({ env }) {
  const client = new Client({ name: "tester", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(env.PLANLOOM_BROWSER)));
  return async (name, input = {}) =>
    (await client.callTool({ name, arguments: input })).content[0].text;
}

/** Carries out `CART_TEST`, knowing only what the browser shows. */
export async function testCart(run) {
  const use = await browserOf(run);
  await use("browser_navigate", { url: run.task.url });
  const [, target] = /button "Add tea" \[ref=(\w+)\]/.exec(await use("browser_snapshot"));
  await use("browser_click", { target });
  await use("browser_click", { target });
  const [observed, total] = /Total: (\$\d+)/.exec(await use("browser_snapshot"));
  return total === "$6"
    ? { status: "passed", observed }
    : { status: "failed", observed, findings: [`Two teas cost ${total}.`] };
}
