// The columns of figures that the tables of waits share.
import type { VNode } from "preact";
import type { WaitFigures } from "../../api/waits";
import type { GridColumn } from "../../components/grid";
import type { SortableColumn } from "../../components/sort_heading";
import { formatCount, formatTime } from "../../logic/format";
import { CostCell } from "../trees/tree_columns";

export type WaitColumn<Row> = GridColumn<Row> & SortableColumn;

/** `whole` is what the shares are of. A row without figures has empty cells. */
export function figureColumns<Row>(
  whole: number,
  figuresOf: (row: Row) => WaitFigures | undefined,
): WaitColumn<Row>[] {
  const cell =
    (show: (figures: WaitFigures) => VNode | string) =>
    (row: Row): VNode | string | undefined => {
      const figures = figuresOf(row);
      return figures && show(figures);
    };
  return [
    {
      key: "total",
      label: "Time waited",
      hint: "Added up over the threads, with its share of the selection",
      class: "col-cost numeric",
      cell: cell(({ total }) => <CostCell cost={total} whole={whole || 1} unit="ns" look="heat" />),
    },
    {
      key: "waits",
      label: "Waits",
      hint: "How many. A range of time counts each that reaches into it",
      class: "col-wait-figure numeric from-small",
      cell: cell(({ waits }) => formatCount(waits)),
    },
    {
      key: "mean",
      label: "Mean",
      class: "col-wait-figure numeric from-medium",
      cell: cell(({ mean_ns }) => formatTime(mean_ns === null ? null : Math.round(mean_ns))),
    },
    {
      key: "longest",
      label: "Longest",
      class: "col-wait-figure numeric from-medium",
      cell: cell(({ longest_ns }) => formatTime(longest_ns || null)),
    },
  ];
}

export function plainHeadings<Row>(columns: WaitColumn<Row>[]): VNode[] {
  return columns.map((column) => (
    <th key={column.key} class={column.class} title={column.hint}>
      {column.label}
    </th>
  ));
}
