// A flame graph of plain elements, which needs no more data than the report has.
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { TreeAnswer } from "../api/tree_types";
import { Panel } from "../components/panel";
import { formatShare, formatValue } from "../logic/format";

const NARROWEST_SHARE = 0.001;
const ROW_PX = 18;
const MODULE_COLOURS = 7;

interface Box {
  node: number;
  left: number;
  width: number;
  depth: number;
}

/** The way to `root` at full width, and below it what it calls. Parents come before children. */
function layOut(parents: number[], totals: number[], root: number): Box[] {
  const way = [];
  for (let node = root; node > 0; node = parents[node] ?? 0) way.unshift(node);
  const boxes = [0, ...way].map((node, depth) => ({ node, left: 0, width: 1, depth }));
  const open = new Map([[root, { next: 0, end: 1, depth: way.length }]]);
  for (let node = root + 1; node < parents.length; node++) {
    const parent = open.get(parents[node] ?? -1);
    if (!parent) continue;
    const width = Math.min((totals[node] ?? 0) / (totals[root] ?? 1), parent.end - parent.next);
    if (!(width >= NARROWEST_SHARE)) continue;
    const depth = parent.depth + 1;
    boxes.push({ node, left: parent.next, width, depth });
    open.set(node, { next: parent.next, end: parent.next + width, depth });
    parent.next += width;
  }
  return boxes;
}

interface Props {
  tree: TreeAnswer;
  unit: string | null;
  onChoose: (id: number) => void;
}

function Graph({
  tree,
  unit,
  onChoose,
  totals,
  title,
}: Props & { totals: number[]; title: string }): VNode {
  const [root, setRoot] = useState(0);
  const boxes = useMemo(() => layOut(tree.nodes.parent, totals, root), [root]);
  const modules = useMemo(() => [...new Set(tree.functions.map(({ module }) => module))], []);
  const height = ROW_PX * (1 + Math.max(...boxes.map(({ depth }) => depth)));

  const draw = ({ node, left, width, depth }: Box): VNode => {
    const callee = node ? tree.functions[tree.nodes.function[node] ?? -1] : undefined;
    const name = callee?.function ?? "all";
    const total = totals[node] ?? 0;
    const shade = `module-${modules.indexOf(callee?.module ?? null) % MODULE_COLOURS}`;
    const background = `var(--flame-${!callee || callee.kernel ? "other" : shade})`;
    const choose = (): void => {
      setRoot(node);
      if (callee) onChoose("id" in callee ? callee.id : callee.function_id);
    };
    return (
      <button
        key={node}
        type="button"
        title={`${name}\n${formatValue(total, unit)}, ${formatShare(total / (totals[0] ?? 1))}`}
        style={{
          left: `${100 * left}%`,
          width: `${100 * width}%`,
          top: depth * ROW_PX,
          background,
        }}
        onClick={choose}
      >
        {name}
      </button>
    );
  };
  return (
    <Panel title={title} aside="A click zooms in, or out again, and shows the source below">
      <div class="report-scroller">
        <div class="report-flames" style={{ height }}>
          {boxes.map(draw)}
        </div>
      </div>
    </Panel>
  );
}

export function Flames(props: Props): VNode {
  const { nodes } = props.tree;
  if ("total" in nodes) return <Graph {...props} title="Flame graph" totals={nodes.total} />;
  return (
    <>
      <Graph {...props} title="Flame graph of the baseline" totals={nodes.baseline_total} />
      <Graph {...props} title="Flame graph of the candidate" totals={nodes.candidate_total} />
    </>
  );
}
