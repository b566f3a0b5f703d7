import * as fc from "fast-check";
import { expect, test } from "vitest";
import { layOut, NODE } from "../../../app/dashboard/graph-layout.ts";

const graphs = fc
  .array(fc.uniqueArray(fc.nat(49), { maxLength: 3 }), { minLength: 50, maxLength: 50 })
  .map(
    (all) =>
      new Map(
        all.map((from, at) => [`c${at}`, from.filter((one) => one < at).map((one) => `c${one}`)]),
      ),
  );

test("of 50 children, none covers another or an arrow, and each stands right of its dependencies", async () => {
  await fc.assert(
    fc.property(graphs, (graph) => {
      const { nodes, edges, width, height } = layOut(graph);
      const boxes = [...nodes.values()];
      const covering = ({ x, y }) =>
        boxes.filter(
          (box) => x > box.x && x < box.x + NODE.width && y >= box.y && y <= box.y + NODE.height,
        );
      expect(nodes.size).toBe(50);
      expect(boxes.filter(({ x, y }) => covering({ x: x + 1, y }).length !== 1)).toEqual([]);
      const lanes = edges.flatMap(({ points }) => points.slice(0, -1));
      expect(
        lanes.filter(({ x, y }) => x > width || y > height || covering({ x: x + 1, y }).length > 0),
      ).toEqual([]);
      const backwards = [...graph].filter(([id, from]) =>
        from.some((one) => nodes.get(one).x >= nodes.get(id).x),
      );
      expect(backwards).toEqual([]);
    }),
    { numRuns: 50 },
  );
});

test("an arrow that others imply is left out", () => {
  expect(layOut(new Map(Object.entries({ a: [], b: ["a"], c: ["a", "b"] }))).edges).toHaveLength(2);
});
