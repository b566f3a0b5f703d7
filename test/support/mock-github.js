import { generateKeyPairSync } from "node:crypto";
import { pino } from "pino";
import { Probot } from "probot";
import { expect, onTestFinished } from "vitest";
import { GitHub, PlainOctokit } from "../../app/github/client.ts";

export const API = "http://127.0.0.1:2";
export const REPO = "/repos/acme/shop";
export const OURS = { login: "planloom[bot]", type: "Bot" };

export const privateKey = generateKeyPairSync("rsa", { modulusLength: 2048 })
  .privateKey.export({ type: "pkcs8", format: "pem" })
  .toString();

/**
 * The App's real client for `acme/shop`, with nock in GitHub's place until the test ends. The test
 * fails if a reply that it set up is never asked for.
 */
export async function mockGitHub() {
  // Importing nock switches it on, and test files share their process.
  const { default: nock } = await import("nock");
  if (!nock.isActive()) nock.activate();
  nock.disableNetConnect();
  const api = nock(API);
  onTestFinished(() => {
    const unused = api.pendingMocks();
    nock.abortPendingRequests();
    nock.cleanAll();
    nock.enableNetConnect();
    nock.restore();
    expect(unused).toEqual([]);
  });
  nock(API)
    .persist()
    .get("/app")
    .optionally()
    .reply(200, { slug: "planloom" })
    .post(/^\/app\/installations\/\d+\/access_tokens$/)
    .optionally()
    .reply(201, { token: "dummy", expires_at: "2100-01-01T00:00:00Z", permissions: {} });

  const log = pino({ level: "silent" });
  const probot = new Probot({ appId: 1, privateKey, baseUrl: API, log, Octokit: PlainOctokit });
  const github = new GitHub(await probot.ready(), 0);

  /** Serves each of `bodies` as one page of the list at `path`. */
  function pages(path, ...bodies) {
    for (const [at, body] of bodies.entries()) {
      const link = `<${API}${REPO}${path}?page=${at + 2}>; rel="next"`;
      api
        .get(REPO + path)
        .query(({ page = "1" }) => Number(page) === at + 1)
        .reply(200, body, at + 1 < bodies.length ? { link } : {});
    }
  }
  return { api, pages, github, client: await github.repo(1, "acme/shop") };
}
