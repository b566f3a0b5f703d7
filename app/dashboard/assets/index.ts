import { createHash } from "node:crypto";
import { SCRIPT } from "./script.ts";
import { STYLE } from "./style.ts";

const LOGO = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#4f46e5"/><path d="M9 5v7m0 6v1M15 5v1m0 6v7M5 9h1m6 0h7M5 15h7m6 0h1" stroke="#fff" stroke-width="2.2" stroke-linecap="round"/></svg>`;

/** Each is named by its content, so that a browser may keep it for good. */
export const ASSETS = {
  style: asset("css", "text/css; charset=utf-8", STYLE),
  script: asset("js", "text/javascript; charset=utf-8", SCRIPT),
  logo: asset("svg", "image/svg+xml", LOGO),
};

function asset(
  extension: string,
  type: string,
  body: string,
): Record<"path" | "type" | "body", string> {
  const name = createHash("sha256").update(body).digest("hex").slice(0, 12);
  return { path: `/assets/${name}.${extension}`, type, body };
}
