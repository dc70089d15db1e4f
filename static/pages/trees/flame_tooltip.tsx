import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Point } from "../../components/popup_menu";
import {
  changeOf,
  isBeyondNoise,
  omittedCost,
  type Tree,
  type TreeNode,
} from "../../logic/call_tree";
import type { Frame } from "../../logic/flame_layout";
import { formatChange, formatShare, joinFacts } from "../../logic/format";
import { listedName } from "../../logic/names";
import { NodeTags, nodeName, omittedName } from "./node_labels";

const MARGIN = 8;
/** Clears the frame and the pointer when the tooltip has to go above them. */
const FLIP = 28;

interface Props {
  tree: Tree;
  root: TreeNode;
  frame: Frame;
  isInverted: boolean;
  at: Point;
  /** For the keys' cursor, whose next step is likely down. */
  prefersAbove: boolean;
}

type Line = [label: string, costs: number[]];

/** Bottom-up, every frame's width is self cost of the function at the top of its column. */
function linesOf({ frame: { node, kind }, isInverted }: Props): Line[] {
  if (kind === "omitted") return [["Total", omittedCost(node)]];
  if (!node.parent) return [["Total", node.total]];
  if (isInverted) return [[node.depth === 1 ? "Self" : "Through this caller", node.total]];
  return [
    ["Total", node.total],
    ["Self", node.self],
  ];
}

function cellsOf({ tree, root, frame }: Props, costs: number[]): string[] {
  const { value, difference } = tree.wording;
  const [first = 0, second] = costs;
  if (second !== undefined) {
    const change = changeOf(costs);
    const relative = first && second ? formatChange(change / first) : "";
    return [
      ...costs.map(value),
      difference(change),
      relative,
      change && !isBeyondNoise(tree, costs) ? "within noise" : "",
    ];
  }
  const shareOf = (node: TreeNode): string => formatShare(first / (node.total[0] ?? 0));
  const ofZoom = root.parent && frame.kind !== "caller" ? `${shareOf(root)} of the zoom` : "";
  return [value(first), shareOf(tree.top), ofZoom];
}

function Costs(props: Props): VNode {
  return (
    <table>
      <tbody>
        {props.tree.top.total.length > 1 && (
          <tr>
            <td />
            <th scope="col">Baseline</th>
            <th scope="col">Candidate</th>
            <th scope="col">Difference</th>
          </tr>
        )}
        {linesOf(props).map(([label, costs]) => (
          <tr key={label}>
            <th scope="row">{label}</th>
            {cellsOf(props, costs).map((text, column) => (
              <td key={column}>{text}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function FlameTooltip(props: Props): VNode {
  const { frame, at } = props;
  const { node } = frame;
  const isOmitted = frame.kind === "omitted";
  const callee = isOmitted ? null : node.callee;
  const box = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    if (!box.current) return;
    const { offsetWidth, offsetHeight, style } = box.current;
    const fitsBelow = at.clientY + offsetHeight + MARGIN < innerHeight;
    const above = at.clientY - offsetHeight - FLIP;
    const top = fitsBelow && !(props.prefersAbove && above > MARGIN) ? at.clientY + 4 : above;
    style.left = `${Math.max(MARGIN, Math.min(at.clientX, innerWidth - offsetWidth - MARGIN))}px`;
    style.top = `${Math.max(MARGIN, top)}px`;
  });

  const whole = isOmitted
    ? omittedName(node, props.isInverted)
    : callee?.signature || nodeName(node);
  const heading = listedName(whole);
  const place = callee?.file && (callee.line ? `${callee.file}:${callee.line}` : callee.file);
  return (
    <div ref={box} class="card flame-tooltip" role="tooltip">
      <p>
        <code>{heading}</code>
        {callee && <NodeTags node={node} />}
      </p>
      <Costs {...props} />
      <p class="footnote">
        {isOmitted ? "Left out at this zoom. Click for more." : joinFacts(callee?.module, place)}
      </p>
      {heading !== whole && <code class="whole-name muted">{whole}</code>}
    </div>
  );
}
