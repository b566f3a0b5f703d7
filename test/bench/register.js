// Lets Node import the project's prompts as text, as the build does.
import { readFileSync } from "node:fs";
import { registerHooks } from "node:module";

/** A job that runs in this process would print its log among the tables. */
const NO_LOG = new URL("../support/no-log.js", import.meta.url).href;

registerHooks({
  load(url, context, next) {
    if (url.endsWith("/action/log.ts")) return next(NO_LOG, context);
    if (!url.endsWith(".md")) return next(url, context);
    const source = `export default ${JSON.stringify(readFileSync(new URL(url), "utf8"))};`;
    return { format: "module", source, shortCircuit: true };
  },
});
