// Where a flame graph's frames lie. The top node is in row 0, and positions are parts of the width.
import { lineage, omittedCost, type TreeNode } from "./call_tree";

const TRUNK_WIDTH = 0.85;

export interface Frame {
  node: TreeNode;
  /** A "caller" is above the zoom and not to scale. "omitted" is for `node`'s left-out children. */
  kind: "call" | "caller" | "omitted";
  row: number;
  left: number;
  width: number;
}

/** Each row's frames, from the left. */
export type Layout = Frame[][];

/** Makes one number of the sides' costs. It must be additive, or children outgrow their parent. */
export type Measure = (costs: number[]) => number;

/** Lays out the tree below `root`. The whole width stands for the cost `span`. */
export function layOut(root: TreeNode, measure: Measure, span = measure(root.total)): Layout {
  const rows: Layout = lineage(root).map((node) => {
    const kind = node === root ? "call" : "caller";
    const width = node === root ? measure(node.total) / span : 1;
    return measure(node.total) > 0 ? [{ node, kind, row: node.depth, left: 0, width }] : [];
  });

  for (let row = root.depth + 1; ; row++) {
    const frames: Frame[] = [];
    for (const parent of rows[row - 1] ?? []) {
      if (parent.kind !== "call") continue;
      let left = parent.left;
      const place = (node: TreeNode, kind: Frame["kind"], costs: number[]): void => {
        const width = measure(costs) / span;
        if (width > 0) frames.push({ node, kind, row, left, width });
        left += width;
      };
      for (const child of parent.node.children) place(child, "call", child.total);
      place(parent.node, "omitted", omittedCost(parent.node));
    }
    if (frames.length === 0) return rows;
    rows.push(frames);
  }
}

export function frameAt(layout: Layout, row: number, x: number): Frame | undefined {
  return layout[row]?.find(({ left, width }) => x >= left && x < left + width);
}

/** Names a frame in any layout of any answer. */
export interface Spot {
  key: number;
  row: number;
}

export const spotOf = (frame: Frame): Spot => ({ key: frame.node.key, row: frame.row });

export function findFrame(layout: Layout, spot: Spot | null): Frame | undefined {
  return spot ? layout[spot.row]?.find(({ node }) => node.key === spot.key) : undefined;
}

function firstChild(layout: Layout, frame: Frame): Frame | undefined {
  if (frame.kind === "omitted") return undefined;
  const parentOf = ({ kind, node }: Frame): TreeNode | null =>
    kind === "omitted" ? node : node.parent;
  return layout[frame.row + 1]?.find((other) => parentOf(other) === frame.node);
}

/** Follows the widest children down for at most `rows`. */
function descend(layout: Layout, from: Frame, rows: number): Frame {
  let frame = from;
  for (let step = 0; step < rows; step++) frame = firstChild(layout, frame) ?? frame;
  return frame;
}

function ascend(layout: Layout, from: Frame, rows: number): Frame {
  const row = Math.max(0, from.row - rows);
  return frameAt(layout, row, from.left + from.width / 2) ?? from;
}

/** Where a key moves the cursor, or null if it is not such a key. */
export function moveFrame(layout: Layout, frame: Frame, key: string, page: number): Frame | null {
  const row = layout[frame.row] ?? [];
  const moves: Record<string, () => Frame | undefined> = {
    ArrowLeft: () => row[row.indexOf(frame) - 1],
    ArrowRight: () => row[row.indexOf(frame) + 1],
    ArrowUp: () => ascend(layout, frame, 1),
    ArrowDown: () => descend(layout, frame, 1),
    PageUp: () => ascend(layout, frame, page),
    PageDown: () => descend(layout, frame, page),
    Home: () => ascend(layout, frame, frame.row),
    End: () => descend(layout, frame, layout.length),
  };
  const move = moves[key];
  return move ? (move() ?? frame) : null;
}

/** The frames below the zoom that pass a test, widest first. */
export function framesWhere(layout: Layout, test: (node: TreeNode) => boolean): Frame[] {
  return layout
    .flatMap((row) => row.filter((frame) => frame.kind === "call" && test(frame.node)))
    .sort((a, b) => b.width - a.width);
}

/**
 * The row where a graph gets interesting: the first in which no frame has most of the width. Above
 * it is the way from the start of the program, which can be dozens of calls long.
 */
export function forkRow(layout: Layout): number {
  const isTrunk = (row: Frame[]): boolean => row.some(({ width }) => width >= TRUNK_WIDTH);
  const row = layout.findIndex((frames) => !isTrunk(frames));
  return row < 0 ? layout.length : row;
}
