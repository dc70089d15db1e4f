// The metrics of two counted or simulated runs, by category.
import type { VNode } from "preact";
import type { ComparedMetric } from "../../api/counters";
import { BarChart } from "../../components/bar_chart";
import { SourceTags } from "../../components/labels";
import { Panel } from "../../components/panel";
import { chartGroups, formatMetric, groupBy, metricTone, unitWords } from "../../logic/counters";
import { relativeChange, SIDES } from "../../logic/differences";
import { capitalize, joinFacts } from "../../logic/format";
import { Unavailable } from "../counters/unavailable";
import { Counters } from "./details_tab";
import { SummarySides } from "./sides";
import type { TabProps } from "./view";

const SIDE_COLORS = { baseline: "soft", candidate: "user" };

function isKnown({ baseline, candidate }: ComparedMetric): boolean {
  return (baseline ?? candidate) !== null;
}

/** Shares differ by points. */
function sizeText(amount: number, unit: string): string {
  return formatMetric(Math.abs(amount), unit).replace("%", " pt");
}

function MetricRow({ metric }: { metric: ComparedMetric }): VNode {
  const { baseline, candidate, noise, unit } = metric;
  const change = baseline === null || candidate === null ? null : candidate - baseline;
  const tone = metricTone(metric.better, change ?? 0, metric.significant);
  const sign = ["−", "", "+"][Math.sign(change ?? 0) + 1];
  return (
    <tr>
      <th scope="row" title={joinFacts(metric.formula, metric.meaning, metric.note)}>
        {metric.label} <span class="muted">{unitWords(unit)}</span> <SourceTags of={[metric]} />
      </th>
      {SIDES.map((side) => (
        <td key={side} class="numeric" title={metric.note ?? undefined}>
          {metric[side] === null ? (
            <span class="muted">none</span>
          ) : (
            formatMetric(metric[side], unit)
          )}
        </td>
      ))}
      <td class={`numeric counter-change tone-${tone}`}>
        {change !== null && sign + sizeText(change, unit)}
      </td>
      <td class="numeric muted from-small">{noise !== null && `± ${sizeText(noise, unit)}`}</td>
      <td class="numeric muted from-small">
        {change !== null && baseline ? relativeChange(change, baseline) : ""}
      </td>
    </tr>
  );
}

function Charts({ metrics }: { metrics: ComparedMetric[] }): VNode {
  return (
    <div class="category-charts">
      {chartGroups(metrics).map(({ title, unit, metrics: alike }) => (
        <BarChart
          key={unit}
          title={title}
          rows={alike.map(({ label }) => label)}
          series={SIDES.map((side) => ({
            label: capitalize(side),
            color: SIDE_COLORS[side],
            values: alike.map((metric) => metric[side]),
            texts: alike.map((metric) => formatMetric(metric[side], unit)),
          }))}
          aside={<SourceTags of={alike} />}
        />
      ))}
    </div>
  );
}

function Category({ label, metrics }: { label: string; metrics: ComparedMetric[] }): VNode {
  const known = metrics.filter(isKnown);
  return (
    <Panel title={label}>
      <Charts metrics={known} />
      {known.length > 0 && (
        <table class="compared-values compared-metrics">
          <thead>
            <tr>
              <th>Metric</th>
              <th class="numeric">Baseline</th>
              <th class="numeric">Candidate</th>
              <th class="numeric">Difference</th>
              <th class="numeric from-small">Noise</th>
              <th class="numeric from-small">Relative</th>
            </tr>
          </thead>
          <tbody>
            {known.map((metric) => (
              <MetricRow key={metric.name} metric={metric} />
            ))}
          </tbody>
        </table>
      )}
      <Unavailable metrics={metrics.filter((metric) => !isKnown(metric))} />
    </Panel>
  );
}

export function CompareCounters(view: TabProps): VNode {
  const groups = groupBy(view.comparison.counter_metrics, ({ category_label }) => category_label);
  const panels = (haveFigures: boolean): VNode[] =>
    groups
      .filter(([, metrics]) => metrics.some(isKnown) === haveFigures)
      .map(([label, metrics]) => <Category key={label} label={label} metrics={metrics} />);
  return (
    <div class="stack counters">
      <SummarySides {...view} />
      {panels(true)}
      <Counters {...view} />
      {panels(false)}
    </div>
  );
}
