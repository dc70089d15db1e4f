import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Panel } from "../components/panel";
import { formatCount, formatDifference, formatValue } from "../logic/format";
import { hasLines, type Row, type Table } from "./data";

const SHOWN_ROWS = 300;

interface Props {
  table: Table;
  chosen: number | undefined;
  onChoose: (id: number) => void;
}

function TableRow({ row, table, chosen, onChoose }: Props & { row: Row }): VNode {
  return (
    <tr aria-current={row.id === chosen}>
      <td title={row.name}>
        {hasLines(row) ? (
          <button type="button" onClick={() => onChoose(row.id)}>
            {row.name}
          </button>
        ) : (
          row.name
        )}
      </td>
      <td class="muted">{row.module}</td>
      {row.values.map((value, index) =>
        table.headings[index] === "Difference" ? (
          <td key={index} class={`numeric tone-${row.tone ?? "neutral"}`}>
            {formatDifference(value, table.unit)}
          </td>
        ) : (
          <td key={index} class="numeric">
            {formatValue(value, table.unit)}
          </td>
        ),
      )}
    </tr>
  );
}

export function FunctionTable(props: Props): VNode {
  const { headings, rows, rowCount } = props.table;
  const [search, setSearch] = useState("");
  const [column, setColumn] = useState(headings.length > 2 ? 2 : 0);
  const size = ({ values }: Row): number => Math.abs(values[column] ?? 0);
  const shown = rows
    .filter(({ name, module }) => `${name} ${module}`.toLowerCase().includes(search.toLowerCase()))
    .sort((one, other) => size(other) - size(one))
    .slice(0, SHOWN_ROWS);
  const aside = (
    <>
      {formatCount(shown.length)} of {formatCount(rowCount)}
      {headings.length > 2 && ". Differences within noise are grey"}
      <input
        type="search"
        aria-label="Search functions"
        placeholder="Search"
        onInput={(event) => setSearch(event.currentTarget.value.trim())}
      />
    </>
  );
  return (
    <Panel title="Functions" aside={aside}>
      <div class="report-scroller">
        <table class="report-table">
          <thead>
            <tr>
              <th>Function</th>
              <th>Module</th>
              {headings.map((heading, index) => (
                <th
                  key={heading}
                  class="numeric"
                  aria-sort={index === column ? "descending" : "none"}
                >
                  <button type="button" onClick={() => setColumn(index)}>
                    {heading}
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <TableRow key={row.id} {...props} row={row} />
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}
