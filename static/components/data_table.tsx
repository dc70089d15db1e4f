// A table of functions, searched and sorted through the URL.
import type { ComponentChildren, VNode } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { formatCount, plural } from "../logic/format";
import { amend, type Route } from "../logic/route";
import { type Named, nextSort, parseSort, type Sort, searchRows, sortRows } from "../logic/rows";
import { Grid, type GridColumn } from "./grid";
import { Icon } from "./icon";
import { SearchBox } from "./search_box";
import { Empty } from "./states";

export interface SortableColumn {
  key: string;
  class: string;
  label: string;
  hint?: string;
  isNumeric?: boolean;
}

export interface Column<Row> extends GridColumn<Row>, SortableColumn {
  sortValue: (row: Row) => string | number;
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
  identify: (row: Row) => unknown;
  isSelected?: (row: Row) => boolean;
  onOpen: (row: Row) => void;
}

export function SortHeading(props: { column: SortableColumn; sort: Sort; route: Route }): VNode {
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
  const { label, route, columns, tools, identify, isSelected, onOpen } = props;
  const search = route.params.search ?? "";
  const sort = parseSort(route.params.sort ?? props.defaultSort);
  const rows = useMemo(() => {
    const found = searchRows(props.rows, search);
    const column = columns.find(({ key }) => key === sort.key);
    return column ? sortRows(found, column.sortValue, sort.isDescending) : found;
  }, [props.rows, search, sort.key, sort.isDescending]);

  const table = useRef<HTMLTableElement>(null);
  const shown = rows.length < props.rows.length ? `${formatCount(rows.length)} of ` : "";
  return (
    <div class="card data-table">
      <div class="toolbar">
        <SearchBox label="Search functions" route={route} onLeave={() => table.current?.focus()} />
        {tools}
        <span class="toolbar-end muted">{shown + plural(props.rows.length, "function")}</span>
      </div>
      <Grid
        label={label}
        table={table}
        rows={rows}
        columns={columns}
        headings={columns.map((column) => (
          <SortHeading key={column.key} column={column} sort={sort} route={route} />
        ))}
        identify={identify}
        order={`${route.params.sort} ${search}`}
        isInitial={isSelected}
        onAct={onOpen}
      >
        {rows.length === 0 && search && (
          <Empty title="No function matches">
            Every word must be part of a function's name, module or file.{" "}
            <a href={amend(route, { search: null })}>Clear the search</a>
          </Empty>
        )}
      </Grid>
    </div>
  );
}
