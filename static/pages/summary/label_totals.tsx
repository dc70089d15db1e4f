// The labels of an imported profile. A click on one filters the other views.
import type { VNode } from "preact";
import type { Summary } from "../../api/types";
import { Panel } from "../../components/panel";
import { formatShare, formatValue, plural } from "../../logic/format";
import { runHref } from "../../logic/route";
import { writeLabels } from "../../logic/selection";

export function LabelTotals({ summary, run }: { summary: Summary; run: number }): VNode | null {
  const { labels = [], metric } = summary;
  if (labels.length === 0) return null;
  return (
    <div class="summary-details">
      {labels.map(({ key, value_count, values }) => (
        <Panel key={key} title={`Label ${key}`} aside={plural(value_count, "value")}>
          <ul class="label-totals">
            {values.map(({ value, total }) => (
              <li key={value}>
                <a
                  href={runHref(run, "functions", {
                    metric: metric.name,
                    labels: writeLabels([{ key, value }]),
                  })}
                  title={value}
                >
                  {value}
                </a>
                <span class="numeric">{formatValue(total, metric.unit)}</span>
                <span class="numeric muted">{formatShare(total / summary.total)}</span>
              </li>
            ))}
          </ul>
        </Panel>
      ))}
    </div>
  );
}
