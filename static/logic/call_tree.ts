// One model for the tree of a run and that of a comparison. Costs are lists with an entry for each
// side: the run, or the baseline and the candidate. No walk recurses, since stacks may be deep.
import type { ComparedFunction, TreeAnswer } from "../api/tree_types";
import type { Metric } from "../api/types";
import { type Wording, wordingOf } from "./differences";
import { weighsWaits } from "./metrics";

export type TreeFunction = Omit<ComparedFunction, "baseline_id" | "candidate_id"> &
  Partial<ComparedFunction>;

export interface TreeNode {
  /** Stands for the node's path, so it is the same in every answer. */
  key: number;
  /** Null for the top node, which is the whole selection. */
  callee: TreeFunction | null;
  parent: TreeNode | null;
  depth: number;
  /** Those that the server sent, heaviest first. */
  children: TreeNode[];
  /** Also counts those that it left out. */
  childCount: number;
  inlined: boolean;
  self: number[];
  total: number[];
  /** What siblings are ordered by: the most that this node or any below it weighs. */
  weight: number;
}

export interface Tree {
  metric: Metric;
  wording: Wording;
  /** In a comparison, what one sample costs on each side. */
  sampleCosts: number[];
  /** In a comparison, the noise of the change in the top node. */
  noise: number;
  top: TreeNode;
  /** Where the first answer's `path` led. */
  root: TreeNode;
  /** By key. A node comes after its parent. */
  nodes: Map<number, TreeNode>;
  /** The cost of the stacks that fit the search, or null without one. */
  matched: number[] | null;
}

export type Weigh = (node: TreeNode) => number;

export const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);
export const byTotal: Weigh = (node) => sum(node.total);

/** The candidate's cost minus the baseline's. */
export function changeOf([baseline = 0, candidate = 0]: number[]): number {
  return candidate - baseline;
}

export const byChange: Weigh = (node) => Math.abs(changeOf(node.total));

/** A graph has thousands of frames, so a laxer test would pass dozens by chance. */
const STANDARD_ERRORS = 3;

/**
 * The top node has the runs' own noise, and so agrees with the verdict. A part of it has that part
 * of the variance, or else its sampling error, with counts of samples taken as Poisson.
 */
export function isBeyondNoise({ sampleCosts, noise, top }: Tree, costs: number[]): boolean {
  const share = Math.min(1, Math.abs(sum(costs) / sum(top.total)));
  const variance = sum(costs.map((cost, side) => Math.abs(cost * (sampleCosts[side] ?? 0))));
  const ofSampling = STANDARD_ERRORS * Math.sqrt(variance * (noise ? 1 - share : 1));
  return Math.abs(changeOf(costs)) > Math.max(ofSampling, noise * Math.sqrt(share));
}

function scramble(value: number): number {
  const mixed = Math.imul(value ^ (value >>> 16), 0x45d9f3b);
  return mixed ^ (mixed >>> 15);
}

/** A 53-bit hash. Whole paths as keys would take memory in the square of the depth. */
function childKey(parentKey: number, id: number): number {
  const high = Math.floor(parentKey / 2 ** 32);
  const low = scramble(scramble(parentKey ^ scramble(id + 2)) + high);
  return (scramble(low + Math.imul(high + 1, 0x9e3779b1) + id) >>> 11) * 2 ** 32 + (low >>> 0);
}

interface Columns {
  functions: TreeFunction[];
  self: number[][];
  total: number[][];
  matched: (number | null)[];
  samples: number[];
}

function columnsOf(answer: TreeAnswer): Columns {
  if ("total" in answer) {
    return {
      functions: answer.functions.map((entry) => ({ ...entry, id: entry.function_id })),
      self: [answer.nodes.self],
      total: [answer.nodes.total],
      matched: [answer.matched],
      samples: [],
    };
  }
  return {
    functions: answer.functions,
    self: [answer.nodes.baseline_self, answer.nodes.candidate_self],
    total: [answer.nodes.baseline_total, answer.nodes.candidate_total],
    matched: [answer.baseline_matched, answer.candidate_matched],
    samples: [answer.baseline_samples, answer.candidate_samples],
  };
}

