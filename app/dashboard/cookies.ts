import { hkdfSync } from "node:crypto";
import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { EncryptJWT, jwtDecrypt } from "jose";

/** A cookie that a browser can neither read nor change. Every replica derives the same key. */
export class SealedCookie<Content extends Record<string, string>> {
  readonly #name: string;
  readonly #key: Uint8Array;
  readonly #options: Parameters<typeof setCookie>[3];

  constructor(name: string, secret: string, secure: boolean) {
    // The prefix keeps a neighbouring subdomain from setting it.
    this.#name = `${secure ? "__Host-" : ""}planloom-${name}`;
    this.#key = new Uint8Array(hkdfSync("sha256", secret, "", this.#name, 32));
    this.#options = { path: "/", httpOnly: true, sameSite: "Lax", secure };
  }

  async write(http: Context, content: Content, seconds: number): Promise<void> {
    const sealed = await new EncryptJWT(content)
      .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
      .setExpirationTime(`${seconds}s`)
      .encrypt(this.#key);
    setCookie(http, this.#name, sealed, { ...this.#options, maxAge: seconds });
  }

  /** One that is missing, altered or expired reads as nothing. */
  read(http: Context): Promise<Content | undefined> {
    return jwtDecrypt<Content>(getCookie(http, this.#name) ?? "", this.#key, {
      keyManagementAlgorithms: ["dir"],
    }).then(
      ({ payload }) => payload,
      () => undefined,
    );
  }

  clear(http: Context): void {
    deleteCookie(http, this.#name, this.#options);
  }
}
