// The rows of a call tree: which are open, where it starts, and how far each is indented.
import {
  byTotal,
  changeOf,
  heaviest,
  lineage,
  nodesOf,
  omittedCost,
  omittedCount,
  type Tree,
  type TreeNode,
} from "./call_tree";

/** Bottom-up, a longer path would push the other hot functions out of sight. */
const OPEN_CALLERS = 3;
const OPEN_MATCHES = 20;
const LEAST_PATH_SHARE = 0.05;
const INDENT_PX = 12;

export interface TreeRow {
  id: string;
  node: TreeNode;
  /** The row stands for the children of `node` that have not been fetched. */
  isOmitted: boolean;
  depth: number;
  total: number[];
}

export const rowId = (node: TreeNode): string => String(node.key);

export interface Matches {
  /** Those with no match above them, so that their totals add up. */
  outermost: TreeNode[];
  /** The nodes above those. */
  leading: Set<TreeNode>;
}

export function findMatches(tree: Tree): Matches {
  const outermost: TreeNode[] = [];
  const leading = new Set([tree.top]);
  const pending = [tree.top];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (!node.callee?.matches) {
      for (const child of node.children) pending.push(child);
      continue;
    }
    outermost.push(node);
    for (let at = node.parent; at && !leading.has(at); at = at.parent) leading.add(at);
  }
  return { outermost: outermost.sort((a, b) => byTotal(b) - byTotal(a)), leading };
}

/** The rows under open nodes. With `matches`, branches that hold none are left out. */
export function listRows(tree: Tree, open: ReadonlySet<number>, matches?: Matches): TreeRow[] {
  const rows: TreeRow[] = [];
  const pending: TreeRow[] = [];
  const unfold = (parent: TreeNode): void => {
    const depth = parent.depth + 1;
    const isSifted = matches?.leading.has(parent);
    if (omittedCount(parent) > 0 && !isSifted) {
      const total = omittedCost(parent);
      pending.push({ id: `${parent.key}+`, node: parent, isOmitted: true, depth, total });
    }
    for (const node of [...parent.children].reverse()) {
      if (isSifted && !node.callee?.matches && !matches?.leading.has(node)) continue;
      pending.push({ id: rowId(node), node, isOmitted: false, depth, total: node.total });
    }
  };

  unfold(tree.top);
  for (let row = pending.pop(); row; row = pending.pop()) {
    rows.push(row);
    if (!row.isOmitted && open.has(row.node.key)) unfold(row.node);
  }
  return rows;
}

/** A node and all that is known below it. */
export function branchOf(node: TreeNode): TreeNode[] {
  const nodes = [node];
  for (const { children } of nodes) for (const child of children) nodes.push(child);
  return nodes;
}

/** A run's cost, or in a comparison how much it changed. */
function weightOf(costs: number[]): number {
  return Math.abs(costs.length > 1 ? changeOf(costs) : (costs[0] ?? 0));
}

/** Follows the first children down until the cost is a node's own, or scatters into trifles. */
export function hotPathEnd(from: TreeNode): TreeNode | undefined {
  let end = from.children[0];
  const least = LEAST_PATH_SHARE * (end?.weight ?? 0);
  for (let next = end?.children[0]; end && next; next = end.children[0]) {
    if (next.weight <= Math.max(least, weightOf(end.self))) break;
    end = next;
  }
  return end;
}

export interface Opening {
  cursor: TreeNode | undefined;
  /** The nodes to bring into view by opening all above them. */
  shown: TreeNode[];
}

export function defaultOpening(tree: Tree, isInverted: boolean, matches?: Matches): Opening {
  if (matches) {
    const tops = matches.outermost.filter((node) => isInverted && node.depth === 1);
    const shown = tops.length > 0 ? tops : matches.outermost.slice(0, OPEN_MATCHES);
    return { cursor: shown[0], shown };
  }
  const cursor = isInverted ? tree.top.children[0] : hotPathEnd(tree.top);
  let end = cursor;
  for (let step = 0; step < (isInverted ? OPEN_CALLERS : 1); step++) end = end?.children[0] ?? end;
  return { cursor, shown: end ? [end] : [] };
}

/** Where to show a function: where it is heaviest, and bottom-up in its own row if it has one. */
export function placeOf(tree: Tree, id: number, isInverted: boolean): TreeNode | undefined {
  const nodes = nodesOf(tree, id);
  return nodes.find((node) => isInverted && node.depth === 1) ?? heaviest(nodes);
}

export function keysAbove(nodes: TreeNode[]): number[] {
  return nodes.flatMap((node) => (node.parent ? lineage(node.parent).map(({ key }) => key) : []));
}

export interface Indents {
  pixels: (depth: number) => number;
  /** Whether an indent no longer tells the depth, only which of two rows is deeper. */
  isSqueezed: boolean;
}

/** Indents for the depths in sight that stay within `room` pixels, however deep they are. */
export function fitIndents(depths: number[], room: number): Indents {
  if ((Math.max(...depths) - 1) * INDENT_PX <= room) {
    return { pixels: (depth) => Math.min(room, (depth - 1) * INDENT_PX), isSqueezed: false };
  }
  const levels = [...new Set(depths)];
  const step = Math.min(INDENT_PX, room / levels.length);
  const pixels = (depth: number): number => step * levels.filter((level) => level < depth).length;
  return { pixels, isSqueezed: true };
}
