import type { VNode } from "preact";
import type { ConfigurationTable, System } from "../../api/system";
import { Facts, Panel } from "../../components/panel";
import { Empty, Loaded } from "../../components/states";
import { UNKNOWN } from "../../logic/format";
import { NO_FILTERS } from "../../logic/selection";
import { useResult, type ViewProps } from "../run/view";

function FactPanel({ table: { title, labels, rows } }: { table: ConfigurationTable }): VNode {
  const facts = labels.map((label, index): [string, string | null] => [
    label,
    rows[0]?.[index] ?? null,
  ]);
  const unknown = facts.filter(([, value]) => !value).map(([label]) => label);
  return (
    <Panel title={title}>
      <Facts facts={facts} />
      {unknown.length > 0 && <p class="footnote">None, or not reported: {unknown.join(", ")}.</p>}
    </Panel>
  );
}

function ListPanel({ table: { title, labels, rows } }: { table: ConfigurationTable }): VNode {
  return (
    <Panel title={title}>
      <div class="scroller configuration-list">
        <table class="system-table">
          <thead>
            <tr>
              {labels.map((label) => (
                <th key={label}>{label}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((cells, row) => (
              <tr key={row}>
                {cells.map((cell, column) => (
                  <td key={column}>{cell ?? UNKNOWN}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}

function Configuration({ tables }: { tables: ConfigurationTable[] }): VNode {
  const known = tables.filter(({ rows }) => rows.flat().some(Boolean));
  if (known.length === 0) {
    return <Empty title="The run has no configuration">It is saved with the first readings.</Empty>;
  }
  return (
    <div class="stack">
      <div class="configuration-facts">
        {known.map((table) => !table.is_list && <FactPanel key={table.name} table={table} />)}
      </div>
      {known.map((table) => table.is_list && <ListPanel key={table.name} table={table} />)}
    </div>
  );
}

export function ConfigurationTab(view: ViewProps): VNode {
  const system = useResult<System>(view, "system", NO_FILTERS);
  return (
    <Loaded resource={system}>
      {(data) => <Configuration tables={data.configuration_tables} />}
    </Loaded>
  );
}
