import type { VNode } from "preact";
import type { CountedMetric } from "../../api/counters";
import { BarChart } from "../../components/bar_chart";
import { SourceTags } from "../../components/labels";
import { chartGroups, formatMetric, missRow } from "../../logic/counters";

function MissChart({ metrics }: { metrics: CountedMetric[] }): VNode | null {
  const rows = metrics.flatMap(missRow);
  if (rows.length === 0) return null;
  const bars = (values: number[]): { values: number[]; texts: string[] } => ({
    values,
    texts: values.map((value) => formatMetric(value, "count")),
  });
  const isOfMemory = rows.some(({ label }) => /loads|stores/.test(label));
  return (
    <BarChart
      title={isOfMemory ? "Loads and stores against misses" : "All against misses"}
      rows={rows.map(({ label }) => label)}
      series={[
        { label: "In all", color: "user", ...bars(rows.map(({ all }) => all)) },
        { label: "Missed", color: "heat", ...bars(rows.map(({ misses }) => misses)) },
      ]}
      aside={<SourceTags of={rows.map(({ metric }) => metric)} />}
    />
  );
}

/** A category at a glance. What has no value is in no chart. */
export function CategoryCharts({ metrics }: { metrics: CountedMetric[] }): VNode {
  const known = metrics.filter(({ value }) => value !== null);
  return (
    <div class="category-charts">
      <MissChart metrics={known} />
      {chartGroups(known).map(({ title, unit, metrics: alike }) => (
        <BarChart
          key={unit}
          title={title}
          rows={alike.map(({ label }) =>
            label.replace(/ miss ratio$/i, title === "Shares" ? "$&" : ""),
          )}
          series={[
            {
              label: "",
              color: "heat",
              values: alike.map(({ value }) => value),
              texts: alike.map(({ value }) => formatMetric(value, unit)),
            },
          ]}
          atLeast={unit === "share" ? 1 : 0}
          aside={<SourceTags of={alike} />}
        />
      ))}
    </div>
  );
}
