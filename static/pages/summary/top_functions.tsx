import type { ChartConfiguration } from "chart.js";
import type { VNode } from "preact";
import type { FunctionRow, Summary } from "../../api/types";
import { ChartCanvas, Legend, type Palette } from "../../components/chart";
import { FunctionName } from "../../components/function_name";
import { InlinedTag } from "../../components/labels";
import { Panel } from "../../components/panel";
import { navigate } from "../../hooks/use_route";
import { formatShare, formatValue } from "../../logic/format";
import { NoSamples } from "../run/no_samples";
import { tabHref, type ViewProps } from "../run/view";

/** Only the bars. Their labels are real links, which the chart lines up with row by row. */
function barChart(
  rows: FunctionRow[],
  color: Palette,
  open: (row: number) => void,
): ChartConfiguration<"bar"> {
  const look = { barThickness: 12, borderRadius: 2, inflateAmount: 0 };
  return {
    type: "bar",
    data: {
      labels: rows.map((_, index) => index),
      datasets: [
        { ...look, data: rows.map((row) => row.self), backgroundColor: color("heat") },
        { ...look, data: rows.map((row) => row.total - row.self), backgroundColor: color("soft") },
      ],
    },
    options: {
      indexAxis: "y",
      events: ["click"],
      interaction: { mode: "index", axis: "y", intersect: false },
      onClick: (_, [bar]) => bar && open(bar.index),
      layout: { autoPadding: false },
      plugins: { tooltip: { enabled: false } },
      scales: {
        x: {
          display: false,
          stacked: true,
          min: 0,
          max: Math.max(...rows.map((row) => row.total)),
        },
        y: { display: false, stacked: true },
      },
    },
  };
}

interface Props {
  summary: Pick<Summary, "top_functions" | "metric" | "total" | "repeats">;
  view: ViewProps;
  title?: string;
}

export function TopFunctions({ summary, view, title: given }: Props): VNode {
  const title = given ?? `Top functions${summary.repeats ? ", all executions together" : ""}`;
  const rows = summary.top_functions.filter((row) => row.self > 0);
  const sourceHref = (index: number): string => tabHref(view, "source", rows[index]?.function_id);

  if (rows.length === 0) {
    return (
      <Panel title={title}>
        <NoSamples {...view} />
      </Panel>
    );
  }
  const aside = (
    <>
      <Legend
        entries={[
          ["heat", "Self"],
          ["soft", "Callees"],
        ]}
      />
      <a href={tabHref(view, "functions")}>All functions</a>
    </>
  );
  return (
    <Panel title={title} aside={aside}>
      <div class="top-functions">
        <ol>
          {rows.map((row, index) => (
            <li key={row.function_id}>
              <FunctionName name={row.function} signature={row.signature} href={sourceHref(index)}>
                {row.inlined && <InlinedTag />}
              </FunctionName>
              <span>{formatValue(row.self, summary.metric.unit)}</span>
              <span class="muted">{formatShare(row.self / summary.total)}</span>
            </li>
          ))}
        </ol>
        <ChartCanvas
          label="The top functions' costs"
          data={summary}
          configure={(color) => barChart(rows, color, (index) => navigate(sourceHref(index)))}
        />
      </div>
    </Panel>
  );
}