/** Adds the nodes that are not known yet, and returns all of the answer's in its order. */
function graft(nodes: Map<number, TreeNode>, answer: TreeAnswer): TreeNode[] {
  const { functions, self, total } = columnsOf(answer);
  const childCounts = [...answer.nodes.omitted];
  for (const parent of answer.nodes.parent) {
    if (parent >= 0) childCounts[parent] = (childCounts[parent] ?? 0) + 1;
  }

  const listed: TreeNode[] = [];
  answer.nodes.parent.forEach((parentIndex, index) => {
    const parent = listed[parentIndex] ?? null;
    const callee = functions[answer.nodes.function[index] ?? -1] ?? null;
    const key = parent && callee ? childKey(parent.key, callee.id) : 0;
    const known = nodes.get(key);
    const node = known ?? {
      key,
      callee,
      parent,
      depth: parent ? parent.depth + 1 : 0,
      children: [],
      childCount: 0,
      weight: 0,
      inlined: Boolean(answer.nodes.inlined[index]),
      self: self.map((column) => column[index] ?? 0),
      total: total.map((column) => column[index] ?? 0),
    };
    node.childCount = Math.max(node.childCount, childCounts[index] ?? 0);
    if (!known) parent?.children.push(node);
    nodes.set(key, node);
    listed.push(node);
  });
  return listed;
}

/** Joins answers about parts of one tree. Where they overlap, the earlier one holds. */
export function buildTree(answer: TreeAnswer, more: TreeAnswer[] = [], weigh = byTotal): Tree {
  const nodes = new Map<number, TreeNode>();
  const listed = graft(nodes, answer);
  const top = listed[0];
  if (!top) throw new Error("A tree came without its top node");

  for (const part of more) graft(nodes, part);
  // Changes can cancel out in a caller, which must not hide them.
  for (const node of [...nodes.values()].reverse()) {
    node.children.sort((a, b) => b.weight - a.weight);
    node.weight = Math.max(weigh(node), node.children[0]?.weight ?? 0);
  }
  const { matched, samples } = columnsOf(answer);
  return {
    metric: answer.metric,
    wording: wordingOf(answer.metric.unit, "scale" in answer ? answer.scale : "execution"),
    // Waits are measured, so they have no sampling error.
    sampleCosts: samples.map((count, side) =>
      weighsWaits(answer.metric.name) ? 0 : (top.total[side] ?? 0) / (count || 1),
    ),
    noise: ("noise" in answer && answer.noise) || 0,
    top,
    root: listed[answer.root] ?? top,
    nodes,
    matched: matched.every((cost) => cost === null) ? null : matched.map((cost) => cost ?? 0),
  };
}

/** The nodes from the top down to this one. */
export function lineage(node: TreeNode): TreeNode[] {
  const nodes: TreeNode[] = [];
  for (let at: TreeNode | null = node; at; at = at.parent) nodes.push(at);
  return nodes.reverse();
}

/** As in a URL. The top node's is empty. */
export function pathOf(node: TreeNode): string {
  return lineage(node)
    .flatMap(({ callee }) => (callee ? [callee.id] : []))
    .join(",");
}

/** The node that a path leads to, as far as it can be followed. */
export function follow(tree: Tree, path: string): TreeNode {
  let node = tree.top;
  for (const id of path.split(",").filter(Boolean)) {
    const child = tree.nodes.get(childKey(node.key, Number(id)));
    if (!child) break;
    node = child;
  }
  return node;
}

export function omittedCount(node: TreeNode): number {
  return Math.max(0, node.childCount - node.children.length);
}

/** The cost of the children that were left out. It is no part of the node's self. */
export function omittedCost(node: TreeNode): number[] {
  return node.total.map((total, side) => {
    if (omittedCount(node) === 0) return 0;
    const shown = sum(node.children.map((child) => child.total[side] ?? 0));
    return Math.max(0, total - shown - (node.self[side] ?? 0));
  });
}

/** The first of the heaviest. */
export function heaviest(nodes: Iterable<TreeNode>, weigh = byTotal): TreeNode | undefined {
  let best: TreeNode | undefined;
  for (const node of nodes) if (!best || weigh(node) > weigh(best)) best = node;
  return best;
}

export function nodesOf(tree: Tree, id: number): TreeNode[] {
  return [...tree.nodes.values()].filter((node) => node.callee?.id === id);
}

/** Names the side of a comparison that alone has a cost. Too few samples may be the reason. */
export function loneSide([baseline, candidate]: number[]): "baseline" | "candidate" | null {
  if (candidate === undefined || Boolean(baseline) === Boolean(candidate)) return null;
  return candidate ? "candidate" : "baseline";
}
