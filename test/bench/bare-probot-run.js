// Probot with a handler that does nothing, as the yardstick for taking webhooks.
import { createServer } from "node:http";
import { Probot } from "probot";

const {
  APP_ID: appId,
  PRIVATE_KEY: privateKey,
  WEBHOOK_SECRET: secret,
  GITHUB_API_URL: baseUrl,
} = process.env;
const probot = new Probot({ appId, privateKey, secret, baseUrl });
probot.on("issues.closed", () => {});
const webhooks = await probot.getNodeMiddleware();
const server = createServer(
  (request, response) =>
    void webhooks(request, response, () => {
      const { user, system } = process.cpuUsage();
      response.end(`process_cpu_seconds_total ${(user + system) / 1e6}`);
    }),
).listen(0, "127.0.0.1", () => {
  const url = `http://127.0.0.1:${server.address().port}${probot.webhookPath}`;
  console.log(JSON.stringify({ url, msg: "Listening for webhooks" }));
});
