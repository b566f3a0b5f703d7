import { LRUCache } from "lru-cache";
import type * as z from "zod";
import type { RepoClient } from "./client.ts";
import { hasStatus } from "./errors.ts";

const KEPT_CHARACTERS = 16_000_000;
const PAGE_SIZE = 100;

type Query = Record<string, unknown>;

/**
 * Reads that cost no quota while their answer stays the same. GitHub ties an ETag to the token,
 * so each costs one request again when that is renewed, once an hour.
 */
export class Conditional {
  readonly #kept = new LRUCache<string, { etag: string; json: string }>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: ({ etag, json }, key) => key.length + etag.length + json.length,
  });

  /** `path` is below the repository's. Only what `shape` keeps of the answer is remembered. */
  async get<Shape>(
    { octokit, at }: RepoClient,
    path: string,
    parameters: Query,
    shape: z.ZodType<Shape>,
  ): Promise<Shape> {
    const key = JSON.stringify([at, path, parameters]);
    const kept = this.#kept.get(key);
    try {
      const { data, headers } = await octokit.request(`GET /repos/{owner}/{repo}${path}`, {
        ...at,
        ...parameters,
        headers: kept ? { "if-none-match": kept.etag } : {},
      });
      const value = shape.parse(data);
      if (headers.etag) this.#kept.set(key, { etag: headers.etag, json: JSON.stringify(value) });
      return value;
    } catch (error) {
      if (kept && hasStatus(error, 304)) return JSON.parse(kept.json) as Shape;
      throw error;
    }
  }

  /** Every page, or those up to the first whose last row `isEnough`. */
  async list<Row>(
    client: RepoClient,
    path: string,
    parameters: Query,
    shape: z.ZodType<Row[]>,
    isEnough: (last: Row) => boolean = () => false,
  ): Promise<Row[]> {
    const all: Row[] = [];
    for (let page = 1; ; page += 1) {
      const rows = await this.get(
        client,
        path,
        { ...parameters, per_page: PAGE_SIZE, page },
        shape,
      );
      all.push(...rows);
      // A full page keeps its ETag when another is added after it, so its links cannot be trusted.
      const last = rows[PAGE_SIZE - 1];
      if (last === undefined || isEnough(last)) return all;
    }
  }
}
