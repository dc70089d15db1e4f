// The figures beside each row of a call tree.
import type { ComponentChildren, VNode } from "preact";
import { Bar } from "../../components/labels";
import { byChange, changeOf, heaviest, isBeyondNoise, type Tree } from "../../logic/call_tree";
import { changeTone } from "../../logic/differences";
import { formatChange, formatShare, formatValue, UNKNOWN } from "../../logic/format";
import type { TreeRow } from "../../logic/tree_rows";

export interface TreeColumn {
  label: string;
  hint?: string;
  class: string;
  cell: (row: TreeRow) => ComponentChildren;
}

const INVERTED_HINT =
  "The self of the function at the top, as far as it came through these callers";

const MODULE: TreeColumn = {
  label: "Module",
  class: "col-tree-module from-wide muted",
  cell: ({ node: { callee }, isOmitted }) =>
    !isOmitted && <span title={callee?.module ?? undefined}>{callee?.module}</span>,
};

export function CostCell(props: {
  cost: number;
  whole: number;
  unit: string;
  look: string;
}): VNode {
  const { cost, whole, unit, look } = props;
  const length = cost > 0 ? `max(2px, ${(100 * cost) / whole}%)` : "0px";
  return (
    <span class={cost ? "cost" : "cost muted"}>
      <span>{formatValue(cost, unit)}</span>
      <span class={`cost-share is-${look}`} style={{ "--length": length }}>
        {formatShare(cost / whole)}
      </span>
    </span>
  );
}

function runColumns({ top, metric }: Tree, isInverted: boolean): TreeColumn[] {
  const cell = ([cost = 0]: number[], look: string): VNode => (
    <CostCell cost={cost} whole={top.total[0] ?? 0} unit={metric.unit} look={look} />
  );
  const shared = { class: "col-tree-cost numeric" };
  if (isInverted) {
    return [
      { ...shared, label: "Self", hint: INVERTED_HINT, cell: (row) => cell(row.total, "heat") },
    ];
  }
  return [
    {
      ...shared,
      label: "Total",
      hint: "In this call and all that it calls",
      cell: (row) => cell(row.total, "soft"),
    },
    {
      label: "Self",
      hint: "In the function's own code, when called this way",
      class: "col-tree-cost numeric from-small",
      cell: (row) => !row.isOmitted && cell(row.node.self, "heat"),
    },
  ];
}

function comparisonColumns(tree: Tree, isInverted: boolean): TreeColumn[] {
  const { nodes, top, wording } = tree;
  const toneOf = (costs: number[]): string =>
    `tone-${changeTone(changeOf(costs), isBeyondNoise(tree, costs))}`;
  const largest = byChange(heaviest(nodes.values(), byChange) ?? top);
  const sides = ["Baseline", "Candidate"].map(
    (label, side): TreeColumn => ({
      label,
      hint: isInverted ? INVERTED_HINT : "In this call and all that it calls",
      class: "col-tree-side numeric from-small",
      cell: (row) => (row.total[side] ? wording.value(row.total[side]) : UNKNOWN),
    }),
  );
  const difference: TreeColumn = {
    label: "Difference",
    hint: "The candidate minus the baseline. Grey is within noise",
    class: "col-tree-change numeric",
    cell: ({ total }) => {
      const change = changeOf(total);
      return (
        <span class={`tree-change ${toneOf(total)}`}>
          <Bar share={-change / largest} look="less" />
          <Bar share={change / largest} look="more" />
          <span>{wording.difference(change)}</span>
          <span class="muted">{total[0] && total[1] ? formatChange(change / total[0]) : ""}</span>
        </span>
      );
    },
  };
  const ownDifference: TreeColumn = {
    label: "Of it, self",
    hint: "The part of the difference that is in the function's own code",
    class: "col-tree-side numeric from-medium",
    cell: ({ node, isOmitted }) => {
      const change = changeOf(node.self);
      return (
        !isOmitted && <span class={`toned ${toneOf(node.self)}`}>{wording.difference(change)}</span>
      );
    },
  };
  return [...sides, difference, ...(isInverted ? [] : [ownDifference])];
}

export function treeColumns(tree: Tree, isInverted: boolean): TreeColumn[] {
  const costs = tree.top.total.length > 1 ? comparisonColumns : runColumns;
  return [...costs(tree, isInverted), MODULE];
}
