import type { LocalStack } from "./local-stack.ts";

export interface ApiCall {
  method: string;
  path: string;
  writes: boolean;
  /** GitHub answered 304, which counts against no rate limit. */
  unchanged?: boolean;
}

/** Collects, from now on, every request that the App makes with its installation's token. */
export function meterApi({ playground, identity }: LocalStack): ApiCall[] {
  const calls: ApiCall[] = [];
  playground.intercept(async (request, forward) => {
    const token = request.headers.get("authorization")?.split(" ")[1] ?? "";
    const path = new URL(request.url).pathname;
    // Artifacts are downloaded from storage, which is no part of the API.
    if (playground.hub.actorFor(token)?.app !== identity || path.startsWith("/_storage/"))
      return forward();
    const { method } = request;
    const writes =
      path === "/graphql"
        ? /"query":\s*"mutation/.test(await request.clone().text())
        : method !== "GET";
    const call: ApiCall = { method, path, writes };
    calls.push(call);
    const response = await forward();
    call.unchanged = response.status === 304;
    return response;
  });
  return calls;
}
