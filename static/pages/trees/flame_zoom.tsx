import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { TreeAnswer } from "../../api/tree_types";
import { LongName } from "../../components/long_name";
import { useResource } from "../../hooks/use_resource";
import { buildTree, lineage, pathOf, type TreeNode } from "../../logic/call_tree";
import { framesWhere, type Layout } from "../../logic/flame_layout";
import { amend, parseId } from "../../logic/route";
import { placeOf } from "../../logic/tree_rows";
import { nodeName } from "./node_labels";
import { isInverted, NODE_LIMIT, type Subject } from "./subject";

const TRAIL_LENGTH = 3;
/** A frame with less of the width is hard to find. */
const LEAST_WIDTH = 0.01;

/** The way back from a zoom, which stays in sight however far the graph is scrolled. */
function Trail({ subject, root }: { subject: Subject; root: TreeNode }): VNode {
  const [top = root, ...callers] = lineage(root);
  const step = (node: TreeNode): VNode => (
    <a
      key={node.key}
      href={amend(subject.route, { path: pathOf(node) })}
      aria-label={nodeName(node)}
      aria-current={node === root ? "location" : undefined}
    >
      <LongName name={nodeName(node)} />
    </a>
  );
  return (
    <nav class="flame-trail" aria-label="Zoom">
      {step(top)}
      {callers.length > TRAIL_LENGTH && <span>{callers.length - TRAIL_LENGTH} more</span>}
      {callers.slice(-TRAIL_LENGTH).map(step)}
    </nav>
  );
}

/** A link to where a function is heaviest, which may be in a part that was left out. */
function Finder({ subject, id }: { subject: Subject; id: number }): VNode | null {
  const inverted = isInverted(subject);
  const path = subject.treePath({ inverted: String(inverted), toward: id, limit: NODE_LIMIT });
  const { data } = useResource<TreeAnswer>(path);
  const node = useMemo(() => data && placeOf(buildTree(data), id, inverted), [data]);
  if (!data) return null;
  if (!node) return <span>The selected function is in no stack here</span>;
  return <a href={amend(subject.route, { path: pathOf(node) })}>Zoom to the selected function</a>;
}

interface Props {
  subject: Subject;
  root: TreeNode;
  layout: Layout;
  /** Shown while there is nothing else to say. */
  hint: string;
}

/** Where the zoom is, and where it could go. */
export function FlameZoom({ subject, root, layout, hint }: Props): VNode {
  const id = parseId(subject.route.params.function);
  const isInSight = useMemo(() => {
    const isSelected = (node: TreeNode): boolean => node.callee?.id === id;
    const [widest] = framesWhere(layout, isSelected);
    return lineage(root).some(isSelected) || (widest?.width ?? 0) >= LEAST_WIDTH;
  }, [layout, id]);
  const finder = id !== null && !isInSight && <Finder subject={subject} id={id} />;
  return (
    <div class="flame-zoom">
      {root.parent && <Trail subject={subject} root={root} />}
      {finder}
      {!root.parent && !finder && <span class="from-medium">{hint}</span>}
    </div>
  );
}
