// The hotspot table as a list: groups, the functions of open groups, the stacks of open functions.
import type { Column } from "../api/columns";
import type { GroupReport, GroupRow } from "../api/explore";
import type { RunTree } from "../api/tree_types";
import { plural } from "./format";
import { BY_FUNCTION, type Grouping, sortGroups } from "./groupings";
import type { ParamChanges } from "./route";
import type { Sort } from "./rows";

const FUNCTIONS_PER_GROUP = 500;
/** The heaviest nodes come first, so these hold a stack as far as it does not fork. */
const CHAIN_NODES = 256;
const CALLERS_PER_FORK = 500;

export interface HotspotRow {
  /** Names the row in the URL's `open`. It starts with its parent's key. */
  key: string;
  depth: number;
  /** A note stands for rows that are on their way, or left out. */
  kind: "group" | "function" | "caller" | "note";
  name: string;
  detail?: string;
  functionId: number | null;
  /** What the server said of it. */
  facts: Partial<GroupRow>;
  self: number | null;
  total: number | null;
  /** Undefined if nothing is below it. */
  isOpen?: boolean;
}

export interface Question {
  result: "report" | "tree";
  query: ParamChanges;
}

/** An answer, or what to show in its place. */
export type Ask = <T>(question: Question) => T | string;

interface Layout {
  grouping: Grouping;
  sort: Sort;
  /** Those that stand beside the metric. */
  columns?: Column[];
  isRepeated: boolean;
  open: Set<string>;
  ask: Ask;
}

function note(parent: HotspotRow, name: string, self: number | null = null): HotspotRow {
  const place = { key: `${parent.key}/note`, depth: parent.depth + 1 };
  return { ...place, kind: "note", name, functionId: null, facts: {}, self, total: null };
}

/** `[hidden]` has an id for paths, but is no function. */
function selectableId(facts: Partial<GroupRow> | undefined): number | null {
  return facts?.function === "[hidden]" ? null : (facts?.function_id ?? null);
}

function hasValues({ values = {} }: GroupRow): boolean {
  return Object.keys(values).length > 0;
}

function pathId(row: HotspotRow): number {
  return row.facts.function_id ?? -1;
}

function childrenOf({ nodes }: RunTree, node: number): number[] {
  return nodes.parent.flatMap((parent, child) => (parent === node ? [child] : []));
}

function callerRow(tree: RunTree, node: number, parent: HotspotRow): HotspotRow {
  const described = tree.functions[tree.nodes.function[node] ?? -1];
  return {
    key: `${parent.key}/${described?.function_id}`,
    depth: parent.depth + 1,
    kind: "caller",
    name: described?.function ?? "",
    functionId: selectableId(described),
    facts: { ...described, inlined: tree.nodes.inlined[node] === 1 },
    self: tree.nodes.total[node] ?? 0,
    total: null,
  };
}

/** The node's only caller, if every one of its stacks goes on to that. */
function soleCaller(tree: RunTree, node: number): number | undefined {
  const [first, second] = childrenOf(tree, node);
  const isSole = second === undefined && !tree.nodes.omitted[node] && !tree.nodes.self[node];
  return isSole ? first : undefined;
}

function stacksQuestion(within: string, path: number[], more: ParamChanges): Question {
  return { result: "tree", query: { inverted: "true", within, path: path.join(), ...more } };
}

/** The callers at which the stacks of `path` part. Each of them opens in turn. */
function forkRows(
  layout: Layout,
  parent: HotspotRow,
  within: string,
  path: number[],
  tree: RunTree,
  fork: number,
): HotspotRow[] {
  const { self, omitted } = tree.nodes;
  const rows = childrenOf(tree, fork).flatMap((node) => {
    const row = callerRow(tree, node, parent);
    const hasCallers = Boolean(omitted[node]) || tree.nodes.parent.includes(node);
    if (hasCallers) row.isOpen = layout.open.has(row.key);
    const above = [...path, pathId(row)];
    return row.isOpen ? [row, ...stackRows(layout, row, within, above)] : [row];
  });
  const listed = childrenOf(tree, fork).reduce(
    (sum, node) => sum + (tree.nodes.total[node] ?? 0),
    0,
  );
  if (omitted[fork]) {
    const rest = (tree.nodes.total[fork] ?? 0) - (self[fork] ?? 0) - listed;
    rows.push(note(parent, `${plural(omitted[fork], "lighter caller")} left out`, rest));
  }
  if (rows.length && self[fork]) {
    rows.push({ ...note(parent, "No caller", self[fork]), key: `${parent.key}/top` });
  }
  return rows;
}

