import { copyFile, cp, rm } from "node:fs/promises";
import { build } from "esbuild";

const shared = {
  bundle: true,
  platform: "node",
  format: "esm",
  splitting: true,
  loader: { ".md": "text" },
  logLevel: "warning",
};

await rm("dist", { recursive: true, force: true });
await Promise.all([
  build({
    ...shared,
    entryPoints: {
      planloom: "app/cli/main.ts",
      solver: "app/solver/child.ts",
      skeletons: "app/solver/skeletons-child.ts",
    },
    outdir: "dist",
    target: "node26",
    packages: "external",
    banner: { js: "#!/usr/bin/env node" },
  }),
  build({
    ...shared,
    entryPoints: ["action/main.ts"],
    outdir: "dist/action",
    // The runner supplies the Action's Node, which action.yml names.
    target: "node24",
    // One bundled library misspells `sideEffects`.
    logOverride: { "package.json": "silent" },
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
