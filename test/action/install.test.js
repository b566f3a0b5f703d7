import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { CLAUDE_CODE } from "../../action/engines/claude.ts";
import { install, toolFolder } from "../../action/engines/install.ts";
import { folderWith } from "../support/folders.js";

/** Like the real package, this one has its executable only once its install script has run. */
async function packStandIn(version) {
  const manifest = {
    name: CLAUDE_CODE.package,
    version,
    bin: { [CLAUDE_CODE.bin]: "cli" },
    scripts: { postinstall: "sh finish.sh" },
  };
  const cwd = folderWith({
    "package/package.json": JSON.stringify(manifest),
    "package/cli": "#!/bin/sh\n",
    "package/finish.sh": `echo "echo ${version} key=$ANTHROPIC_API_KEY" >> cli\n`,
  });
  await execa("tar", ["-czf", "package.tgz", "package"], { cwd });
  return { manifest, tarball: readFileSync(join(cwd, "package.tgz")) };
}

/** A runner with an empty tool cache, whose npm registry is on loopback and has `versions`. */
async function runnerWith(versions) {
  const packages = await Promise.all(versions.map(packStandIn));
  const asked = [];
  const server = createServer(({ url, headers }, response) => {
    asked.push(url);
    const wanted = packages.find(({ manifest }) => url === `/${manifest.version}.tgz`);
    const listed = packages.map(({ manifest }) => [
      manifest.version,
      { ...manifest, dist: { tarball: `http://${headers.host}/${manifest.version}.tgz` } },
    ]);
    const listing = {
      name: CLAUDE_CODE.package,
      "dist-tags": { latest: versions.at(-1) },
      versions: Object.fromEntries(listed),
    };
    response.end(wanted?.tarball ?? JSON.stringify(listing));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());

  const env = {
    PATH: process.env.PATH,
    HOME: folderWith(),
    ANTHROPIC_API_KEY: "dummy",
    npm_config_registry: `http://127.0.0.1:${server.address().port}`,
    npm_config_update_notifier: "false",
    npm_config_ignore_scripts: "true",
    // Has npm 11 refuse an unnamed install script, which npm 12 skips by default.
    npm_config_strict_allow_scripts: "true",
  };
  const runner = { runnerEnv: env, toolCache: folderWith(), signal: new AbortController().signal };
  const cached = () => readdirSync(dirname(toolFolder(CLAUDE_CODE, runner.toolCache)));
  return { runner, asked, cached };
}

test("two jobs install the pinned version at once, without the model key, and a third reuses it", async () => {
  const { runner, asked, cached } = await runnerWith([CLAUDE_CODE.version, "99.0.0"]);
  const [first, second] = await Promise.all([1, 2].map(() => install(CLAUDE_CODE, runner)));

  expect(second).toBe(first);
  expect((await execa(first)).stdout).toBe(`${CLAUDE_CODE.version} key=`);
  expect(cached()).toEqual([process.arch]);

  asked.length = 0;
  expect(await install(CLAUDE_CODE, runner)).toBe(first);
  expect(asked).toEqual([]);
});

test("a failed install names the package, and leaves nothing in the cache", async () => {
  const { runner, cached } = await runnerWith(["99.0.0"]);

  await expect(install(CLAUDE_CODE, runner)).rejects.toThrow(
    /Could not install @anthropic-ai\/claude-code@[\s\S]*No matching version/,
  );
  expect(cached()).toEqual([]);
});