/** The callers above `path`. Those that all its stacks share come at once, on one level. */
function stackRows(
  layout: Layout,
  parent: HotspotRow,
  within: string,
  path: number[],
): HotspotRow[] {
  const tree = layout.ask<RunTree>(stacksQuestion(within, path, { limit: CHAIN_NODES }));
  if (typeof tree === "string") return [note(parent, tree)];

  const chain: HotspotRow[] = [];
  let end = tree.root;
  for (let next = soleCaller(tree, end); next !== undefined; next = soleCaller(tree, end)) {
    chain.push({ ...callerRow(tree, next, parent), key: `${parent.key}/#${chain.length}` });
    end = next;
  }

  const top = { ...parent, depth: chain.at(-1)?.depth ?? parent.depth };
  const whole = [...path, ...chain.map(pathId)];
  const fork = tree.nodes.omitted[end]
    ? layout.ask<RunTree>(stacksQuestion(within, whole, { depth: 1, limit: CALLERS_PER_FORK }))
    : tree;
  if (typeof fork === "string") return [...chain, note(top, fork)];

  const rows = [
    ...chain,
    ...forkRows(layout, top, within, whole, fork, fork === tree ? end : fork.root),
  ];
  return rows.length ? rows : [note(parent, "No caller is on its stacks")];
}

function reportRow(
  layout: Layout,
  grouping: Grouping,
  facts: GroupRow,
  parent?: HotspotRow,
): HotspotRow {
  const key = parent ? `${parent.key}/${facts.within}` : facts.within;
  return {
    key,
    depth: parent ? 1 : 0,
    kind: grouping.isFunction ? "function" : "group",
    name: grouping.name(facts),
    detail: grouping.detail?.(facts, layout.isRepeated),
    functionId: selectableId(facts),
    facts,
    self: facts.self,
    // Among the samples of a file or a module, a function's total would leave out its calls.
    total: parent && layout.grouping.isCode ? null : facts.total,
    isOpen:
      facts.samples > 0 || (!grouping.isFunction && hasValues(facts))
        ? layout.open.has(key)
        : undefined,
  };
}

function withStacks(layout: Layout, row: HotspotRow, within: string): HotspotRow[] {
  return row.isOpen ? [row, ...stackRows(layout, row, within, [pathId(row)])] : [row];
}

/** The functions whose own cost adds up to a group's. */
function functionRows(layout: Layout, group: HotspotRow): HotspotRow[] {
  const columns = layout.columns?.map(({ name }) => name).join() || "none";
  const query = {
    by: "function",
    brief: "true",
    within: group.key,
    limit: FUNCTIONS_PER_GROUP,
    columns,
  };
  const report = layout.ask<GroupReport>({ result: "report", query });
  if (typeof report === "string") return [note(group, report)];

  const sampled = report.rows.filter((row) => row.samples > 0 || hasValues(row));
  const rows = sortGroups(sampled, BY_FUNCTION, layout.sort, layout.columns).flatMap((facts) =>
    withStacks(
      layout,
      reportRow(layout, BY_FUNCTION, facts, group),
      `${group.key},${facts.within}`,
    ),
  );
  const sum = (key: "self" | "samples"): number => sampled.reduce((all, row) => all + row[key], 0);
  if (sum("samples") < report.samples) {
    rows.push(note(group, "Lighter functions left out", report.total - sum("self")));
  }
  return rows;
}

/** Lists the report's rows and all that is open below them. `ask` is how it learns the latter. */
export function hotspotRows(groups: GroupRow[], layout: Layout): HotspotRow[] {
  return groups.flatMap((facts) => {
    const row = reportRow(layout, layout.grouping, facts);
    if (row.kind === "function") return withStacks(layout, row, row.key);
    return row.isOpen ? [row, ...functionRows(layout, row)] : [row];
  });
}

export function parseOpen(text: string | undefined): Set<string> {
  return new Set(text?.split(" ").filter(Boolean));
}

/** The URL's `open` with a row opened, or closed with everything below it. */
export function toggleOpen(open: Set<string>, key: string): string {
  if (!open.has(key)) return [...open, key].join(" ");
  return [...open].filter((other) => other !== key && !other.startsWith(`${key}/`)).join(" ");
}

/** The nearest row above that can be closed to hide this one, or -1. */
export function parentIndex(rows: HotspotRow[], index: number): number {
  const key = rows[index]?.key ?? "";
  let above = index - 1;
  while (above >= 0 && !key.startsWith(`${rows[above]?.key}/`)) above--;
  return above;
}
