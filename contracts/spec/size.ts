import { isRecord } from "../shape.ts";
import type { Spec } from "./spec.ts";

/** Of a comment's 64,000 characters, the rest is left for findings and changes. */
export const SPEC_SIZE_LIMIT = 48_000;

/** Borders, backticks and a word such as “when”. */
const AROUND_A_VALUE = 12;

/** No less than the characters that the spec's tables take, besides their headings. */
export function shownSize({ inputs, outputs, glossary, witnesses, ...rest }: Spec): number {
  const values = witnesses.map((one) => one.values);
  const names = [inputs, outputs, glossary, ...values].map((one) => Object.keys(one));
  return sizeOf([rest, inputs, outputs, glossary, witnesses, names]);
}

function sizeOf(value: unknown): number {
  if (Array.isArray(value) || isRecord(value))
    return Object.values(value).reduce((sum: number, one) => sum + sizeOf(one), 0);
  const text = String(value);
  const escapes = text.match(/[\\*_[\]<>|~&$@/]/g)?.length ?? 0;
  const defused = text.match(/[`#]|gh-|https?:/gi)?.length ?? 0;
  return text.length + escapes + 2 * defused + AROUND_A_VALUE * text.split(/[\r\n]/).length;
}
