// Which rows of a call tree are open, and where its cursor is. The URL follows the cursor, and the
// cursor follows the URL when a link or Back changes that.
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { navigate } from "../../hooks/use_route";
import { follow, lineage, omittedCount, pathOf, type TreeNode } from "../../logic/call_tree";
import { amend, parseId } from "../../logic/route";
import {
  defaultOpening,
  findMatches,
  keysAbove,
  listRows,
  type Matches,
  type Opening,
  placeOf,
  rowId,
  type TreeRow,
} from "../../logic/tree_rows";
import { functionId, isInverted, NODE_LIMIT, type Subject } from "./subject";
import type { TreeParts } from "./use_tree_parts";

/** Browsers refuse to change the URL as often as a held key repeats. */
export const SETTLE_MS = 120;

export interface TreeState {
  rows: TreeRow[];
  matches: Matches | undefined;
  /** An index in `rows`. */
  cursor: number;
  /** Changes when the cursor has jumped to a row that may be far away. */
  jumps: number;
  isOpen: (node: TreeNode) => boolean;
  /** Whether the URL's function is in no stack of this tree. */
  lacksFunction: boolean;
  moveTo: (row: TreeRow) => void;
  jumpTo: (node: TreeNode) => void;
  setOpen: (nodes: TreeNode[], opens: boolean) => void;
  fetchChildren: (node: TreeNode) => void;
  /** Puts the cursor in the URL now, so that Back returns to it. */
  remember: () => void;
}

/** Where the URL puts the cursor: null if nowhere, and "pending" while that part is fetched. */
function placeInUrl(subject: Subject, { tree, want }: TreeParts): TreeNode | "pending" | null {
  const { path, function: chosen } = subject.route.params;
  const id = parseId(chosen);
  if (path) {
    const node = follow(tree, path);
    const isReached = pathOf(node) === path;
    if (!isReached && !want({ path, depth: 1 })) return "pending";
    if (isReached && (id === null || node.callee?.id === id)) return node;
  }
  if (id === null) return null;
  const node = placeOf(tree, id, isInverted(subject));
  const mayHaveOwnRow = isInverted(subject) && node?.depth !== 1;
  if (mayHaveOwnRow && !want({ path: id, depth: 1 })) return "pending";
  if (node) return node;
  return want({ toward: id }) ? null : "pending";
}

/** A new search opens on its matches, and keeps the cursor only if that is on or under one. */
function openingFor(
  subject: Subject,
  parts: TreeParts,
  matches: Matches | undefined,
  isNewSearch = false,
): (Opening & { lacksFunction?: boolean }) | "pending" {
  const usual = defaultOpening(parts.tree, isInverted(subject), matches);
  const place = placeInUrl(subject, parts);
  if (place === "pending") return place;
  if (!place) return { ...usual, lacksFunction: parseId(subject.route.params.function) !== null };
  if (isNewSearch && !lineage(place).some(({ callee }) => callee?.matches)) return usual;
  const around = place.children[0] ?? place;
  return { cursor: place, shown: isNewSearch ? [...usual.shown, place] : [around] };
}

function placeText(path: string | undefined, id: string | number | null | undefined): string {
  return `${path ?? ""} ${id ?? ""}`;
}

export function useTreeState(subject: Subject, parts: TreeParts, isStale: boolean): TreeState {
  const { route } = subject;
  const { tree, want } = parts;
  const [open, setOpenKeys] = useState<ReadonlySet<number>>(new Set());
  const [cursorId, setCursorId] = useState("");
  const [jumps, setJumps] = useState(0);
  const [lacksFunction, setLacksFunction] = useState(false);
  const matches = useMemo(() => (tree.matched ? findMatches(tree) : undefined), [tree]);
  const rows = useMemo(() => listRows(tree, open, matches), [tree, open, matches]);
  // A row for what was left out gives way to those rows, and the first of them gets the cursor.
  const lastCursor = useRef(0);
  const cursor = useMemo(() => {
    const index = rows.findIndex(({ id }) => id === cursorId);
    return index >= 0 ? index : Math.max(0, Math.min(lastCursor.current, rows.length - 1));
  }, [rows, cursorId]);
  lastCursor.current = cursor;

  const show = ({ cursor: node, shown }: Opening): void => {
    setOpenKeys((old) => new Set([...old, ...keysAbove(shown)]));
    if (node) setCursorId(rowId(node));
    setJumps((count) => count + 1);
  };

  const inUrl = placeText(route.params.path, route.params.function);
  const followed = useRef<string | null>(null);
  const written = useRef<string | null>(null);
  const timer = useRef<number>();
  useEffect(() => () => clearTimeout(timer.current), []);

  useLayoutEffect(() => {
    if (isStale || followed.current === inUrl) return;
    const isNewSearch = matches && followed.current === null;
    const opening =
      written.current === inUrl ? null : openingFor(subject, parts, matches, isNewSearch);
    if (opening === "pending") return;
    followed.current = inUrl;
    written.current = null;
    setLacksFunction(Boolean(opening?.lacksFunction));
    if (opening) show(opening);
  }, [tree, inUrl, isStale]);

  const write = (node: TreeNode): void => {
    const changes = { path: pathOf(node), function: functionId(node.callee) };
    clearTimeout(timer.current);
    written.current = placeText(changes.path, changes.function);
    navigate(amend(route, changes), { replace: true });
  };
  const moveTo = (id: string, node: TreeNode): void => {
    const { hash } = location;
    setCursorId(id);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => location.hash === hash && write(node), SETTLE_MS);
  };

  return {
    rows,
    matches,
    cursor,
    jumps,
    lacksFunction,
    isOpen: (node) => open.has(node.key),
    moveTo: (row) => moveTo(row.id, row.node),
    jumpTo: (node) => {
      show({ cursor: node, shown: [node] });
      moveTo(rowId(node), node);
    },
    setOpen: (nodes, opens) => {
      const keys = new Set(open);
      for (const { key } of nodes) opens ? keys.add(key) : keys.delete(key);
      setOpenKeys(keys);
    },
    fetchChildren: (node) => {
      if (omittedCount(node) > 0) want({ path: pathOf(node), depth: 1, limit: NODE_LIMIT });
    },
    remember: () => {
      const row = rows[cursor];
      if (row) write(row.node);
    },
  };
}
