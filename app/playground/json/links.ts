/** GitHub's objects carry many `<name>_url` fields, which no client of ours follows. */
export function links(base: string, names: string): Record<string, string> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [`${name}_url`, `${base}/${name}`]));
}
