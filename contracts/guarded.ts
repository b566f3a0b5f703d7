import { matchPaths } from "./protected-paths.ts";
import type { ReviewerTask } from "./roles/reviewer/contract.ts";
import type { Settings } from "./settings.ts";

type Guarded = "layers" | "invariants" | "sensitive_paths";

/** The layers, invariants and sensitive paths that a change touches, as a reviewer's task lists them. */
export function touchedBy(
  changed: readonly string[],
  settings: Pick<Settings, Guarded>,
): Pick<ReviewerTask, Guarded> {
  const among = (patterns: readonly string[]): string[] => changed.filter(matchPaths(patterns));
  return {
    layers: Object.entries(settings.layers)
      .map(([pattern, document]) => ({ document, changed: among([pattern]) }))
      .filter((layer) => layer.changed.length > 0),
    invariants: Object.entries(settings.invariants)
      // A change to the test alone can take the guard away.
      .map(([name, { paths, test }]) => ({ name, test, changed: among([...paths, test]) }))
      .filter((invariant) => invariant.changed.length > 0),
    sensitive_paths: among(settings.sensitive_paths),
  };
}
