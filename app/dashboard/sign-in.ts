import { createHash, randomBytes } from "node:crypto";
import type { Context, Hono } from "hono";
import { LRUCache } from "lru-cache";
import type { Logger } from "pino";
import { messageOf } from "../../contracts/text.ts";
import { hasStatus } from "../github/errors.ts";
import {
  exchangeCode,
  readViewer,
  revokeToken,
  type OAuthClient,
  type Viewer,
} from "../github/viewer.ts";
import { SealedCookie } from "./cookies.ts";
import { signInPage } from "./pages/frame.ts";

const ATTEMPT_SECONDS = 10 * 60;
/** As long as GitHub's user tokens last, where they expire. */
const SESSION_SECONDS = 8 * 3600;
/** For this long, somebody who has lost access to a repository may still see it. */
const ACCESS_MS = 60_000;

export interface SignInOptions extends OAuthClient {
  /** The origin at which people reach the dashboard. */
  origin: string;
  log: Logger;
}

/** Adds the routes of GitHub's web flow. Returns a way to tell who is asking. */
export function signIn(
  app: Hono,
  options: SignInOptions,
): (http: Context) => Promise<Viewer | undefined> {
  const { clientId, clientSecret, origin, webUrl, log } = options;
  const secure = origin.startsWith("https:");
  const attempt = new SealedCookie<{ state: string; verifier: string; to: string }>(
    "attempt",
    clientSecret,
    secure,
  );
  const session = new SealedCookie<{ token: string }>("session", clientSecret, secure);
  const viewers = new LRUCache<string, Viewer>({
    max: 1000,
    ttl: ACCESS_MS,
    ignoreFetchAbort: true,
    fetchMethod: (token) => readViewer(options, token),
  });
  const redirect_uri = `${origin}/auth/callback`;

  app.get("/auth/login", async (http) => {
    const [state, verifier] = [random(), random()];
    const to = returnPath(http.req.query("to"));
    await attempt.write(http, { state, verifier, to }, ATTEMPT_SECONDS);
    const query = new URLSearchParams({
      client_id: clientId,
      redirect_uri,
      state,
      code_challenge: createHash("sha256").update(verifier).digest("base64url"),
      code_challenge_method: "S256",
    });
    return http.redirect(`${webUrl}/login/oauth/authorize?${query.toString()}`);
  });

  app.get("/auth/callback", async (http) => {
    const { code, state } = http.req.query();
    const begun = await attempt.read(http);
    attempt.clear(http);
    const granted =
      begun && code && state === begun.state
        ? await exchangeCode(options, { code, code_verifier: begun.verifier, redirect_uri })
        : undefined;
    if (!begun || !granted)
      return http.html(
        signInPage(origin, begun?.to ?? "/", "That sign-in was declined, or has expired."),
        400,
      );
    const seconds = Math.min(granted.expires_in ?? Infinity, SESSION_SECONDS);
    await session.write(http, { token: granted.access_token }, seconds);
    return http.redirect(origin + begun.to);
  });

  app.post("/auth/logout", async (http) => {
    if (http.req.header("origin") !== origin) return http.text("Forbidden", 403);
    const { token } = (await session.read(http)) ?? {};
    session.clear(http);
    if (token) {
      // A copy of the cookie is then worth nothing.
      await revokeToken(options, token).catch((error: unknown) =>
        log.warn({ reason: messageOf(error) }, "A person's token could not be revoked"),
      );
      viewers.delete(token);
    }
    return http.redirect("/", 303);
  });

  return async (http) => {
    const { token } = (await session.read(http)) ?? {};
    try {
      return token ? await viewers.fetch(token) : undefined;
    } catch (error) {
      if (!hasStatus(error, 401)) throw error;
      session.clear(http);
      return undefined;
    }
  };
}

function random(): string {
  return randomBytes(32).toString("base64url");
}

/** Only a short path of the dashboard's own pages. */
function returnPath(to = ""): string {
  return /^\/(?!\/|auth\/)[\w/?=&-]{0,200}$/.test(to) ? to : "/";
}
