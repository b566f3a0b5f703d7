import { Document, isMap, isSeq, visit } from "yaml";
import type { Spec } from "./spec.ts";

/** Where the spec of a request is committed. */
export function specPath(request: number): string {
  return `docs/specs/${request}.yml`;
}

/** As YAML that `planloom spec` reads back. The version is a comment, as it is no part of a spec. */
export function specFile(spec: Spec, origin?: { request: number; version: number }): string {
  const document = new Document(spec, { aliasDuplicateObjects: false });
  if (origin)
    document.commentBefore = ` The spec of #${origin.request}, version ${origin.version}.`;
  visit(document, {
    Pair(_key, { value }, ancestors) {
      // A variable, or an example's values, reads best on one line.
      if ((isMap(value) || isSeq(value)) && ancestors.length > 2) value.flow = true;
    },
  });
  return document.toString({ lineWidth: 0 });
}
