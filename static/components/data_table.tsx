// A table of functions of any length: searched and sorted through the URL, drawn only where visible,
// and driven by the keyboard.
import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useVisibleRows } from "../hooks/use_visible_rows";
import { formatCount, plural } from "../logic/format";
import { amend, type Route } from "../logic/route";
import {
  moveCursor,
  type Named,
  nextSort,
  parseSort,
  type Sort,
  searchRows,
  sortRows,
} from "../logic/rows";
import { Icon } from "./icon";
import { SearchBox } from "./search_box";
import { SpacerRow } from "./spacer_row";
import { Empty } from "./states";

const ROW_HEIGHT = 30;

export interface Column<Row> {
  key: string;
  label: string;
  hint?: string;
  /** Sets the width, and whether a narrow window leaves it out. */
  class: string;
  isNumeric?: boolean;
  sortValue: (row: Row) => string | number;
  cell: (row: Row) => ComponentChildren;
}

export function moduleColumn<Row extends Named>(): Column<Row> {
  return {
    key: "module",
    label: "Module",
    class: "col-module from-medium muted",
    sortValue: (row) => row.module ?? "",
    cell: (row) => <span title={row.module ?? undefined}>{row.module}</span>,
  };
}

interface Props<Row> {
  label: string;
  route: Route;
  rows: Row[];
  columns: Column<Row>[];
  /** The order in which `rows` come, as in the URL. */
  defaultSort: string;
  /** More controls, beside the search. */
  tools?: ComponentChildren;
  isSelected?: (row: Row) => boolean;
  onOpen: (row: Row) => void;
}

function Heading<Row>(props: { column: Column<Row>; sort: Sort; route: Route }): VNode {
  const { column, sort, route } = props;
  const direction = sort.isDescending ? "descending" : "ascending";
  const isSorted = sort.key === column.key;
  const link = amend(route, { sort: nextSort(sort, column.key, Boolean(column.isNumeric)) });
  return (
    <th class={column.class} aria-sort={isSorted ? direction : undefined}>
      <a href={link} title={column.hint}>
        {column.label}
        {isSorted && <Icon name={sort.isDescending ? "down" : "up"} />}
      </a>
    </th>
  );
}

export function DataTable<Row extends Named>(props: Props<Row>): VNode {
  const { label, route, columns, tools, isSelected, onOpen } = props;
  const search = route.params.search ?? "";
  const sort = parseSort(route.params.sort ?? props.defaultSort);
  const rows = useMemo(() => {
    const found = searchRows(props.rows, search);
    const column = columns.find(({ key }) => key === sort.key);
    return column ? sortRows(found, column.sortValue, sort.isDescending) : found;
  }, [props.rows, search, sort.key, sort.isDescending]);

  const id = useId();
  const table = useRef<HTMLTableElement>(null);
  const isFirstOrder = useRef(true);
  const [cursor, setCursor] = useState(0);
  const { scroller, reveal, start, end } = useVisibleRows(rows.length, ROW_HEIGHT);

  // The table opens on the selected row, and starts from the top in any new order.
  useLayoutEffect(() => {
    const index = isFirstOrder.current && isSelected ? Math.max(0, rows.findIndex(isSelected)) : 0;
    isFirstOrder.current = false;
    setCursor(index);
    reveal(index, "middle");
  }, [rows]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const row = rows[cursor];
    if (event.key === "Enter" && event.target === table.current && row) onOpen(row);
    const page = Math.floor((scroller.current?.clientHeight ?? 0) / ROW_HEIGHT) - 2;
    const next = moveCursor(event.key, cursor, rows.length, Math.max(1, page));
    if (next === null) return;
    event.preventDefault();
    table.current?.focus({ preventScroll: true });
    setCursor(next);
    reveal(next, "nearest");
  };

  const shown = rows.length < props.rows.length ? `${formatCount(rows.length)} of ` : "";
  return (
    <div class="card data-table">
      <div class="toolbar">
        <SearchBox label="Search functions" route={route} onLeave={() => table.current?.focus()} />
        {tools}
        <span class="toolbar-end muted">{shown + plural(props.rows.length, "function")}</span>
      </div>
      <div ref={scroller} class="scroller">
        <table
          ref={table}
          // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA allows it, and a grid has a cursor
          role="grid"
          tabIndex={0}
          aria-label={label}
          aria-rowcount={rows.length + 1}
          aria-activedescendant={cursor >= start && cursor < end ? `${id}-${cursor}` : undefined}
          onKeyDown={onKeyDown}
        >
          <thead>
            <tr aria-rowindex={1}>
              {columns.map((column) => (
                <Heading key={column.key} column={column} sort={sort} route={route} />
              ))}
            </tr>
          </thead>
          <tbody>
            <SpacerRow height={start * ROW_HEIGHT} />
            {rows.slice(start, end).map((row, offset) => (
              <tr
                key={start + offset}
                id={`${id}-${start + offset}`}
                aria-rowindex={start + offset + 2}
                aria-selected={start + offset === cursor}
                onClick={() => setCursor(start + offset)}
                onDblClick={() => onOpen(row)}
              >
                {columns.map((column) => (
                  <td key={column.key} class={column.class}>
                    {column.cell(row)}
                  </td>
                ))}
              </tr>
            ))}
            <SpacerRow height={(rows.length - end) * ROW_HEIGHT} />
          </tbody>
        </table>
        {rows.length === 0 && search && (
          <Empty title="No function matches">
            Every word must be part of a function's name, module or file.{" "}
            <a href={amend(route, { search: null })}>Clear the search</a>
          </Empty>
        )}
      </div>
    </div>
  );
}
