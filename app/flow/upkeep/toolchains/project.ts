import { parse as parseToml } from "smol-toml";
import { isRecord, valueAt } from "../../../../contracts/shape.ts";

export interface Toolchain {
  setup: string[];
  gate: string[];
  /** Workflow steps, as YAML. */
  steps: string[];
  /** For `sandbox.hosts`. */
  hosts: string[];
}

export interface Ecosystem {
  files: string[];
  propose: (project: Project) => Partial<Toolchain>;
}

/** A repository's top level. A file that is missing or malformed reads as an empty one. */
export class Project {
  readonly #names: readonly string[];
  readonly #texts: Record<string, string>;

  constructor(names: readonly string[], texts: Record<string, string>) {
    this.#names = names;
    this.#texts = texts;
  }

  /** The first of these that is there. */
  find(...names: string[]): string | undefined {
    return names.find((name) => this.#names.includes(name));
  }

  text(...names: string[]): string {
    return names
      .map((name) => (this.#texts[name] ?? "").replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n"))
      .join("\n");
  }

  data(name: string): Record<string, unknown> {
    try {
      const text = this.text(name);
      return tableAt(name.endsWith(".json") ? JSON.parse(text) : parseToml(text));
    } catch {
      return {};
    }
  }
}

export function tableAt(value: unknown, ...path: string[]): Record<string, unknown> {
  const found = valueAt(value, path);
  return isRecord(found) ? found : {};
}

/** The items that are not `false` or missing. */
export function present(...items: unknown[]): string[] {
  return items.filter((item) => typeof item === "string");
}

/** The host of each HTTPS address that directly follows `lead`. */
export function hostsAfter(lead: RegExp, text: string): string[] {
  const address = new RegExp(`(?:${lead.source})https://([\\w-]+(?:\\.[\\w-]+)+)[/"'<\\s]`, "g");
  return [...text.matchAll(address)].flatMap(([, host]) => host?.toLowerCase() ?? []);
}

export function step(uses: string, inputs: Record<string, string | boolean>): string {
  const lines = Object.entries(inputs).map(
    ([key, value]) => `    ${key}: ${JSON.stringify(value)}`,
  );
  return [`- uses: ${uses}`, "  with:", ...lines].join("\n");
}
