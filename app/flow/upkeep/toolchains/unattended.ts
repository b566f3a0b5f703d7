const UNFIT = [
  // Never ends.
  /--watch(All)?(?![\w-]|[= ]false)|\b(nodemon|watchexec|chokidar|onchange|entr|ptw)\s/,
  /\b(tsc|mocha|ava|vitest|rollup|webpack)\b[^&|;\n]* -w\b|\b(vitest|cargo) (watch|dev)\b|--ui\b/,
  // Rewrites files.
  /--(fix|write|apply|update-?[sS]napshots?)(?![\w]|-dry-run|=false)/,
  /\b(prettier|gofmt|goimports|gofumpt|shfmt)\b[^&|;\n]* -w\b|\b(jest|vitest)\b[^&|;\n]* (-u|--update)\b/,
  /\b(clang-format|sed)\b[^&|;\n]* -i\b|\b(go|deno|dprint) fmt\b(?! --check)|\b(gts|xo) fix\b/,
  /(^|[\s/])(black|isort|oxfmt|ruff format|cargo fmt)(?![\w-])(?![^&|;\n]*--(check|diff))/,
  // Needs what the sandbox lacks: a browser, Docker or root.
  /\b(cypress|karma|playwright test|ng test|wdio|docker|podman|sudo)\b/,
];

/** Whether a script ends by itself in the sandbox, and leaves the sources as they are. */
export function runsUnattended(script: string): boolean {
  return !UNFIT.some((pattern) => pattern.test(script));
}

/** The text of `name` and of all that it calls, however deep. */
export function withCallees(
  name: string,
  bodies: ReadonlyMap<string, string>,
  calleesOf: (name: string, body: string) => string[],
): string {
  const reached = new Set([name]);
  for (const one of reached) {
    for (const callee of calleesOf(one, bodies.get(one) ?? ""))
      if (bodies.has(callee)) reached.add(callee);
  }
  return [...reached].map((one) => bodies.get(one)).join("\n");
}
