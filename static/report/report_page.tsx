import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Panel } from "../components/panel";
import { hasLines, type ReportData, tableOf } from "./data";
import { Flames } from "./flames";
import { FunctionTable } from "./function_table";
import { Listings } from "./listings";
import { ComparisonOverview, RunOverview } from "./overview";

export function ReportPage({ data }: { data: ReportData }): VNode {
  const table = useMemo(() => tableOf(data), [data]);
  const [id, setId] = useState(table.rows.find(hasLines)?.id);
  const chosen = table.rows.find((row) => row.id === id);
  const output = "output" in data ? data.output : undefined;
  return (
    <main class="report stack">
      <h1>{data.title}</h1>
      {data.filters.length > 0 && (
        <p class="muted">
          This is a selection, narrowed or reshaped by: {data.filters.join(", ")}.
        </p>
      )}
      {"comparison" in data ? (
        <ComparisonOverview comparison={data.comparison} />
      ) : (
        <RunOverview summary={data.summary} />
      )}
      <Flames tree={data.tree} unit={table.unit} onChoose={setId} />
      <FunctionTable table={table} chosen={id} onChoose={setId} />
      <Listings row={chosen} hasSource={data.has_source} />
      {output && (
        <Panel title="The program's output">
          <pre>
            {output.head}
            {output.dropped_bytes > 0 && "\n[…]\n"}
            {output.tail}
          </pre>
        </Panel>
      )}
      <p class="muted">Made with Perfboard.</p>
    </main>
  );
}
