import { exchangeFaults, webhookFaults } from "./github-schemas.js";

/** git itself, sign-in, and the services that take and serve artifacts, have no published schema. */
const NOT_THE_API = /^\/(login|twirp|_storage)\/|\/(info\/refs|git-\w+-pack)$/;

/** Checks all of a playground's traffic against GitHub's schemas, and returns the list of faults. */
export function watchTraffic(playground) {
  const faults = [];
  playground.intercept(async (request, forward) => {
    const url = new URL(request.url);
    if (NOT_THE_API.test(url.pathname)) return forward();
    const text = request.body && (await request.clone().text());
    const response = await forward();
    if ([301, 307].includes(response.status)) return response;
    const isJson = response.headers.get("content-type")?.includes("json");
    const json = isJson ? await response.text() : undefined;
    const received = isJson ? JSON.parse(json) : undefined;
    const exchange = {
      method: request.method,
      url,
      sent: text ? JSON.parse(text) : undefined,
      status: response.status,
      received,
    };
    const broken =
      response.status === 500 || received?.message?.includes("no such route")
        ? [received?.message]
        : [];
    faults.push(
      ...[...broken, ...exchangeFaults(exchange)].map(
        (fault) => `${request.method} ${url.pathname}: ${fault}`,
      ),
    );
    return isJson ? new Response(json, response) : response;
  });
  playground.webhooks.carry = (delivery) => {
    faults.push(
      ...webhookFaults(delivery.name, delivery.payload).map(
        (fault) => `${delivery.name}.${delivery.payload.action}: ${fault}`,
      ),
    );
    return delivery.send();
  };
  return faults;
}
