import type { Spec } from "../spec.ts";
import type { TestLayout } from "./layout.ts";

/** Property tests to be written. The same order always gives the same texts. */
export interface TestOrder {
  spec: Spec;
  /** The versions that have bound, oldest first. */
  bound: Spec[];
  layout: TestLayout;
  /** Each test's name, by its requirement's id. */
  names: Record<string, string>;
}

export interface WrittenTest {
  requirement: string;
  path: string;
  text: string;
}
