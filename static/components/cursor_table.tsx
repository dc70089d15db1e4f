// The frame of a table that has a cursor, and draws only the rows in sight.
import type { ComponentChildren, RefObject, VNode } from "preact";
import { SpacerRow } from "./spacer_row";

/** What a row's `tr` must carry, so that a screen reader can follow the cursor. */
export interface RowPlace {
  id: string;
  "aria-rowindex": number;
}

interface Props<Row> {
  /** A row's id is this, a dash and its index. */
  id: string;
  tableRef: RefObject<HTMLTableElement>;
  role: "grid" | "treegrid";
  label: string;
  isMultiselectable?: boolean;
  headings: ComponentChildren;
  rows: Row[];
  rowHeight: number;
  /** The rows from `start` to before `end` are in sight. */
  start: number;
  end: number;
  cursor: number;
  onKeyDown: (event: KeyboardEvent) => void;
  children: (row: Row, index: number, place: RowPlace) => VNode;
}

export function CursorTable<Row>(props: Props<Row>): VNode {
  const { id, rows, rowHeight, start, end, cursor } = props;
  const drawRow = (row: Row, index: number): VNode =>
    props.children(row, index, { id: `${id}-${index}`, "aria-rowindex": index + 2 });

  return (
    // biome-ignore lint/a11y/useAriaPropsSupportedByRole: both of its roles support them
    <table
      ref={props.tableRef}
      role={props.role}
      tabIndex={0}
      aria-label={props.label}
      aria-rowcount={rows.length + 1}
      aria-multiselectable={props.isMultiselectable}
      aria-activedescendant={cursor >= start && cursor < end ? `${id}-${cursor}` : undefined}
      onKeyDown={props.onKeyDown}
    >
      <thead>
        <tr aria-rowindex={1}>{props.headings}</tr>
      </thead>
      <tbody>
        <SpacerRow height={start * rowHeight} />
        {rows.slice(start, end).map((row, offset) => drawRow(row, start + offset))}
        <SpacerRow height={(rows.length - end) * rowHeight} />
      </tbody>
    </table>
  );
}
