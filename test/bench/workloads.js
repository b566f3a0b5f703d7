import { readFileSync } from "node:fs";
import { seeded } from "../support/seeded.js";
import { range } from "./inputs.js";

const GENERATED_CHILDREN = 10;

export const fixedPlans = Object.entries(
  JSON.parse(readFileSync(new URL("workloads.json", import.meta.url), "utf8")),
).map(([name, children]) => ({ name, children }));

/** Each child depends on up to two of the five before it, and its times span those of the fixed plans. */
export function generatedPlan(seed) {
  const random = seeded(seed);
  const between = (least, most) => least + Math.floor(random() * (most - least + 1));
  const children = range(GENERATED_CHILDREN, (at) => {
    const earlier = range(at && between(0, 2), () => `c${between(Math.max(1, at - 4), at)}`);
    return {
      id: `c${at + 1}`,
      depends_on: [...new Set(earlier)],
      implement_min: between(3, 24),
      review_min: between(3, 6),
    };
  });
  return { name: `seed ${seed}`, children };
}

/** The minutes until the last child is done, if each one holds up its dependents for `held`. */
export function longestChain(children, held, after = () => 0) {
  const released = new Map();
  for (const child of children) {
    const start = Math.max(0, ...child.depends_on.map((id) => released.get(id)));
    released.set(child.id, start + held(child));
  }
  return Math.max(...children.map((child) => released.get(child.id) + after(child)));
}

/** No schedule can beat the longest chain of implementations and its last review. */
export function limitOf(children) {
  return longestChain(
    children,
    (child) => child.implement_min,
    (child) => child.review_min,
  );
}

export const cleanMinutes = (child) => child.implement_min + child.review_min;
