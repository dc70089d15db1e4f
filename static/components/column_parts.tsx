// The events and ratios beside a view's own metric: their cells, and the choice among them.
import type { VNode } from "preact";
import type { Column, HasValues } from "../api/columns";
import { navigate } from "../hooks/use_route";
import {
  cellHint,
  cellOf,
  cellText,
  columnChoices,
  USUAL_COLUMNS,
  type WithColumns,
} from "../logic/columns";
import { amend, type Route } from "../logic/route";
import { Select } from "./select";

interface CellProps {
  column: Column;
  holder: HasValues | undefined;
  result: WithColumns;
}

export function ColumnCell({ column, holder, result }: CellProps): VNode {
  const cell = cellOf(holder, column.name);
  return (
    <span
      class={`column-cell is-${cell?.state ?? column.kind}`}
      title={cellHint(column, holder, result.columns ?? []) || undefined}
    >
      {cellText(column, cell)}
    </span>
  );
}

export function ColumnChoice({
  result,
  route,
}: {
  result: WithColumns;
  route: Route;
}): VNode | null {
  if (!result.columns?.length) return null;
  const current = route.params.columns ?? USUAL_COLUMNS;
  return (
    <Select
      aria-label="Columns"
      choices={columnChoices(result, current)}
      value={current}
      onChoose={(columns) =>
        navigate(amend(route, { columns: columns === USUAL_COLUMNS ? null : columns }))
      }
    />
  );
}
