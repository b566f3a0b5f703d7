import { isDeepStrictEqual } from "node:util";
import { namesIn, readCondition } from "./expression.ts";
import { variablesOf, type Requirement, type Spec } from "./spec.ts";

/** By id or name. */
export interface Changes {
  added: string[];
  removed: string[];
  changed: string[];
}

export interface SpecDiff {
  title: boolean;
  /** One has changed too if a variable that it names has, or a glossary term that it uses. */
  requirements: Changes;
  variables: Changes;
  glossary: Changes;
  witnesses: Changes;
}

export function diffSpecs(before: Spec, after: Spec): SpecDiff {
  const compare = (partOf: (spec: Spec) => Map<string, unknown>): Changes =>
    changesBetween(partOf(before), partOf(after));
  return {
    title: before.title !== after.title,
    requirements: compare(meaningsOf),
    variables: compare(declarationsOf),
    glossary: compare(({ glossary }) => new Map(Object.entries(glossary))),
    witnesses: compare(({ witnesses }) => new Map(witnesses.map((one) => [one.id, one]))),
  };
}

/** Everything that was added, removed or changed. */
export function touched({ added, removed, changed }: Changes): string[] {
  return [...added, ...removed, ...changed];
}

export function isUnchanged({ title, ...parts }: SpecDiff): boolean {
  return !title && Object.values(parts).flatMap(touched).length === 0;
}

/**
 * Whether nothing differs but the given requirements, and variables and terms that only they use.
 * An example may be added, but one that a person has approved is theirs to change.
 */
export function isConfinedTo(ids: readonly string[], before: Spec, after: Spec): boolean {
  const { title, requirements, variables, glossary, witnesses } = diffSpecs(before, after);
  const used = [before, after].flatMap((spec) =>
    spec.requirements.filter(({ id }) => ids.includes(id)).map((one) => usedBy(one, spec)),
  );
  return (
    !title &&
    touched(requirements).every((id) => ids.includes(id)) &&
    touched(variables).every((name) => used.some((one) => one.variables.includes(name))) &&
    touched(glossary).every((term) => used.some((one) => one.terms.includes(term))) &&
    witnesses.removed.length + witnesses.changed.length === 0
  );
}

function changesBetween(before: Map<string, unknown>, after: Map<string, unknown>): Changes {
  const names = [...after.keys()];
  return {
    added: names.filter((name) => !before.has(name)),
    removed: [...before.keys()].filter((name) => !after.has(name)),
    changed: names.filter(
      (name) => before.has(name) && !isDeepStrictEqual(before.get(name), after.get(name)),
    ),
  };
}

function declarationsOf(spec: Spec): Map<string, unknown> {
  return new Map(
    [...variablesOf(spec)].map(([name, variable]) => [
      name,
      { ...variable, values: new Set(variable.values), isInput: Object.hasOwn(spec.inputs, name) },
    ]),
  );
}

/** Each requirement, with everything that its meaning rests on. */
function meaningsOf(spec: Spec): Map<string, unknown> {
  const declarations = declarationsOf(spec);
  return new Map(
    spec.requirements.map((one) => {
      const { variables, terms } = usedBy(one, spec);
      return [
        one.id,
        [
          one,
          variables.map((name) => declarations.get(name)),
          new Map(terms.map((term) => [term, spec.glossary[term]])),
        ],
      ];
    }),
  );
}

function usedBy(one: Requirement, spec: Spec): { variables: string[]; terms: string[] } {
  const scope = variablesOf(spec);
  const conditions = [one.when ?? "true", one.then];
  const terms = new Set<string>();
  // The list grows as it is read, since a definition may use further terms.
  const texts = [[one.statement, ...conditions].join(" ")];
  for (const text of texts) {
    const words = wordsOf(text);
    for (const [term, meaning] of Object.entries(spec.glossary))
      if (!terms.has(term) && words.includes(stemOf(term))) {
        terms.add(term);
        texts.push(meaning);
      }
  }
  const variables = conditions.flatMap((source) => namesIn(readCondition(source, scope)));
  return { variables, terms: [...terms] };
}

function wordsOf(text: string): string {
  return text.toLowerCase().replace(/[\s_-]+/g, " ");
}

/** Finds “policies” for “policy”. A false match costs a review, and a missed one would skip it. */
function stemOf(term: string): string {
  return wordsOf(term).replace(/(?<=...)(ies|[esy])$/, "");
}
