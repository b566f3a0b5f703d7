import { copyFile, cp, rm } from "node:fs/promises";
import { build } from "esbuild";

const shared = {
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20",
  splitting: true,
  loader: { ".md": "text" },
  logLevel: "warning",
};

await rm("dist", { recursive: true, force: true });
await Promise.all([
  build({
    ...shared,
    entryPoints: { planloom: "app/cli/main.ts", solver: "app/solver/child.ts" },
    outdir: "dist",
    packages: "external",
    banner: { js: "#!/usr/bin/env node" },
  }),
  build({
    ...shared,
    entryPoints: ["action/main.ts"],
    outdir: "dist/action",
    outExtension: { ".js": ".mjs" },
    minify: true,
    // Bundled CommonJS libraries load Node's own modules through `require`.
    banner: {
      js: 'import{createRequire as $require}from"node:module";const require=$require(import.meta.url);',
    },
  }),
]);
await copyFile("action/action.yml", "dist/action/action.yml");

await copyFile("docs/reference/settings.schema.json", "dist/action/settings.schema.json");
await cp("app/cli/eval/cases", "dist/eval", { recursive: true });
