// A table's heading that sorts through the URL.
import type { VNode } from "preact";
import { amend, type Route } from "../logic/route";
import { nextSort, type Sort } from "../logic/rows";
import { Icon } from "./icon";

export interface SortableColumn {
  key: string;
  class: string;
  label: string;
  hint?: string;
  isNumeric?: boolean;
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
