import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export function launchChromium() {
  const executablePath = process.env.PATH.split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find(existsSync);
  if (!executablePath) throw new Error("The dashboard's tests need chromium on PATH.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A page in a browser profile of its own, signed in through the playground and then at `url`. */
export async function signedIn(browser, url, login, options) {
  const page = await (await browser.newContext(options)).newPage();
  await page.goto(url);
  await page.getByRole("link", { name: "Sign in with GitHub" }).click();
  await page.getByRole("button", { name: `Continue as ${login}`, exact: true }).click();
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  return page;
}
