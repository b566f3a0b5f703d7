import { Hono, type Context } from "hono";
import { secureHeaders } from "hono/secure-headers";
import { sightOf } from "../store/cards.ts";
import type { Db } from "../store/schema.ts";
import { ASSETS } from "./assets/index.ts";
import { auditPage } from "./pages/audit.ts";
import { frame, MISSING, noticePage, signInPage } from "./pages/frame.ts";
import { homePage, plansPage } from "./pages/lists.ts";
import { planPage } from "./pages/plan.ts";
import { spendPage } from "./pages/spend.ts";
import { signIn, type SignInOptions } from "./sign-in.ts";
import type { Page, Visit } from "./visit.ts";

const headers = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    formAction: ["'self'"],
    baseUri: ["'none'"],
    frameAncestors: ["'none'"],
  },
  // With no referrer at all, a browser would not name the origin of the sign-out form.
  referrerPolicy: "same-origin",
  // That is for whoever runs the domain to decide.
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
});

/** Read-only pages, each showing a person only what GitHub lets them read. */
export function dashboard(db: Db, options: SignInOptions): Hono {
  const { origin, webUrl, log } = options;
  const app = new Hono();
  app.use(headers, (http, next) => {
    http.header("cache-control", "no-store");
    return next();
  });
  for (const { path, type, body } of Object.values(ASSETS))
    app.get(path, (http) =>
      http.body(body, 200, {
        "content-type": type,
        "cache-control": "max-age=31536000, immutable",
      }),
    );
  const viewerOf = signIn(app, options);

  const show = (render: (visit: Visit) => Promise<Page | undefined>) => async (http: Context) => {
    const viewer = await viewerOf(http);
    const url = new URL(http.req.url);
    if (!viewer) return http.html(signInPage(origin, url.pathname + url.search), 401);
    const sight = await sightOf(db, (repo) => viewer.repos.has(repo));
    const page = await render({ viewer, sight, url, webUrl, params: http.req.param() });
    return http.html(frame(viewer, page ?? MISSING), page ? 200 : 404);
  };
  app.get("/", show(homePage));
  app.get("/plans", show(plansPage));
  app.get("/plans/:repo/:number", show(planPage));
  app.get("/spend", show(spendPage));
  app.get("/audit", show(auditPage));

  app.onError((error, http) => {
    log.error({ err: error }, "A dashboard page failed");
    return http.html(
      noticePage(
        "This page cannot be shown",
        "GitHub or the database did not answer. Try again soon.",
      ),
      503,
    );
  });
  return app;
}
