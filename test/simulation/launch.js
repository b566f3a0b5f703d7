// Bundles the simulation and runs it, which starts and runs faster than loading each source file.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

const here = (name) => join(import.meta.dirname, name);
const outfile = here(`bundle-${process.pid}.mjs`);
const fewLinks = {
  name: "few-links",
  setup: ({ onLoad }) =>
    onLoad({ filter: /playground.json.links\.ts$/ }, () => ({
      contents: 'export * from "./few-links.js";',
      resolveDir: import.meta.dirname,
    })),
};

await build({
  entryPoints: [here("main.js")],
  outfile,
  bundle: true,
  platform: "node",
  format: "esm",
  packages: "external",
  loader: { ".md": "text" },
  plugins: [fewLinks],
});
const { main } = await import(outfile).finally(() => rm(outfile));
await main();
