// A call tree with its search, and beside it whatever tells more of the row at the cursor.
import type { ComponentChildren, RefObject, VNode } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { TreeAnswer } from "../../api/tree_types";
import { ProblemNotice } from "../../components/notice";
import { Loaded } from "../../components/states";
import { buildTree, sum, type Weigh } from "../../logic/call_tree";
import { functionId, isInverted, type Subject, treeParams, useTreeAnswer } from "./subject";
import { treeColumns } from "./tree_columns";
import { TreeGrid } from "./tree_grid";
import { TreeToolbar } from "./tree_toolbar";
import { useTreeParts } from "./use_tree_parts";
import { SETTLE_MS, useTreeState } from "./use_tree_state";

interface Props {
  subject: Subject;
  /** Orders siblings, and so chooses the path that opens first. */
  weigh: Weigh;
  aside?: (functionId: number, isStale: boolean) => ComponentChildren;
  empty: VNode;
}

interface BodyProps extends Props {
  answer: TreeAnswer;
  isStale: boolean;
  table: RefObject<HTMLTableElement>;
}

/** Follows a value once it holds still, so that a held key asks the server nothing. */
function useSettled(value: number | null): number | null {
  const [settled, setSettled] = useState<number | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

function TreeBody({ subject, weigh, aside, answer, isStale, table }: BodyProps): VNode {
  const parts = useTreeParts(subject, answer, weigh);
  const state = useTreeState(subject, parts, isStale);
  const { tree } = parts;
  const columns = useMemo(() => treeColumns(tree, isInverted(subject)), [tree]);

  const shown = useSettled(functionId(state.rows[state.cursor]?.node.callee));
  const listed = sum(state.matches?.outermost.flatMap((node) => node.total) ?? []);
  const unlisted = sum(tree.matched ?? []) - listed;
  return (
    <div class="tree-body" aria-busy={isStale || parts.isLoading}>
      <div class="tree-rows">
        {parts.error && <ProblemNotice tone="warning" problem={parts.error.problem} />}
        <TreeGrid subject={subject} state={state} columns={columns} table={table} />
        {state.lacksFunction && <p class="footnote">The selected function is in no stack here.</p>}
        {unlisted > listed * 1e-6 && (
          <p class="footnote">
            Matches in small calls, {tree.wording.value(unlisted)} together, are not listed. A
            narrower search lists them.
          </p>
        )}
      </div>
      {aside && <div class="tree-aside">{shown !== null && aside(shown, isStale)}</div>}
    </div>
  );
}

function Trees(props: Omit<BodyProps, "table">): VNode {
  const { subject, answer, isStale } = props;
  const tree = useMemo(() => buildTree(answer), [answer]);
  const table = useRef<HTMLTableElement>(null);
  // Another selection, direction or search is another tree, which opens afresh once it is here.
  const identity = useRef("");
  if (!isStale) identity.current = subject.treePath(treeParams(subject));

  if (sum(tree.top.total) === 0) return props.empty;
  return (
    <div class="card call-tree">
      <TreeToolbar subject={subject} tree={tree} onLeave={() => table.current?.focus()} />
      <TreeBody key={identity.current} {...props} table={table} />
    </div>
  );
}

export function TreeView(props: Props): VNode {
  const isSearching = Boolean(treeParams(props.subject).search);
  const resource = useTreeAnswer(props.subject, { toward: isSearching ? "search" : null });
  return (
    <Loaded resource={resource}>
      {(answer) => <Trees {...props} answer={answer} isStale={resource.isStale} />}
    </Loaded>
  );
}
