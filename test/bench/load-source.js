// Module hooks that let Node 20 import the project's TypeScript and prompts, as the build does.
import { readFile } from "node:fs/promises";
import { transform } from "esbuild";

const LOADERS = { ts: "ts", md: "text" };

/** A job that runs in this process would print its log among the tables. */
const NO_LOG = new URL("../support/no-log.js", import.meta.url).href;

export async function load(url, context, next) {
  if (url.endsWith("/action/log.ts")) return next(NO_LOG, context);
  const loader = LOADERS[url.split(".").at(-1)];
  if (!loader) return next(url, context);
  const options = { loader, format: "esm", target: "node20" };
  const { code } = await transform(await readFile(new URL(url), "utf8"), options);
  return { format: "module", source: code, shortCircuit: true };
}
