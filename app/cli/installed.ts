import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parse } from "yaml";
import * as z from "zod";
import type { ShippedAction } from "../effects/context.ts";

const appManifest = z.looseObject({
  default_permissions: z.record(z.string(), z.enum(["read", "write"])),
  default_events: z.array(z.string()),
});

export function packageRoot(folder = import.meta.dirname): string {
  return existsSync(join(folder, "app.yml")) || folder === dirname(folder)
    ? folder
    : packageRoot(dirname(folder));
}

export async function readAppManifest(): Promise<z.infer<typeof appManifest>> {
  return appManifest.parse(parse(await readFile(join(packageRoot(), "app.yml"), "utf8")));
}

export const builtAction: ShippedAction = {
  async files() {
    const folder = join(packageRoot(), "dist/action");
    const read = async (name: string): Promise<[string, Buffer]> => [
      name,
      await readFile(join(folder, name)),
    ];
    return Object.fromEntries(await Promise.all((await readdir(folder)).map(read)));
  },
};
