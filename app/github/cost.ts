/** What one request counts for under GitHub's limits. */
export interface Cost {
  api: "core" | "graphql";
  writes: boolean;
  /** It makes or changes something on an issue or a pull request. */
  content: boolean;
}

export const CONTENT_WRITE: Cost = { api: "core", writes: true, content: true };

/** GitHub does not say what it counts as content. The choice is explained in docs/budgets.md. */
export function costOf(method: string, url: string, query: unknown): Cost {
  if (url === "/graphql") {
    const writes = String(query).startsWith("mutation");
    return { api: "graphql", writes, content: writes && !String(query).includes("updateRefs(") };
  }
  const writes = method !== "GET";
  const content = writes && /\/repos\/[^/]+\/[^/]+\/(issues|pulls|labels)\b/.test(url);
  return { api: "core", writes, content };
}
