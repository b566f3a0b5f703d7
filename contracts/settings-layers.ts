import { readSettingsFile } from "./settings-file.ts";
import {
  ORGANISATION_REPO,
  SETTINGS_PATH,
  settingsSchema,
  SHARED_CAPS,
  type Settings,
} from "./settings.ts";
import { isRecord, type Shape, shapeOf, valueAt } from "./shape.ts";
import { fieldPath } from "./text.ts";
import type { LineError, YamlFile } from "./yaml-file.ts";

export interface SettingsNote extends LineError {
  file: "repository" | "organisation";
}

export type ResolvedSettings =
  | { ok: true; settings: Settings; warnings: SettingsNote[] }
  | { ok: false; errors: SettingsNote[] };

export interface OrganisationFile {
  /** Empty if there is no such file. */
  text: string;
  /** Some of the repository's readers may not read it. */
  confidential?: boolean;
}

/** A repository's settings, over its organisation's. A file that stands alone may raise any cap. */
export function parseSettings(text: string, organisation?: OrganisationFile): ResolvedSettings {
  const own = readSettingsFile(text);
  const base = readSettingsFile(organisation?.text ?? "");
  const confidential = organisation?.confidential;
  const errors = [
    ...base.errors.map(({ line, message }): SettingsNote => ({
      file: "organisation",
      line,
      message: confidential
        ? "This file is private. Run `planloom config` on it to see the error."
        : message,
    })),
    ...own.errors.map((error): SettingsNote => ({ file: "repository", ...error })),
  ];
  if (errors.length > 0) return { ok: false, errors };

  const withheld = confidential ? pathsWithText(base.values, shapeOf(settingsSchema)) : [];
  const inherited = without(base.values, withheld);
  const parsed = settingsSchema.safeParse(merge(inherited, own.values));
  if (!parsed.success) {
    // Each file is sound by itself, so these are values that neither gives.
    const missing = parsed.error.issues.map(({ path, message }): SettingsNote => {
      const isOwn = valueAt(own.values, path.slice(0, -1)) !== undefined;
      return {
        file: isOwn ? "repository" : "organisation",
        line: (isOwn ? own : base).lineOf(path),
        message: `${fieldPath(path)}: ${message}`,
      };
    });
    return { ok: false, errors: missing };
  }
  const settings = parsed.data;
  const warnings = withheld.map((path): SettingsNote => ({
    file: "organisation",
    line: base.lineOf(path),
    message: `${fieldPath(path)} is not inherited, because this repository's comments and logs would show the text of a more private file. Set it in the repository's own.`,
  }));
  if (organisation) warnings.push(...lowerSharedCaps(settings, inherited, own));
  return { ok: true, settings, warnings };
}

export function describeErrors(notes: readonly (LineError & Partial<SettingsNote>)[]): string {
  return notes
    .map(
      ({ file, line, message }) =>
        `${file === "organisation" ? "the organisation's file, " : ""}line ${line}: ${message}`,
    )
    .join("\n");
}

function merge(base: unknown, own: unknown, path = ""): unknown {
  if (base === undefined || own === undefined) return own ?? base;
  if (path === ".protected_paths") return [...new Set([base, own].flat())];
  if (!isRecord(base) || !isRecord(own)) return own;
  return Object.fromEntries(
    Object.keys({ ...base, ...own }).map((key) => [
      key,
      merge(valueAt(base, [key]), valueAt(own, [key]), `${path}.${key}`),
    ]),
  );
}

function lowerSharedCaps({ limits }: Settings, inherited: unknown, own: YamlFile): SettingsNote[] {
  const ceilings = settingsSchema.shape.limits.parse(valueAt(inherited, ["limits"]));
  const warnings: SettingsNote[] = [];
  for (const cap of SHARED_CAPS.filter((one) => limits[one] > ceilings[one])) {
    limits[cap] = ceilings[cap];
    warnings.push({
      file: "repository",
      line: own.lineOf(["limits", cap]),
      message: `limits.${cap} is lowered to ${ceilings[cap]}. The whole installation shares it, so only ${SETTINGS_PATH} in the owner's ${ORGANISATION_REPO} repository can raise it.`,
    });
  }
  return warnings;
}

/** The settings that hold a person's own words, as opposed to numbers, switches and choices. */
function pathsWithText(value: unknown, { properties, enum: choices }: Shape): string[][] {
  if (properties && isRecord(value)) {
    return Object.entries(value).flatMap(([key, field]) =>
      // A protection must not lapse. Comments name the file that it stopped, not the pattern.
      key === "protected_paths"
        ? []
        : pathsWithText(field, properties[key] ?? {}).map((path) => [key, ...path]),
    );
  }
  const isPlain = [value].flat().every((one) => ["number", "boolean"].includes(typeof one));
  return choices || isPlain ? [] : [[]];
}

function without(value: unknown, paths: readonly string[][]): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, field]) => {
      const below = paths.flatMap(([first, ...rest]) => (first === key ? [rest] : []));
      return below.some((path) => path.length === 0) ? [] : [[key, without(field, below)]];
    }),
  );
}
