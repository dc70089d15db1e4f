// A flame graph with its search, its trail of zooms and its legend.
import type { ComponentChildren, VNode } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { TreeAnswer } from "../../api/tree_types";
import { Loaded } from "../../components/states";
import {
  buildTree,
  changeOf,
  follow,
  lineage,
  omittedCost,
  sum,
  type Tree,
  type TreeNode,
} from "../../logic/call_tree";
import {
  assignColours,
  changeColour,
  type ModuleColours,
  moduleColour,
  modulesOf,
} from "../../logic/flame_colours";
import { type Frame, type Layout, layOut } from "../../logic/flame_layout";
import { formatShare } from "../../logic/format";
import { parseId } from "../../logic/route";
import { findMatches, type Matches } from "../../logic/tree_rows";
import { FlameGraph, type FlameHandle } from "./flame_graph";
import { FlameLegend } from "./flame_legend";
import type { Look } from "./flame_paint";
import { FlameZoom } from "./flame_zoom";
import { nodeName, omittedName } from "./node_labels";
import { isInverted, NODE_LIMIT, type Subject, useShown, useTreeAnswer } from "./subject";
import { TreeToolbar } from "./tree_toolbar";

const USUAL_LIMIT = 5000;
const MOUSE_HINT = "Click to zoom, double-click for source, right-click for more";
const SUM_HINT = "Widths add up both runs. Grey is unchanged, or within noise";

interface Props {
  subject: Subject;
  /** Gives each side of a comparison a graph of its own. */
  isSplit?: boolean;
  /** Colours by the change in this cost, and not by module. */
  change?: "self" | "total";
  tools?: ComponentChildren;
  empty: VNode;
}

function lookOf(
  { subject, isSplit, change }: Props,
  tree: Tree,
  colours: ModuleColours,
  matches?: Matches,
): Look {
  const { value, difference } = tree.wording;
  const colourOf = (node: TreeNode): string => {
    if (matches && !node.callee?.matches) {
      return !change && matches.outermost.length > 0 && matches.leading.has(node) ? "lead" : "dim";
    }
    if (change) return changeColour(tree, node, change);
    return tree.matched ? "match" : moduleColour(node.callee, colours);
  };
  const figureOf = ({ node, kind }: Frame, pane: number): string => {
    const costs = kind === "omitted" ? omittedCost(node) : node.total;
    if (isSplit) return value(costs[pane] ?? 0);
    if (!change) return formatShare(sum(costs) / sum(tree.top.total));
    if (change === "self") {
      const own = kind === "omitted" ? 0 : changeOf(node.self);
      return own ? `self ${difference(own)}` : "";
    }
    return difference(changeOf(costs));
  };
  const nameOf = ({ node, kind }: Frame): string =>
    kind === "omitted" ? omittedName(node, isInverted(subject)) : nodeName(node);
  return { colourOf, figureOf, nameOf };
}

function PaneHeadings({ tree, root }: { tree: Tree; root: TreeNode }): VNode {
  return (
    <div class="flame-headings">
      {["Baseline", "Candidate"].map((label, side) => (
        <p key={label}>
          <strong>{label}</strong>{" "}
          {root.total[side] ? tree.wording.value(root.total[side]) : "has no samples here"}
        </p>
      ))}
    </div>
  );
}

/** Both sides on the scale of the costlier, so that a smaller total looks smaller. */
function sidePanes(root: TreeNode): Layout[] {
  const span = Math.max(...root.total);
  return root.total.map((_, side) => layOut(root, (costs) => costs[side] ?? 0, span));
}

/** A zoom shows at once from the tree at hand, while its detail is on the way. */
function rootOf(tree: Tree, path: string, isStale: boolean): TreeNode {
  const wanted = follow(tree, path);
  return isStale && lineage(wanted).includes(tree.root) ? wanted : tree.root;
}

function Flames(props: Props & { answer: TreeAnswer; isStale: boolean }): VNode {
  const { subject, answer, isStale, isSplit, change } = props;
  const { params } = subject.route;
  const tree = useMemo(() => buildTree(answer), [answer]);
  const root = rootOf(tree, params.path ?? "", isStale);
  const layout = useMemo(() => layOut(root, sum), [root]);
  const panes = useMemo(() => (isSplit ? sidePanes(root) : [layout]), [layout, isSplit]);
  const colours = useRef<ModuleColours>(new Map());
  colours.current = useMemo(() => assignColours(modulesOf(layout), colours.current), [layout]);
  const matches = useMemo(() => (tree.matched ? findMatches(tree) : undefined), [tree]);
  const shown = useShown(subject, isStale);
  const graph = useRef<FlameHandle>(null);

  if (sum(tree.top.total) === 0) return props.empty;
  return (
    <div class="card flames" aria-busy={isStale}>
      <TreeToolbar subject={subject} tree={tree} onLeave={() => graph.current?.focus()}>
        {props.tools}
      </TreeToolbar>
      {isSplit && <PaneHeadings tree={tree} root={root} />}
      <FlameGraph
        subject={subject}
        tree={tree}
        root={root}
        layout={layout}
        panes={panes}
        look={lookOf(props, tree, colours.current, matches)}
        shown={shown}
        handle={graph}
      />
      <footer>
        <FlameZoom
          subject={subject}
          root={root}
          layout={layout}
          hint={change ? SUM_HINT : MOUSE_HINT}
        />
        <FlameLegend
          layout={layout}
          colours={change ? null : colours.current}
          isSearching={tree.matched !== null}
        />
      </footer>
    </div>
  );
}

export function FlameView(props: Props): VNode {
  const { params } = props.subject.route;
  const limit = Math.min(parseId(params.limit) || USUAL_LIMIT, NODE_LIMIT);
  const resource = useTreeAnswer(props.subject, { path: params.path, limit });
  return (
    <Loaded resource={resource}>
      {(answer) => <Flames {...props} answer={answer} isStale={resource.isStale} />}
    </Loaded>
  );
}
