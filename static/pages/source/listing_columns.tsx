// The other events and their ratios, at the right edge of a listing of source or assembly.
import type { VNode } from "preact";
import type { Column, HasValues } from "../../api/columns";
import { ColumnCell } from "../../components/column_parts";
import {
  besideColumns,
  cellOf,
  columnHint,
  columnTitle,
  marksText,
  type WithColumns,
} from "../../logic/columns";

/** The one that stays in a narrow pane. */
function leadOf(result: WithColumns): Column | undefined {
  const ratios = besideColumns(result).filter(({ kind }) => kind === "ratio");
  return ratios.find(({ events }) => events.includes(result.metric.name)) ?? ratios[0];
}

/** The listing's style needs these. */
export function besideSizes(result: WithColumns): Record<string, number> {
  return { "--all-beside": besideColumns(result).length, "--lead-beside": leadOf(result) ? 1 : 0 };
}

export function BesideHeading({ result }: { result: WithColumns }): VNode | null {
  const columns = besideColumns(result);
  const lead = leadOf(result);
  if (columns.length === 0) return null;
  return (
    <th class="beside">
      <div>
        {columns.map((column) => (
          <span
            key={column.name}
            class={column === lead ? "is-lead" : undefined}
            title={columnHint(column)}
          >
            {columnTitle(column)}
          </span>
        ))}
      </div>
    </th>
  );
}

interface Props {
  result: WithColumns;
  holder: HasValues | undefined;
}

export function BesideCells({ result, holder }: Props): VNode | null {
  const columns = besideColumns(result);
  const lead = leadOf(result);
  if (columns.length === 0) return null;
  return (
    <td class="beside">
      <div>
        {columns.map((column) => (
          <span key={column.name} class={column === lead ? "is-lead" : undefined}>
            <ColumnCell {...{ column, holder, result }} />
          </span>
        ))}
      </div>
    </td>
  );
}

/** The current line's or instruction's values, which a narrow pane has no columns for. */
export function BesideDetails({ result, holder }: Props): VNode | null {
  const columns = besideColumns(result);
  if (columns.length === 0) return null;
  return (
    <p class="footnote beside-details">
      {columns
        .filter(({ name }) => cellOf(holder, name))
        .map((column) => (
          <span key={column.name} class="if-narrow">
            {columnTitle(column)} <ColumnCell {...{ column, holder, result }} />
          </span>
        ))}
      <span>{marksText(columns)}</span>
    </p>
  );
}
