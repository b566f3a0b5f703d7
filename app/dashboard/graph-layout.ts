import { ancestors, type Graph } from "../../contracts/graph.ts";

export const NODE = { width: 204, height: 74 };
const COLUMN_GAP = 48;
const ROW_GAP = 14;
/** Children with no dependency either way stand in a grid of at least this many columns. */
const GRID_COLUMNS = 4;

export interface Point {
  x: number;
  y: number;
}

export interface Layout {
  width: number;
  height: number;
  /** Top left corners. */
  nodes: Map<string, Point>;
  /** Each edge crosses a gap between columns, then a column, then a gap, and so on. */
  edges: { ends: (string | undefined)[]; points: Point[] }[];
}

/** A node, or the lane that an edge keeps free in a column that it passes through. */
interface Slot extends Point {
  id?: string;
  height: number;
  from: Slot[];
}

/** Columns from left to right, at a fixed size: a large plan scrolls, and never shrinks. */
export function layOut(graph: Graph): Layout {
  const direct = withoutShortcuts(graph);
  const needed = new Set([...direct.values()].flat());
  const isLinked = (id: string): boolean => needed.has(id) || Boolean(direct.get(id)?.length);
  const columns: Slot[][] = [];
  const placed = new Map<string, Slot[]>();
  const routes: Slot[][] = [];
  const add = (column: number, from: Slot[], id?: string): Slot => {
    const slot = { id, from, x: leftOf(column), y: 0, height: id ? NODE.height : 0 };
    (columns[column] ??= []).push(slot);
    return slot;
  };
  /** Returns the node at the index of its column, followed by the lane that its edges share. */
  function place(id: string): Slot[] {
    const known = placed.get(id);
    if (known) return known;
    const sources = (direct.get(id) ?? []).map(place);
    const column = Math.max(0, ...sources.map((lane) => lane.findIndex(Boolean) + 1));
    const paths = sources.map((lane) => {
      while (lane.length < column) lane.push(add(lane.length, lane.slice(-1)));
      return lane.slice(0, column).filter(Boolean);
    });
    paths.sort((a, b) => a.length - b.length);
    const slot = add(
      column,
      paths.flatMap((path) => path.slice(-1)),
      id,
    );
    routes.push(...paths.map((path) => [...path, slot]));
    const own: Slot[] = [];
    own[column] = slot;
    placed.set(id, own);
    return own;
  }
  [...graph.keys()].filter(isLinked).forEach(place);
  const bottom = stack(columns);

  const nodes = new Map<string, Point>(
    columns.flat().flatMap((slot) => (slot.id ? [[slot.id, slot]] : [])),
  );
  const across = Math.max(GRID_COLUMNS, Math.min(columns.length, 5));
  [...graph.keys()]
    .filter((id) => !isLinked(id))
    .forEach((id, at) =>
      nodes.set(id, {
        x: leftOf(at % across),
        y: bottom + Math.floor(at / across) * (NODE.height + ROW_GAP),
      }),
    );
  const corners = [...nodes.values()];
  return {
    width: Math.max(0, ...corners.map(({ x }) => x + NODE.width)),
    height: Math.max(bottom - ROW_GAP, ...corners.map(({ y }) => y + NODE.height)),
    nodes,
    edges: routes.map((route) => ({
      ends: [route[0]?.id, route.at(-1)?.id],
      points: route
        .flatMap((slot) => [slot.x, slot.x + NODE.width].map((x) => ({ x, y: middle(slot) })))
        .slice(1, -1),
    })),
  };
}

/** A dependency that another one already implies needs no line. */
function withoutShortcuts(graph: Graph): Graph {
  return new Map(
    [...graph].map(([id, all]) => {
      const implied = new Set(all.flatMap((one) => ancestors(graph, one)));
      return [id, all.filter((one) => graph.has(one) && !implied.has(one))];
    }),
  );
}

/** Levels each slot with its first source, and then with its first target. Returns where they end. */
function stack(columns: readonly Slot[][]): number {
  const mean = ({ from }: Slot): number =>
    from.reduce((sum, slot) => sum + middle(slot) / from.length, 0);
  for (const column of columns) {
    column.sort((a, b) => mean(a) - mean(b));
    level(column, ({ from }) => from);
  }
  // Moving a source down to its own targets keeps one fan of arrows apart from the next.
  const slots = columns.flat();
  for (const column of columns.toReversed())
    level(column, (slot) => slots.filter(({ from }) => from[0] === slot));
  const top = Math.min(...slots.map(({ y }) => y));
  for (const slot of slots) slot.y -= top;
  return Math.max(0, ...slots.map(({ y, height }) => y + height + ROW_GAP));
}

/** Moves each slot down to the highest of its partners, or as near below as there is room. */
function level(column: readonly Slot[], partnersOf: (slot: Slot) => Slot[]): void {
  let free = 0;
  for (const slot of column) {
    const [highest = 0] = partnersOf(slot)
      .map(middle)
      .toSorted((a, b) => a - b);
    slot.y = Math.max(free, slot.y, highest - slot.height / 2);
    free = slot.y + slot.height + ROW_GAP;
  }
}

function leftOf(column: number): number {
  return column * (NODE.width + COLUMN_GAP);
}

function middle({ y, height }: Slot): number {
  return y + height / 2;
}
